package workspace

import "time"

const progressEvery = 50 * time.Millisecond

// meter counts a stretch of work and reports on it. A stretch that is over quickly goes unreported, unless it
// was announced.
type meter struct {
	Progress
	report   func(Progress)
	last     time.Time
	reported bool
}

func (m *meter) begin(announce bool) {
	if m.last.IsZero() {
		m.last = time.Now()
	}
	if announce && !m.reported {
		m.send()
	}
}

func (m *meter) expect(bytes int64) {
	m.TotalFiles, m.TotalBytes = m.TotalFiles+1, m.TotalBytes+max(bytes, 0)
}

// advance counts a file as done, which may not have had the size that was expected.
func (m *meter) advance(expected, bytes int64) {
	m.Files++
	m.Bytes += max(bytes, 0)
	m.TotalBytes += max(bytes, 0) - max(expected, 0)
}

// recount corrects the totals, since files may have changed or gone while they waited.
func (m *meter) recount(waiting []*file) {
	m.TotalFiles, m.TotalBytes = m.Files, m.Bytes
	for _, f := range waiting {
		m.expect(f.stamp.size)
	}
}

func (m *meter) tick() {
	if m.report != nil && m.TotalFiles > 0 && time.Since(m.last) >= progressEvery {
		m.send()
	}
}

func (m *meter) send() {
	if m.last, m.reported = time.Now(), true; m.report != nil {
		m.report(m.Progress)
	}
}

func (m *meter) end() {
	if m.reported {
		m.Done = true
		m.send()
	}
	*m = meter{report: m.report}
}
