package lsp

import (
	"context"
	"sort"
	"strconv"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"vyred/internal/position"
	"vyred/ops"
	"vyred/scan"
)

// The legend. Clients see indexes into it, and users' themes its names.
var (
	tokenTypes     = []string{"keyword", "variable", "property", "string", "number", "comment", "regexp", "operator"}
	tokenModifiers = []string{"sink", "encoded"}
)

const (
	typeKeyword = iota
	typeVariable
	typeProperty
	typeString
	typeNumber
	typeComment
	typeRegexp
	typeOperator
	typeNone
)

const (
	modifierSink = 1 << iota
	modifierEncoded
)

// sentTokens is the last full result for a document, which a delta is taken against.
type sentTokens struct {
	id    string
	data  tokenList
	count int
}

func tokenType(snapshot *scan.Snapshot, run ops.Run) uint32 {
	switch run.Class {
	case ops.Identifier:
		// One dot makes a member. Two or three make a range or a spread.
		if before := snapshot.Text[:run.Start]; len(before) > 0 && before[len(before)-1] == '.' &&
			snapshot.Map.At(run.Start-1) == ops.Operator && (len(before) == 1 || before[len(before)-2] != '.') {
			return typeProperty
		}
		if snapshot.Language.IsKeyword(snapshot.Text[run.Start:run.End]) {
			return typeKeyword
		}
		return typeVariable
	case ops.String:
		return typeString
	case ops.Number:
		return typeNumber
	case ops.Comment:
		return typeComment
	case ops.Regex:
		return typeRegexp
	case ops.Operator:
		return typeOperator
	}
	return typeNone
}

// spanCursor walks sorted spans beside a rising offset.
type spanCursor []scan.Span

// at reports whether offset is in a span, and lowers end to where that next changes.
func (c *spanCursor) at(offset, end int) (inside bool, until int) {
	for len(*c) > 0 && (*c)[0].End <= offset {
		*c = (*c)[1:]
	}
	switch {
	case len(*c) == 0:
		return false, end
	case (*c)[0].Start > offset:
		return false, min(end, (*c)[0].Start)
	}
	return true, min(end, (*c)[0].End)
}

// tokenEncoder writes tokens in the protocol's relative form. It cuts them at line breaks, which every
// client accepts, and measures them by the mapper's own steps, so that no length is ever 0 or negative.
type tokenEncoder struct {
	mapper   *position.Mapper
	at, last position.Place
	data     tokenList
	ration   *ration
}

func (e *tokenEncoder) add(span scan.Span, kind, modifiers uint32) {
	text, end := e.mapper.Text(), e.mapper.Floor(span.End)
	for from := e.mapper.Floor(span.Start); from < end; {
		to := from
		for to < end && text[to] != '\n' && text[to] != '\r' {
			to++
		}
		if to > from && e.ration.allows(from, modifiers != 0) {
			start := e.at
			if start.Offset != from {
				start = e.mapper.Seek(start, from)
			}
			e.at = e.mapper.Seek(start, to)
			column := start.Units
			if start.Line == e.last.Line {
				column -= e.last.Units
			}
			e.data = e.data.add([...]uint32{uint32(start.Line - e.last.Line), uint32(column), uint32(e.at.Units - start.Units), kind, modifiers})
			e.last = start
		}
		from = to + 1
	}
}

// encodeTokens returns the tokens that overlap a span.
func (s *session) encodeTokens(ctx context.Context, mapper *position.Mapper, snapshot *scan.Snapshot, within scan.Span) (tokenList, error) {
	e := tokenEncoder{mapper: mapper, at: mapper.At(0), last: mapper.At(0), data: make(tokenList, 0, min(3*(within.End-within.Start), 32<<20))}
	e.ration = s.rationFor(mapper.Text())
	sinks := spanCursor(snapshot.Sinks[sort.Search(len(snapshot.Sinks), func(i int) bool { return snapshot.Sinks[i].End > within.Start }):])
	var encoded spanCursor
	for _, region := range snapshot.Regions(within) {
		encoded = append(encoded, region.Span)
	}
	for start, runs := within.Start, 0; start < within.End; runs++ {
		if runs%4096 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		run := ops.Run{Class: snapshot.Map.At(start), Start: start, End: snapshot.Map.RunEnd(start)}
		if runs == 0 && run.Class == ops.Identifier {
			run.Start = snapshot.Map.RunStart(start)
		}
		kind := tokenType(snapshot, run)
		// A name is sent whole. A string or comment may be megabytes long, and is cut to the span.
		if run.Class != ops.Identifier {
			run.End = min(run.End, within.End)
		}
		for from := run.Start; from < run.End && kind != typeNone; {
			isSink, to := sinks.at(from, run.End)
			isEncoded, to := encoded.at(from, to)
			var modifiers uint32
			if isSink {
				modifiers |= modifierSink
			}
			if isEncoded {
				modifiers |= modifierEncoded
			}
			e.add(scan.Span{Start: from, End: to}, kind, modifiers)
			from = to
		}
		start = run.End
	}
	return e.data, nil
}

// withTokens answers a request for tokens, one at a time for each document, and only as fast as the editor reads.
// For a large text that has changed meanwhile it gives up, since the editor will ask again.
func (s *session) withTokens(u uri.URI, reply func(context.Context, *revision, *scan.Snapshot) (any, error)) (any, error) {
	if u == "" {
		return nil, invalidParams("textDocument.uri is missing")
	}
	var r *revision
	if d := s.document(u); d != nil {
		r = d.current()
	}
	return answer(func(ctx context.Context) (any, error) {
		if r == nil {
			if r = s.peek(ctx, u); r == nil {
				return nil, nil
			}
		}
		select {
		case r.document.encoding <- struct{}{}:
			defer func() { <-r.document.encoding }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if s.stream.out.awaitRoom(ctx); r.isLargeAndOld() {
			return nil, protocol.ErrContentModified
		}
		analysis, err := s.analyze(ctx, r)
		switch {
		case analysis == nil:
			return nil, err
		case r.isLargeAndOld():
			return nil, protocol.ErrContentModified
		}
		return reply(ctx, r, analysis.Snapshot)
	}), nil
}

func (r *revision) isLargeAndOld() bool {
	r.document.mu.Lock()
	defer r.document.mu.Unlock()
	return len(r.Text()) >= largeText && r.version != r.document.version
}

func (s *session) semanticTokensRange(params *protocol.SemanticTokensRangeParams) (any, error) {
	return s.withTokens(params.TextDocument.URI, func(ctx context.Context, r *revision, snapshot *scan.Snapshot) (any, error) {
		span, err := r.span(params.Range)
		if err != nil {
			return nil, err
		}
		data, err := s.encodeTokens(ctx, r.Mapper, snapshot, span)
		return data.json(`{"data":`, "}"), err
	})
}

func (s *session) semanticTokensFull(params *protocol.SemanticTokensParams) (any, error) {
	return s.semanticTokensDelta(&protocol.SemanticTokensDeltaParams{TextDocument: params.TextDocument})
}

// semanticTokensDelta answers in full unless the client holds the last result.
func (s *session) semanticTokensDelta(params *protocol.SemanticTokensDeltaParams) (any, error) {
	return s.withTokens(params.TextDocument.URI, func(ctx context.Context, r *revision, snapshot *scan.Snapshot) (any, error) {
		data, err := s.encodeTokens(ctx, r.Mapper, snapshot, scan.Span{End: len(r.Text())})
		if err != nil {
			return nil, err
		}
		d := r.document
		previous := d.tokens
		id := strconv.Itoa(d.serial) + "." + strconv.Itoa(previous.count+1)
		d.tokens = sentTokens{id: id, data: data, count: previous.count + 1}
		if params.PreviousResultID == "" || params.PreviousResultID != previous.id {
			return data.json(`{"resultId":"`+id+`","data":`, "}"), nil
		}
		return delta(id, previous.data, data), nil
	})
}
