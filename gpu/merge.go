//go:build !cpuonly

package gpu

import (
	"slices"
	"sync"

	"vyred/internal/device"
)

// WebGPU has one queue, on which passes take turns, and one batch's kernels leave most of a large GPU idle. The dispatches of one pass
// run side by side if they share no buffer that is written. So the runs that wait for the queue are merged into one submission.

// submissionsInFlight lets the next be encoded while one runs.
const submissionsInFlight = 2

// run is the steps of one call of Run.
type run struct {
	steps []step
	done  chan error
}

// merger gathers the runs that wait.
type merger struct {
	// turns holds a token for each submission in flight.
	turns   chan struct{}
	mu      sync.Mutex
	waiting []*run
}

// do has some steps submitted, by this call or by another, with those of any others.
func (m *merger) do(steps []step, submit func([]step) error) error {
	own := &run{steps, make(chan error, 1)}
	m.mu.Lock()
	m.waiting = append(m.waiting, own)
	m.mu.Unlock()
	select {
	case err := <-own.done:
		return err
	case m.turns <- struct{}{}:
	}
	var runs []*run
	m.mu.Lock()
	if slices.Contains(m.waiting, own) {
		runs, m.waiting = m.waiting, nil
	}
	m.mu.Unlock()
	var err error
	if len(runs) > 0 {
		err = submit(merged(runs))
	}
	<-m.turns
	for _, r := range runs {
		r.done <- err
	}
	return <-own.done
}

// merged keeps the order within each run, and has the steps that take longest share a pass.
func merged(runs []*run) (all []step) {
	// ahead counts, for each run, the dispatches before its longest: that of its last kernel, or else its last.
	ahead := make([]int, len(runs))
	for i, r := range runs {
		dispatches, hasKernel := 0, false
		for _, s := range r.steps {
			if s.Kernel == nil {
				continue
			}
			if isKernel := s.Kernel != copyKernel(); isKernel || !hasKernel {
				ahead[i], hasKernel = dispatches, isKernel
			}
			dispatches++
		}
	}
	for lead, more := slices.Max(ahead), true; more; lead-- {
		var pass []step
		more = false
		for i, r := range runs {
			for ahead[i] >= lead && len(r.steps) > 0 {
				s := r.steps[0]
				if r.steps = r.steps[1:]; s.Kernel != nil {
					s.joins = len(pass) > 0
					pass = append(pass, s)
					break
				}
				all = append(all, s)
			}
			more = more || len(r.steps) > 0
		}
		all = append(all, pass...)
	}
	return all
}

// stepsOf splits the dispatches that have too many groups.
func (d *webDevice) stepsOf(commands []device.Command, timed bool) []step {
	steps := make([]step, 0, len(commands))
	for i := range commands {
		c := &commands[i]
		if d.copiesByKernel && !timed {
			c = asDispatch(c)
		}
		if c.Kernel == nil {
			steps = append(steps, step{Command: c})
			continue
		}
		d.pipeline(c.Kernel)
		d.pipeline(signKernel())
		for first := 0; first < c.Groups; first += c.MaxGroups {
			steps = append(steps, step{Command: c, firstGroup: first})
		}
	}
	return steps
}
