package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"vyred/scan"
)

// defaultSinkRule is the rule of a sink that names none.
const defaultSinkRule = "custom-sink"

// reader turns a document into a Config. It goes on after a mistake, so that all are reported at once.
type reader struct {
	config   Config
	mistakes []Mistake
}

func (r *reader) fail(line int, format string, args ...any) {
	r.mistakes = append(r.mistakes, Mistake{line, fmt.Sprintf(format, args...)})
}

// is reports whether a value has the kind, and if not records that it should be as described.
func (r *reader) is(v *value, kind unstable.Kind, should string) bool {
	if v.kind != kind {
		r.fail(v.line, "%s", should)
	}
	return v.kind == kind
}

func (r *reader) strings(v *value, example string) []*value {
	should := fmt.Sprintf("%s must be a list of strings, like [%q]", v.key, example)
	if !r.is(v, unstable.Array, should) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(v.items), func(item *value) bool { return !r.is(item, unstable.String, should) })
}

func (r *reader) document(root *value) {
	// The other keys of a newer format would only give misleading mistakes.
	if v := root.member("version"); v != nil && r.is(v, unstable.Integer, "version must be a whole number, like 1") {
		if n, err := strconv.ParseInt(v.text, 0, 64); err != nil || n != Version {
			r.fail(v.line, "version %s is not known to this vyred, which reads version %d", v.text, Version)
			return
		}
	}
	for _, v := range root.items {
		switch v.key {
		case "version", "severity":
		case "exclude":
			r.excludes(v)
		case "sink":
			if r.is(v, unstable.Array, "start each sink with [[sink]]") {
				for _, item := range v.items {
					r.sink(item)
				}
			}
		default:
			r.fail(v.line, "unknown key %q: use version, exclude, [severity] or [[sink]]", v.key)
		}
	}
	// Severities come last, since they may name the rules of sinks.
	if v := root.member("severity"); v != nil && r.is(v, unstable.Table, `severity must be a table: [severity], then lines like eval = "error"`) {
		r.severities(v)
	}
}

func (r *reader) excludes(list *value) {
	for _, v := range r.strings(list, "dist/") {
		switch problems := Excluder([]string{v.text}).Errors(); {
		case strings.TrimSpace(v.text) == "" || strings.ContainsAny(v.text, "\r\n"):
			r.fail(v.line, "an exclude pattern must be one line that is not empty")
		case len(problems) > 0:
			r.fail(v.line, "exclude pattern %q: %s", v.text, problems[0].Message)
		case hasBackslashSeparator(v.text):
			r.fail(v.line, "exclude pattern %q: separate folders with /, on Windows too", v.text)
		default:
			r.config.Exclude = append(r.config.Exclude, v.text)
		}
	}
}

// hasBackslashSeparator reports a backslash before a character that needs no escape.
func hasBackslashSeparator(pattern string) bool {
	for i := 0; i+1 < len(pattern); i++ {
		if pattern[i] == '\\' {
			if i++; !strings.ContainsRune(`*?[]\!# `, rune(pattern[i])) {
				return true
			}
		}
	}
	return false
}

func (r *reader) severity(v *value) (scan.Severity, bool) {
	if !r.is(v, unstable.String, fmt.Sprintf(`%q must be "error", "warning", "info", "hint" or "off"`, v.key)) {
		return scan.Off, false
	}
	severity, err := scan.ParseSeverity(strings.ToLower(v.text))
	if err != nil {
		r.fail(v.line, "%v", err)
	}
	return severity, err == nil
}

func (r *reader) severities(table *value) {
	r.config.Severities = map[string]scan.Severity{}
	for _, v := range table.items {
		_, known := scan.RuleByID(v.key)
		switch {
		case v.key == "exclude" || v.key == "version":
			r.fail(v.line, "%s must come before the first [section]", v.key)
		case !known && !slices.ContainsFunc(r.config.Sinks, func(s scan.Sink) bool { return s.Rule == v.key }):
			r.fail(v.line, "unknown rule %q: `vyred rules` lists them", v.key)
		default:
			if severity, ok := r.severity(v); ok {
				r.config.Severities[v.key] = severity
			}
		}
	}
}

func (r *reader) sink(table *value) {
	if !r.is(table, unstable.Table, "start each sink with [[sink]]") {
		return
	}
	if table.member("name") == nil {
		r.fail(table.line, `this sink needs a name, like name = "db.raw"`)
	}
	// Each field is checked in a sink that is otherwise valid, so that the mistake gets the field's own line.
	check := func(v *value, probe scan.Sink) {
		if err := probe.Validate(); err != nil {
			r.fail(v.line, "%v", err)
		}
	}
	sink := scan.Sink{Rule: defaultSinkRule}
	for _, v := range table.items {
		isText := func() bool { return r.is(v, unstable.String, v.key+" must be a string in quotes") }
		switch v.key {
		case "name":
			if sink.Name = v.text; isText() {
				check(v, scan.Sink{Name: v.text, Rule: defaultSinkRule})
			}
		case "rule":
			if sink.Rule = v.text; isText() {
				check(v, scan.Sink{Name: "f", Rule: v.text})
			}
		case "message":
			if isText() {
				sink.Message = v.text
			}
		case "severity":
			var ok bool
			if sink.Severity, ok = r.severity(v); ok && sink.Severity == scan.Off {
				r.fail(v.line, `a sink cannot be "off": remove it, or turn its rule off under [severity]`)
			}
		case "languages":
			for _, item := range r.strings(v, "javascript") {
				sink.Languages = append(sink.Languages, strings.ToLower(item.text))
				check(item, scan.Sink{Name: "f", Rule: defaultSinkRule, Languages: sink.Languages[len(sink.Languages)-1:]})
			}
		case "runs-code":
			sink.RunsCode = r.is(v, unstable.Bool, "runs-code must be true or false") && v.text == "true"
		case "exclude", "version":
			r.fail(v.line, "%s must come before the first [section]", v.key)
		default:
			r.fail(v.line, "unknown key %q in a sink: use name, rule, message, severity, languages or runs-code", v.key)
		}
	}
	r.config.Sinks = append(r.config.Sinks, sink)
}
