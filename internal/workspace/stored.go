package workspace

import (
	"context"

	"vyred/index"
	"vyred/internal/cpu"
	"vyred/ops"
)

// storedTokens is the CPU, but for one text whose token map is known.
type storedTokens struct {
	ops.Backend
	op     ops.ID
	text   []byte
	tokens ops.TokenMap
}

// storedTokens returns a backend that need not tokenize a text, or nil if the index does not have its map.
func (b *Buffer) storedTokens(text []byte) ops.Backend {
	c := b.daemon.cache
	if !c.isOn() || len(text) == 0 || b.language.Op == "" {
		return nil
	}
	tokens, ok := c.tokenMap(index.NewKey(b.rules.recipes[b.language].content, text))
	if !ok || tokens.Len() != len(text) {
		return nil
	}
	return &storedTokens{cpu.New(), b.language.Op, text, tokens}
}

func (s *storedTokens) Tokenize(ctx context.Context, sources []ops.Source) ([]ops.Tokens, error) {
	if len(sources) == 1 {
		if only := sources[0]; only.Op == s.op && len(only.Text) == len(s.text) && &only.Text[0] == &s.text[0] {
			return []ops.Tokens{{Map: s.tokens, Matches: cpu.MatchSource(only, s.tokens)}}, ctx.Err()
		}
	}
	return s.Backend.Tokenize(ctx, sources)
}
