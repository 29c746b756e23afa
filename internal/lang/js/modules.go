package js

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"vyred/internal/blob"
	"vyred/internal/engine"
	"vyred/internal/rules"
	"vyred/ops"
)

func (a *analysis) require(c *call) value {
	was := a.effort
	a.effort = a.effortFor(a.Next(c.link.start + 1))
	name := a.argument(c, 0)
	a.effort = was
	if name.kind == isString {
		name = a.runDataURL(name, c.callee.at)
	}
	module := a.load(name, span(c.link.start, c.link.end))
	if c.callee.data != nil {
		module.data = c.callee.data
		a.Report(engine.Hit{Rule: rules.RuleHiddenImport, Severity: rules.Error, Span: c.callee.at, Data: c.callee.data,
			Message: "the name of " + c.callee.entity.path + " is concealed"})
	}
	if target, known := a.string(name); known {
		a.noteTarget(target, c.callee.entity.path == "import")
	}
	if module.kind != isEntity {
		return value{}
	}
	return module
}

// runDataURL has the module in a data: URL checked, and returns it. Any other URL is returned as it is.
func (a *analysis) runDataURL(url value, at engine.Span) value {
	label, code, ok := bytes.Cut(a.bytes(url), []byte(","))
	if !ok || !bytes.HasPrefix(label, []byte("data:")) || !bytes.Contains(label, []byte("script")) || url.data.Partial && len(code) < blob.MinRun {
		return url
	}
	module := text(engine.NewDatum(code, url.data.Trail))
	if bytes.HasSuffix(label, []byte("base64")) {
		module = a.decode(module, ops.DecodeBase64JS)
	} else if decoded := a.decode(module, ops.DecodeURL); slices.ContainsFunc(bytes.SplitAfter(code, []byte("%"))[1:], escapesLetter) {
		module = decoded
	} else {
		module = text(engine.NewDatum(a.bytes(decoded), url.data.Trail))
	}
	a.Run(module.data, JavaScript, at)
	return module
}

func escapesLetter(digits []byte) bool {
	return len(digits) > 1 && digits[0] >= '6' && digits[0] <= '7' && blob.PercentConceals(append([]byte("%"), digits[:2]...))
}

// load returns the module with a name, and reports the name if it is hidden.
func (a *analysis) load(name value, at engine.Span) value {
	spelled, known := a.string(name)
	e, trail := a.module(spelled), name.origin()
	var module value
	if e != nil {
		module, a.loaded = value{kind: isEntity, entity: e, at: at}, true
	}
	// Paths are often taken from URLs.
	fromURL := !known && len(trail.Chain()) == 1 && trail.Has(ops.DecodeURL)
	if name.decoded() && !fromURL || e != nil && trail.Altered() {
		h := engine.Hit{Rule: rules.RuleHiddenImport, Severity: rules.Error, Span: at, Evidence: at, Data: a.toString(name).data,
			Message: "the name of the module that is loaded here is concealed"}
		if trail.At.Start >= at.Start && trail.At.End <= at.End || at.End == 0 {
			h.Span = trail.At
		}
		a.Report(h)
		module.data = h.Data
	}
	return module
}

// joinPath folds path.join(__dirname, "name"), which is as literal as "./name".
func (a *analysis) joinPath(c *call) value {
	var parts []string
	for _, arg := range a.arguments(c) {
		part, known := a.string(arg)
		if !known || arg.decoded() {
			return a.unknownCall(c)
		}
		parts = append(parts, part)
	}
	if len(parts) == 0 || parts[0] != "." {
		return value{}
	}
	return literalText("./" + path.Join(parts...))
}

// assets are what bundlers, and only they, let code import.
var assets = engine.WordSet(`.css .scss .sass .less .svg .png .jpg .jpeg .gif .webp .avif .ico .woff .woff2 .ttf .wasm .html .vue .svelte .md
	.mdx .astro .graphql .yaml .yml .glsl`)

// noteTarget records a path that is loaded as JavaScript although its name does not say so.
func (a *analysis) noteTarget(target string, imported bool) {
	if isRelative(target) && (!imported || !assets[path.Ext(target)] && (a.Language == JavaScript || path.Ext(target) != "")) {
		noteTarget(a.Unit, target)
	}
}

func isRelative(target string) bool {
	return strings.HasPrefix(target, "./") || strings.HasPrefix(target, "../")
}

func noteTarget(u *engine.Unit, target string) {
	const maxPath = 4096
	switch path.Ext(target) {
	case ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".json", ".node":
		// Such a file is scanned anyway, unless it lies in the one folder that is left out.
		if !strings.Contains(target, ".git") || !strings.Contains("/"+target, "/.git/") {
			return
		}
	}
	if target != "" && len(target) <= maxPath && !strings.HasSuffix(target, "/") {
		u.Target(target)
	}
}
