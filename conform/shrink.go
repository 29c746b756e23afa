package conform

import (
	"context"
	"math/bits"
	"slices"

	"vyred/ops"
)

// maxShrinkCalls bounds the search, since a fault at the edge of a batch has no short input.
const maxShrinkCalls = 1000

// shrinkFailure drops inputs from a failed call, and then bytes from those that remain, while it still fails.
func shrinkFailure(ctx context.Context, backend ops.Backend, class string, trials []trial, cause error) *Failure {
	calls := 0
	exhausted := func() bool { return calls >= maxShrinkCalls || ctx.Err() != nil }
	fails := func(candidate []trial) bool {
		if len(candidate) == 0 {
			return false
		}
		calls++
		err := compare(ctx, backend, candidate)
		if err != nil {
			trials, cause = candidate, err
		}
		return err != nil
	}
	shrink(trials, fails, exhausted)
	for i := range trials {
		shrink(trials[i].input, func(input []byte) bool {
			candidate := slices.Clone(trials)
			candidate[i] = candidate[i].with(input)
			return fails(candidate)
		}, exhausted)
	}
	failure := &Failure{Class: class, Detail: cause.Error()}
	for _, t := range trials {
		failure.Inputs = append(failure.Inputs, t.input)
	}
	return failure
}

// shrink cuts ever shorter stretches out of items, and keeps each cut after which fails holds.
func shrink[T any](items []T, fails func([]T) bool, exhausted func() bool) {
	for before := len(items) + 1; len(items) < before; {
		before = len(items)
		for size := 1 << bits.Len(uint(len(items)/2)); size > 0; size /= 2 {
			for at := 0; at < len(items) && !exhausted(); {
				if rest := slices.Concat(items[:at], items[min(at+size, len(items)):]); fails(rest) {
					items = rest
				} else {
					at += size
				}
			}
		}
	}
}
