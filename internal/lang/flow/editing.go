package flow

import (
	"strings"

	"vyred/internal/engine"
	"vyred/internal/lex"
	"vyred/ops"
)

// Content is a engine.Language.Content for literals that are a prefix, quotes, and the same quotes again.
// raw says from the opening whether backslashes are plain characters.
func Content(raw func(opening string) bool) func(literal string) (start, end int, op ops.ID) {
	return func(literal string) (start, end int, op ops.ID) {
		start, end = strings.IndexAny(literal[:min(len(literal), maxWord)], "\"'`")+1, len(literal)
		if start == 0 || strings.Trim(literal[:start-1], "bBcfFrRtTuU#") != "" {
			return 0, end, ops.DecodeJSString // A piece that follows an interpolation, or a heredoc.
		}
		quote := literal[start-1 : start]
		if triple := quote + quote + quote; strings.HasPrefix(literal[start-1:], triple) {
			start, quote = start+2, triple
		}
		if content, closed := strings.CutSuffix(strings.TrimRight(literal[start:], "#"), quote); closed {
			end = start + len(content)
		}
		switch {
		case raw(literal[:start]):
			return start, end, ""
		case strings.Contains(literal, `\U00`):
			return start, end, ops.DecodeUnicode
		}
		return start, end, ops.DecodeJSString
	}
}

// Unclosed is a engine.Language.Unclosed. A literal is open if it runs into the end of a line or of the text
// without ending in a quote.
func Unclosed(source *lex.Source) (open []engine.Unclosed) {
	text := source.Text
	for start, end := range lex.RunsOf(source.Map, ops.String, 0, len(text)) {
		literal := strings.TrimRight(text[start:end], "#")
		if end < len(text) && (text[end] != '\n' && text[end] != '\r' || strings.HasSuffix(literal, "{")) {
			continue
		}
		first, last := strings.IndexAny(literal, "\"'`"), strings.LastIndexAny(literal, "\"'`")
		resumed := start > 0 && strings.Trim(literal[:max(first, 0)], "bBcfFrRtTuU#") != "" || first < 0 || start > 0 && source.Map.At(start-1) == ops.Identifier
		closed := last == len(literal)-1 && (last > first || resumed) || strings.HasSuffix(literal, `\u0022`) || strings.HasSuffix(literal, `\u0027`)
		// The end of a heredoc is a name at the start of a line.
		line := strings.LastIndexAny(literal, "\r\n")
		if label := strings.TrimLeft(literal[line+1:], " \t"); line >= 0 && label != "" && !strings.ContainsAny(label, " \t") {
			closed = closed || end < len(text)
		}
		if !closed {
			open = append(open, engine.Unclosed{Span: lex.Span{Start: start, End: end}, What: "string"})
		}
	}
	if end := len(text); end > 0 && source.Map.At(end-1) == ops.Comment {
		if start := source.Map.RunStart(end - 1); strings.HasPrefix(text[start:], "/*") && strings.Count(text[start:], "*/") < strings.Count(text[start:], "/*") &&
			!strings.HasSuffix(text[start+2:], "*/") {
			open = append(open, engine.Unclosed{Span: lex.Span{Start: start, End: end}, What: "comment"})
		}
	}
	return open
}
