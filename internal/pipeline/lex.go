package pipeline

import (
	"context"
	"errors"

	"vyred/ops"
)

// Tokenize implements ops.Backend.
func (b *Backend) Tokenize(context.Context, []ops.Source) ([]ops.Tokens, error) {
	return nil, errors.ErrUnsupported
}
