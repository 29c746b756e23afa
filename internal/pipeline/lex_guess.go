package pipeline

import (
	"vyred/internal/kernel"
	"vyred/internal/transducer"
)

// These move a machine past a chunk by a run that did not start as the machine stands, only in the same
// kind of token. The outcome is a guess, which costs a round if wrong and never shapes a result.

func (s *stitcher) byLastRun(c *chunk, m *transducer.Machine) bool {
	return c.ran && s.resembles(&c.run, m) && s.approximate(&c.run, m, &c.task.window)
}

func (w *walker) bySurvey(s *stitcher, chunk int, m *transducer.Machine) bool {
	best := w.bestSurvey(s, chunk, m)
	return best != nil && s.approximate(best, m, &unseenWindow)
}

// bestSurvey returns nil if no survey of the chunk resembles the machine.
func (w *walker) bestSurvey(s *stitcher, chunk int, m *transducer.Machine) (best *summary) {
	surveys := &w.surveys[s.firstSurveyed+chunk]
	for i := range surveys {
		switch run := &surveys[i]; {
		case !s.resembles(run, m):
		case run.entry == m.State:
			return run
		case best == nil:
			best = run
		}
	}
	return best
}

var unseenWindow = func() (window [kernel.Window]transducer.Frame) {
	for i := 0; i < len(window); i += 2 {
		window[i], window[i+1] = transducer.UnseenBracket, transducer.UnseenNote
	}
	return window
}()

func (s *stitcher) resembles(run *summary, m *transducer.Machine) bool {
	return !run.gaveUp && s.lexer.Family[run.entry] == s.lexer.Family[m.State]
}

// approximate matches the brackets that the run popped to the machine's, one to one, and notes loosely.
// It fails where the two disagree about a hole, since the run then went on in the wrong kind of token.
func (s *stitcher) approximate(run *summary, m *transducer.Machine, assumed *[kernel.Window]transducer.Frame) bool {
	if run.read == 0 && run.pushes == 0 && run.entry != m.State && s.stayInLiteral(run, m) {
		return true
	}
	kept := len(m.Stack)
	for depth := range int(run.popped) {
		f := assumed[kernel.Window-1-depth]
		if f == m.Stack[kept-1] && kept > 1 {
			kept--
			continue
		}
		for s.lexer.IsNote(m.Stack[kept-1]) {
			kept--
		}
		if s.lexer.IsNote(f) || kept == 1 {
			continue
		}
		if kept--; f != m.Stack[kept] && (s.lexer.IsHole(f) || s.lexer.IsHole(m.Stack[kept])) {
			return false
		}
	}
	run.apply(m, kept)
	return true
}

// stayInLiteral takes a run that ended in the literal it began in to have never left it. The machine's
// state knows what follows the literal and the run's does not, so it is the machine's that goes on: as it
// is, or one step on, into an escape say.
func (s *stitcher) stayInLiteral(run *summary, m *transducer.Machine) bool {
	family := s.lexer.Family
	if family[run.exit] == transducer.CodeFamily {
		return false
	}
	if family[run.exit] == family[m.State] {
		return true
	}
	for b := range 128 {
		if e := s.lexer.At(m.State, byte(b)); e.Plain() && family[e.Next()] == family[run.exit] {
			m.State = e.Next()
			return true
		}
	}
	return false
}
