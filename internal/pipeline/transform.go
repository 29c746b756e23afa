package pipeline

import (
	"context"
	"errors"

	"vyred/ops"
)

// Transform implements ops.Backend.
func (b *Backend) Transform(context.Context, ops.ID, [][]byte) ([]ops.Output, error) {
	return nil, errors.ErrUnsupported
}
