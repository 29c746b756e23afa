package parallel

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
)

// helped runs a task on a board that has some helpers.
func helped(t *testing.T, helpers int, task func(ctx context.Context)) {
	var (
		board   = NewBoard()
		helping sync.WaitGroup
	)
	defer helping.Wait()
	board.Work(t.Context(), func(ctx context.Context) {
		for range helpers {
			helping.Go(board.Help)
		}
		task(ctx)
	})
}

// together returns a begin whose parts all wait for each other, so that each needs a goroutine of its own.
func together(parts int, part func(i int) error) func() func(int) error {
	var started sync.WaitGroup
	started.Add(parts)
	return func() func(int) error {
		return func(i int) error {
			started.Done()
			started.Wait()
			return part(i)
		}
	}
}

func TestHelpersTakePartsOfEachJob(t *testing.T) {
	const helpers = 3
	helped(t, helpers, func(ctx context.Context) {
		for range 20 {
			var done [helpers + 1]int
			err := Share(ctx, len(done), together(len(done), func(i int) error {
				done[i]++
				return nil
			}))
			if err != nil || done != [...]int{1, 1, 1, 1} {
				t.Fatalf("got %v and %v", done, err)
			}
		}
	})
}

func TestAPartsFailureIsTheOwners(t *testing.T) {
	broken := errors.New("broken")
	helped(t, 1, func(ctx context.Context) {
		// One of the two is the helper's.
		for failing := range 2 {
			fail := func(how func() error) error {
				return Share(ctx, 2, together(2, func(i int) error {
					if i == failing {
						return how()
					}
					return nil
				}))
			}
			if err := fail(func() error { return broken }); !errors.Is(err, broken) {
				t.Errorf("part %d gives %v", failing, err)
			}
			func() {
				defer func() {
					if cause := recover(); cause != "tripped" {
						t.Errorf("part %d panics with %v", failing, cause)
					}
				}()
				_ = fail(func() error { panic("tripped") })
			}()
		}
	})
}

func TestShareWithoutABoardKeepsToItsOrderAndStopsAtAnError(t *testing.T) {
	var done atomic.Int32
	broken := errors.New("broken")
	err := Share(t.Context(), 10, func() func(int) error {
		return func(i int) error {
			if int(done.Add(1)) != i+1 {
				t.Errorf("part %d is out of turn", i)
			}
			if i == 4 {
				return broken
			}
			return nil
		}
	})
	if !errors.Is(err, broken) || done.Load() != 5 {
		t.Errorf("got %v after %d parts", err, done.Load())
	}
}
