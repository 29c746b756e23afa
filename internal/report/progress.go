package report

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

const (
	// progressDelay keeps the bar away from scans that end before it could be read.
	progressDelay    = 400 * time.Millisecond
	progressInterval = 100 * time.Millisecond
	barColumns       = 24
	eraseLine        = "\r\x1b[K"
)

// Progress keeps a progress bar on the last line of a terminal, and draws nothing anywhere else.
// Its methods are safe for concurrent use.
type Progress struct {
	w    io.Writer
	term Terminal
	now  func() time.Time

	mu    sync.Mutex
	next  time.Time // when to draw next; zero between scans
	drawn bool
}

// NewProgress returns a bar that draws on w.
func NewProgress(w io.Writer, term Terminal) *Progress {
	return &Progress{w: w, term: term, now: time.Now}
}

// Update says how many files of total are done. A total of 0 is not known yet.
func (p *Progress) Update(done, total int) {
	if p.term.Columns == 0 {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	now := p.now()
	if p.next.IsZero() {
		p.next = now.Add(progressDelay)
	}
	if now.Before(p.next) {
		return
	}
	p.next, p.drawn = now.Add(progressInterval), true
	line := newRow("Scanning ", Bold)
	if total > 0 {
		filled := barColumns * min(done, total) / total
		line = append(line, newRow(strings.Repeat("━", filled), Cyan)...)
		line = append(line, newRow(strings.Repeat("─", barColumns-filled), Dim)...)
		line = append(line, newRow(fmt.Sprintf(" %s of %s", grouped(int64(done)), Count(total, "file")), Plain)...)
	} else {
		line = append(line, newRow(Count(done, "file"), Plain)...)
	}
	// A line that wrapped could not be erased.
	fmt.Fprint(p.w, eraseLine+p.term.paintRow(line.head(p.term.Columns-1)))
}

// Above runs write with the bar out of the way. The next Update brings it back.
func (p *Progress) Above(write func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn {
		fmt.Fprint(p.w, eraseLine)
		p.drawn = false
	}
	write()
}

// Done erases the bar. A later Update starts a new scan.
func (p *Progress) Done() {
	p.Above(func() { p.next = time.Time{} })
}
