package pipeline

import (
	"context"

	"vyred/internal/device"
	"vyred/ops"
)

// MatchSpan lets the external tests, which can import package gpu, describe a search.
type MatchSpan = matchSpan

// MatchBuffers runs a search alone, on a text buffer and its classes.
func (b *Backend) MatchBuffers(ctx context.Context, text, classes []byte, spans []MatchSpan) (matches [][]ops.Match, err error) {
	err = b.withLane(ctx, func(lane *device.Lane) error {
		textBuffer, classBuffer := lane.Alloc(len(text)), lane.Alloc(len(classes))
		copy(lane.Upload(textBuffer), text)
		copy(lane.Upload(classBuffer), classes)
		search, err := b.startMatch(lane, textBuffer, classBuffer, spans)
		if err == nil {
			matches, err = search.finish(ctx)
		}
		return err
	})
	return matches, err
}
