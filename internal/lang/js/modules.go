package js

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"vyred/internal/blob"
	"vyred/internal/engine"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/internal/value"
	"vyred/ops"
)

func (ev *evaluator) require(c *call) jsValue {
	var name jsValue
	ev.at(deep, func() { name = ev.argument(c, 0) })
	if name.kind == isString {
		name = ev.runDataURL(name, c.callee.at)
	}
	if target, known := ev.string(name); known {
		ev.noteImport(target, span(c.link.start, c.link.end), c.callee.entity.path == "import", false)
	}
	module := ev.load(name, span(c.link.start, c.link.end))
	if c.callee.data != nil {
		if module.kind == isEntity {
			module.data = c.callee.data
		}
		ev.Report(rules.Fact{Row: c.callee.entity.loader, Span: c.callee.at, Concealed: c.callee.data})
	}
	if name.kind == isUnknown {
		if ev.ask(name.trail); name.trail.Origins().Has(value.Imported) {
			ev.Takes(rules.Decoded, c.whole)
		}
	}
	return module
}

// runDataURL has the module in a data: URL checked, and returns it. Any other URL is returned as it is.
func (ev *evaluator) runDataURL(url jsValue, at lex.Span) jsValue {
	label, code, ok := bytes.Cut(ev.bytes(url), []byte(","))
	if !ok || !bytes.HasPrefix(label, []byte("data:")) || !bytes.Contains(label, []byte("script")) || url.data.Partial && len(code) < blob.MinRun {
		return url
	}
	module := text(value.New(code, url.data.Trail))
	if bytes.HasSuffix(label, []byte("base64")) {
		module = ev.decode(module, ops.DecodeBase64JS)
	} else if decoded := ev.decode(module, ops.DecodeURL); slices.ContainsFunc(bytes.SplitAfter(code, []byte("%"))[1:], escapesLetter) {
		module = decoded
	} else {
		module = text(value.New(ev.bytes(decoded), url.data.Trail))
	}
	ev.Run(module.data, JavaScript, at)
	return module
}

func escapesLetter(digits []byte) bool {
	return len(digits) > 1 && digits[0] >= '6' && digits[0] <= '7' && blob.PercentConceals(append([]byte("%"), digits[:2]...))
}

// load returns the module with a name, and reports the name if it is hidden.
func (ev *evaluator) load(name jsValue, at lex.Span) jsValue {
	spelled, _ := ev.string(name)
	e, trail := ev.module(spelled), name.origin()
	var module jsValue
	if e != nil {
		module, ev.loaded = jsValue{kind: isEntity, entity: e, at: at}, ev.loaded || e == ev.childProcess
	}
	// Node takes what follows a # or a ? for no part of the name.
	if at := strings.IndexAny(spelled, "#?"); at > 0 && !trail.Span().Empty() && strings.HasPrefix(ev.Read(trail.At.Start, trail.At.End), spelled[:at+1]) {
		return ev.moduleNamed(spelled[:at], trail.At)
	}
	if assembled := trail.Altered() && ev.isBuiltIn(strings.TrimPrefix(spelled, "node:")); assembled || name.decoded() || trail.Limit() != "" {
		fact := rules.Fact{Row: ev.global.members["require"].loader, Span: at, Evidence: at, Args: []rules.Arg{ev.arg(name, 0)}}
		if assembled || name.decoded() {
			module.data = ev.datum(name)
		}
		if assembled && !name.decoded() {
			fact.Concealed, fact.Name = module.data, "the module "+spelled
		}
		if !trail.At.Empty() && (at.Holds(trail.At) || at.Empty()) {
			fact.Span = trail.At
		}
		ev.Report(fact)
	}
	if e == nil {
		return ev.moduleNamed(spelled, at)
	}
	return module
}

// ask notes that a value which may name a sink comes from other files.
func (ev *evaluator) ask(trail *value.Trail) {
	for _, source := range trail.Sources() {
		if source.Origin == value.Imported {
			ev.Ask(source.At)
		}
	}
}

// joinPath folds path.join(__dirname, "name"), which is as literal as "./name". Any other path keeps its parts in sight.
func (ev *evaluator) joinPath(c *call) jsValue {
	var parts []string
	args := ev.arguments(c)
	for _, arg := range args {
		if part, known := ev.string(arg); known && !arg.decoded() {
			parts = append(parts, part)
		}
	}
	// __dirname is a dot.
	if len(parts) == len(args) && len(parts) > 0 && strings.HasPrefix(parts[0], ".") {
		return text(value.New([]byte("./"+path.Join(parts...)), nil))
	}
	if ev.effort < deep || len(args) == 0 {
		return ev.unknownCall(c)
	}
	joined := ev.toString(args[0])
	for _, arg := range args[1:] {
		joined = ev.concat(ev.concat(joined, ascii("/")), arg)
	}
	return joined
}

// assets are what bundlers, and only they, let code import.
var assets = engine.WordSet(`.css .scss .sass .less .svg .png .jpg .jpeg .gif .webp .avif .ico .woff .woff2 .ttf .wasm .html .vue .svelte .md
	.mdx .astro .graphql .yaml .yml .glsl`)

// IsAsset reports whether a file's name is that of a style, an image or the like.
func IsAsset(file string) bool { return assets[path.Ext(file)] }

// builtInModules are Node's own.
var builtInModules = engine.WordSet(`assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns
	domain events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl stream
	string_decoder timers tls trace_events tty url util v8 vm wasi worker_threads zlib`)

// targetOf returns the file that the name of a module stands for, unless it is the platform's, a URL or an absolute path.
func targetOf(name string) (t rules.Target, ok bool) {
	t = rules.Target{Path: name, Language: rules.JavaScript}
	first, _, _ := strings.Cut(name, "/")
	if first != "." && first != ".." {
		t.From = rules.FromModules
	}
	return t, first != "" && !builtInModules[first] && !strings.Contains(first, ":")
}

// noteImport records the module that require, or else import, is given the name of at a span.
func (ev *evaluator) noteImport(name string, at lex.Span, imported, idle bool) {
	t, ok := targetOf(name)
	if !ok || imported && IsAsset(name) {
		return
	}
	ev.Import(engine.Import{Target: t, Idle: idle}, at)
	// ./a.dat, sample/a.dat, @scope/sample/a.dat
	namesFile := strings.Count(name, "/") > strings.Count(name[:1], "@")
	if namesFile && (!imported || ev.Language == JavaScript || path.Ext(name) != "") {
		ev.Target(t)
	}
}

// newURL folds new URL(name, import.meta.url), and keeps any other URL as its text.
func (ev *evaluator) newURL(c *call) jsValue {
	if base := ev.items(c.link); len(base) == 2 && ev.Read(base[1].start, base[1].end) == "import.meta.url" && !c.evaluated {
		if name, known := ev.string(ev.argument(c, 0)); known && !ev.argument(c, 0).decoded() && !strings.Contains(name, ":") {
			return text(value.New([]byte("./"+name), nil))
		}
	}
	if ev.effort < deep {
		return ev.unknownCall(c)
	}
	address, base := ev.argument(c, 0), ev.argument(c, 1)
	if base.kind == isString && (address.kind != isString || !bytes.Contains(ev.bytes(address), []byte("://"))) {
		return ev.concat(ev.concat(base, ascii("/")), address)
	}
	if address.kind == isString {
		return address
	}
	return ev.unknownCall(c)
}
