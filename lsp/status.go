package lsp

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"time"

	"go.lsp.dev/protocol"

	"vyred/internal/workspace"
	"vyred/scan"
)

const (
	// statusInterval is the least time between two reports.
	statusInterval = 100 * time.Millisecond
	// minProgressFiles keeps a progress bar from flashing up on every save.
	minProgressFiles = 100
	// createTimeout bounds the wait for a client to accept a progress token.
	createTimeout = 10 * time.Second
)

// status is the result of vyred/status, and the params of its notification.
type status struct {
	Backend  string `json:"backend"`
	Adapter  string `json:"adapter"`
	Indexing bool   `json:"indexing"`
	Done     int    `json:"done"`
	Total    int    `json:"total"`
	Files    int    `json:"files"`
	Skipped  int    `json:"skipped"`
	Errors   int    `json:"errors"`
	Warnings int    `json:"warnings"`
}

type counts struct{ errors, warnings int }

type statusState struct {
	wake chan struct{}
	// started is guarded by session.inOrder.
	started bool

	mu sync.Mutex
	// progress is the newest report that is yet to be sent.
	progress *workspace.Progress
	// announce makes the next scan show progress however small it is.
	announce bool
	// token is that of the progress on show, if any.
	token protocol.String
}

func (s *session) statusChanged() {
	select {
	case s.status.wake <- struct{}{}:
	default:
	}
}

func (s *session) countFindings(d *document, shown workspace.Analysis) {
	var bySeverity [len(severities)]int
	for i := range shown.Findings {
		bySeverity[shown.Findings[i].Severity]++
	}
	for _, o := range shown.Omitted {
		bySeverity[o.Severity] += o.Count
	}
	now := counts{bySeverity[scan.Error], bySeverity[scan.Warning]}
	d.mu.Lock()
	changed := d.counts != now
	d.counts = now
	d.mu.Unlock()
	if changed {
		s.statusChanged()
	}
}

func (s *session) currentStatus() status {
	state := s.daemon.Status()
	mode, current := s.engine.current()
	result := status{
		Backend: mode.String(), Adapter: current.Adapter(), Indexing: state.Indexing,
		Done: state.Progress.Files, Total: state.Progress.TotalFiles,
		Files: state.Files, Skipped: state.Skipped, Errors: state.Errors, Warnings: state.Warnings,
	}
	for _, d := range s.openDocuments() {
		d.mu.Lock()
		result.Errors += d.counts.errors
		result.Warnings += d.counts.warnings
		d.mu.Unlock()
	}
	return result
}

func (s *session) statusRequest([]byte) (any, error) { return s.currentStatus(), nil }

func (s *session) announceProgress() {
	s.status.mu.Lock()
	defer s.status.mu.Unlock()
	s.status.announce = true
}

func (s *session) onProgress(progress workspace.Progress) {
	s.status.mu.Lock()
	s.status.progress = &progress
	s.status.mu.Unlock()
	s.statusChanged()
}

func (s *session) cancelProgress(params *protocol.WorkDoneProgressCancelParams) error {
	s.status.mu.Lock()
	current := s.status.token != "" && params.Token == s.status.token
	s.status.mu.Unlock()
	if current {
		s.daemon.CancelIndexing()
	}
	return nil
}

// reportStatus sends progress and status from a goroutine of its own, so that a slow client slows no scan.
// It sleeps while nothing happens.
func (s *session) reportStatus() {
	var sent status
	for round := 1; ; round++ {
		select {
		case <-s.status.wake:
		case <-s.ctx.Done():
			return
		}
		s.stream.out.awaitRoom(s.ctx)
		if s.client.showsProgress {
			s.reportProgress(round)
		}
		if s.client.wantsStatus {
			now := s.currentStatus()
			if now != sent {
				sent = now
				s.notify("vyred/status", now)
			}
			// The daemon may turn idle just after its last callback.
			if now.Indexing {
				s.statusChanged()
			}
		}
		select {
		case <-time.After(statusInterval):
		case <-s.ctx.Done():
			return
		}
	}
}

func (s *session) reportProgress(round int) {
	s.status.mu.Lock()
	progress, token := s.status.progress, s.status.token
	begin := progress != nil && token == "" && (s.status.announce || !progress.Done && progress.TotalFiles >= minProgressFiles)
	if begin {
		token = protocol.String("vyred/scan/" + strconv.Itoa(round))
		s.status.token = token
	}
	if progress != nil && progress.Done {
		s.status.token, s.status.announce = "", false
	}
	s.status.progress = nil
	s.status.mu.Unlock()
	if progress == nil || token == "" {
		return
	}

	send := func(value any) { s.notify("$/progress", map[string]any{"token": string(token), "value": value}) }
	message := fmt.Sprintf("%d of %d files", progress.Files, progress.TotalFiles)
	percentage := uint32(min(100, 100*progress.Files/max(progress.TotalFiles, 1)))
	if begin {
		ctx, cancel := context.WithTimeout(s.ctx, createTimeout)
		_, err := s.conn.Call(ctx, "window/workDoneProgress/create", &protocol.WorkDoneProgressCreateParams{Token: token}, nil)
		cancel()
		if err != nil {
			s.status.mu.Lock()
			s.status.token = ""
			s.status.mu.Unlock()
			return
		}
		send(&protocol.WorkDoneProgressBegin{Kind: "begin", Title: "Scanning", Cancellable: new(true), Message: &message, Percentage: &percentage})
	}
	switch {
	case progress.Done:
		send(&protocol.WorkDoneProgressEnd{Kind: "end", Message: &message})
	case !begin:
		send(&protocol.WorkDoneProgressReport{Kind: "report", Message: &message, Percentage: &percentage})
	}
}
