package js

import (
	"bytes"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"vyred/internal/lex"
	"vyred/internal/value"
)

func mutates(method string) bool {
	return method == "push" || method == "pop" || method == "shift" || method == "unshift"
}

// method folds a call of a method of c.callee. It reports false if the member is to be looked up instead.
func (a *analysis) method(c *call, k key) (jsValue, bool) {
	v := c.callee
	switch {
	case v.kind == isFunction || v.kind == isEntity && v.entity.isCallable():
		return a.functionMethod(c, k)
	case v.kind == isEntity && v.entity == a.global && k.name == "open":
		return v, true
	case k.name == "constructor" || a.entityMember(v, k) != nil:
		return jsValue{}, false
	case v.kind == isList:
		return a.listMethod(c, k.name), true
	case v.known():
		return a.stringMethod(c, k.name), true
	case v.kind == isObject:
		return jsValue{}, false
	}
	switch k.name {
	case "split":
		// The characters of an unknown string: see reverse.
		if s, known := a.string(a.argument(c, 0)); known && s == "" {
			return jsValue{trail: v.derived().trail, binary: true}, true
		}
	case "reverse":
		if v.binary && v.kind == isUnknown {
			return jsValue{trail: v.trail.Then(value.StepReverse)}, true
		}
	case "map":
		if mapper := a.argument(c, 0); a.effort == deep && (mapper.function != nil || mapper.kind == isEntity) {
			return either(a.mapped(c, listOf([]jsValue{v.derived()}, nil), mapper).element().derived(), v.derived()), true
		}
	case "join", "toString", "trim", "replace", "toLowerCase":
		return text(value.Unknown(v.derived().trail)), true
	case "indexOf", "includes", "test", "startsWith", "endsWith":
		return jsValue{}, true
	}
	return jsValue{}, false
}

func (a *analysis) functionMethod(c *call, k key) (jsValue, bool) {
	v := c.callee
	if was := a.effort; v.kind == isEntity && v.entity.isSink() {
		a.effort = deep
		defer func() { a.effort = was }()
	}
	switch k.name {
	case "apply":
		return a.applied(c, v, a.argument(c, 1)), true
	case "bind", "call":
		args := a.arguments(c)
		if k.name == "bind" && len(args) < 2 {
			return v, true
		}
		return a.applied(c, v, listOf(args[min(1, len(args)):], nil)), true
	}
	return jsValue{}, false
}

// bounds returns the range that the arguments of slice select from n items.
func (a *analysis) bounds(c *call, method string, n int) (from, to int, ok bool) {
	limits := [2]int{0, n}
	for i := range limits {
		if arg := a.argument(c, i); arg.kind == isNumber {
			limits[i] = int(toInt32(arg.number))
			if i == 1 && method == "substr" {
				limits[1] += limits[0]
			} else if limits[i] < 0 && method != "substring" {
				limits[i] += n
			}
			limits[i] = min(max(limits[i], 0), n)
		} else if arg.kind != isUndefined {
			return 0, 0, false
		}
	}
	return limits[0], max(limits[0], limits[1]), true
}

func (a *analysis) listMethod(c *call, method string) jsValue {
	v := c.callee
	items := v.list.items
	like := func(items []jsValue) jsValue {
		out := listOf(items, v.trail)
		out.buffer = v.buffer
		return out
	}
	switch method {
	case "join":
		separator := a.argument(c, 0)
		if separator.kind == isUndefined {
			separator = literalText(",")
		}
		out := a.join(v, separator)
		if t := out.origin(); out.kind == isString && t.Altered() && v.trail != nil && t.At.Start > v.trail.At.Start && t.At.End < v.trail.At.End {
			out.data = out.data.Relocate(v.trail.At)
		}
		return out
	case "toString":
		return a.toString(v)
	case "reverse":
		return like(a.reversed(items))
	case "map", "forEach":
		out := a.mapped(c, v, a.argument(c, 0))
		out.buffer = v.buffer && out.kind == isList
		return out
	case "reduce":
		out := a.argument(c, 1)
		for i := 0; i < len(items) && a.affordable(); i++ {
			out = a.applied(c, a.argument(c, 0), listOf([]jsValue{out, items[i], number(float64(i), nil)}, nil))
		}
		return out
	case "slice", "subarray":
		if from, to, ok := a.bounds(c, method, len(items)); ok {
			return like(items[from:to:to])
		}
	case "concat":
		items = slices.Clone(items)
		for _, arg := range a.arguments(c) {
			if arg.kind == isList {
				items = append(items, arg.list.items...)
			} else {
				items = append(items, arg)
			}
		}
		if a.Work += len(items); !a.Exhausted() {
			return like(items)
		}
	case "push":
		v.list.items = append(items, a.arguments(c)...)
		return number(float64(len(v.list.items)), nil)
	case "unshift":
		a.Work += len(items) / 4
		v.list.items = slices.Concat(a.arguments(c), items)
		return number(float64(len(v.list.items)), nil)
	case "pop", "shift":
		if last := len(items) - 1; last < 0 {
			return jsValue{kind: isUndefined}
		} else if method == "pop" {
			v.list.items = items[:last:last]
			return items[last]
		}
		v.list.items = items[1:]
		return items[0]
	}
	return v.element().derived()
}

// reversed marks single characters and bytes as reversed. Longer pieces are only put in another order.
func (a *analysis) reversed(items []jsValue) []jsValue {
	items = slices.Clone(items)
	slices.Reverse(items)
	a.Work += len(items)
	for i := range items {
		if item := &items[i]; item.kind == isNumber {
			item.trail = item.trail.Then(value.StepReverse)
		} else if item.known() && item.data.Short(1) {
			item.data = value.New(a.bytes(*item), item.data.Trail.Then(value.StepReverse))
		}
	}
	return items
}

func (a *analysis) mapped(c *call, v, mapper jsValue) jsValue {
	out := make([]jsValue, len(v.list.items))
	a.allow(len(out))
	a.Work += len(out)
	for i, item := range v.list.items[:len(out)] {
		args := []jsValue{item, number(float64(i), nil), v}
		if mapper.kind == isEntity {
			args = args[:1]
		}
		if out[i] = a.applied(c, mapper, listOf(args, nil)); !a.affordable() {
			return either(out[0].derived(), v.derived())
		}
	}
	return listOf(out, v.trail)
}

func (a *analysis) stringMethod(c *call, method string) jsValue {
	v := c.callee
	trail := v.data.Trail
	switch method {
	case "toString", "valueOf", "normalize":
		switch encoding, _ := a.string(a.argument(c, 0)); {
		case !v.buffer:
		case encoding == "utf16le" || encoding == "ucs2":
			return text(a.Decode(v.data, value.StepUTF16))
		case encoding == "base64":
			return text(value.New(base64.StdEncoding.AppendEncode(nil, a.bytes(v)), nil))
		case encoding == "hex":
			return text(value.Unknown(nil))
		}
		return a.toString(v)
	case "concat":
		for _, arg := range a.arguments(c) {
			v = a.concat(v, arg)
		}
		return v
	case "trim", "toLowerCase", "toUpperCase":
		edit := map[string]func([]byte) []byte{"trim": bytes.TrimSpace, "toLowerCase": bytes.ToLower, "toUpperCase": bytes.ToUpper}[method]
		return a.edited(v, edit(a.bytes(v)))
	case "replace", "replaceAll":
		return a.replace(c, method == "replaceAll")
	case "split", "match":
		return a.split(c, method == "match")
	case "map", "reverse", "forEach", "reduce":
		if items, ok := a.elements(v); ok && v.buffer {
			c.callee = jsValue{kind: isList, list: &list{items: items}, trail: trail, buffer: true}
			return a.listMethod(c, method)
		}
	case "charAt", "at", "charCodeAt", "codePointAt":
		index := a.argument(c, 0)
		if index.kind == isUndefined {
			index = number(0, nil)
		}
		v.buffer = method == "charCodeAt" || method == "codePointAt"
		return a.indexed(v, a.keyOf(index, lex.Span{}))
	case "slice", "substring", "substr", "subarray":
		u := a.units(v)
		if from, to, ok := a.bounds(c, method, u.len()); ok {
			return a.substring(v, u, from, to, sliced(trail))
		}
	case "indexOf":
		if sought := a.argument(c, 0); sought.known() {
			a.Work += len(a.bytes(v)) >> 6
			return number(float64(bytes.Index(a.bytes(v), a.bytes(sought))), sought.data.Trail)
		}
	case "includes", "startsWith", "endsWith":
		return jsValue{}
	}
	return v.derived()
}

// edited returns a string with new contents, marked as changed if they differ.
func (a *analysis) edited(v jsValue, contents []byte) jsValue {
	if a.Work += len(contents) >> 4; !bytes.Equal(contents, a.bytes(v)) {
		v.data = v.data.Step(value.StepReplace, contents)
	}
	return v
}

// regexp compiles a literal, if Go's syntax and linear-time matching cover it.
func (a *analysis) regexp(v jsValue) (re *regexp.Regexp, global bool) {
	const maxRegex = 128
	if v.kind != isRegex || len(v.node.text) > maxRegex || !regexIsClosed(v.node.text) {
		return nil, false
	}
	source := v.node.text
	slash := strings.LastIndexByte(source, '/')
	re, known := a.regexps[source]
	if !known {
		prefix := ""
		if strings.Contains(source[slash:], "i") {
			prefix = "(?i)"
		}
		a.Work += 16 * len(source)
		re, _ = regexp.Compile(prefix + source[1:slash]) // What does not compile is not folded.
		remember(&a.regexps, source, re)
	}
	return re, strings.Contains(source[slash:], "g")
}

// find returns the matches of a string or regex in a string, as regexp.FindAllSubmatchIndex does.
func (a *analysis) find(v, pattern jsValue, all bool) (matches [][]int, ok bool) {
	haystack := a.bytes(v)
	a.allow(len(haystack))
	if a.Work += len(haystack); a.Exhausted() {
		return nil, false
	}
	if re, global := a.regexp(pattern); re != nil {
		if all || global {
			return re.FindAllSubmatchIndex(haystack, -1), true
		}
		return re.FindAllSubmatchIndex(haystack, 1), true
	}
	if !pattern.known() || pattern.data.Short(0) {
		return nil, false
	}
	for needle, pos := a.bytes(pattern), 0; all || len(matches) == 0; pos += len(needle) {
		i := bytes.Index(haystack[pos:], needle)
		if i < 0 {
			break
		}
		pos += i
		matches = append(matches, []int{pos, pos + len(needle)})
	}
	return matches, true
}

func (a *analysis) groups(v jsValue, match []int) []jsValue {
	groups := make([]jsValue, len(match)/2)
	for i := range groups {
		if groups[i].kind = isUndefined; match[2*i] >= 0 {
			groups[i] = text(value.New(a.bytes(v)[match[2*i]:match[2*i+1]:match[2*i+1]], sliced(v.data.Trail)))
		}
	}
	return groups
}

func (a *analysis) replace(c *call, all bool) jsValue {
	v, replacement := c.callee, a.argument(c, 1)
	matches, ok := a.find(v, a.argument(c, 0), all)
	var out []byte
	pos, trail := 0, v.data.Trail
	for _, match := range matches {
		with := replacement
		if with.kind == isFunction {
			with = a.toString(a.applied(c, replacement, listOf(a.groups(v, match), nil)))
			trail = trail.Or(with.origin())
		}
		if ok = with.known() && a.affordable(); !ok {
			break
		}
		a.Work += len(a.bytes(with)) >> 2
		out, pos = append(append(out, a.bytes(v)[pos:match[0]]...), a.bytes(with)...), match[1]
	}
	if !ok {
		return text(value.Unknown(jsValue{trail: trail.Or(replacement.origin())}.derived().trail))
	}
	if out = append(out, a.bytes(v)[pos:]...); trail != v.data.Trail && trail.Decoded() {
		return text(value.New(out, trail))
	}
	return a.edited(v, out)
}

// split returns the parts of a string between the matches of a pattern, or the matches themselves.
func (a *analysis) split(c *call, keepMatches bool) jsValue {
	v, pattern := c.callee, a.argument(c, 0)
	if pattern.known() && pattern.data.Short(0) {
		if items, ok := a.elements(v); ok {
			return listOf(items, v.data.Trail)
		}
	}
	matches, ok := a.find(v, pattern, !keepMatches)
	if !ok {
		return v.derived()
	}
	var items []jsValue
	pos := 0
	for _, match := range matches {
		if !keepMatches {
			match, pos = []int{pos, match[0]}, match[1]
		}
		items = append(items, a.groups(v, match[:2])[0])
	}
	if !keepMatches {
		items = append(items, a.groups(v, []int{pos, len(a.bytes(v))})[0])
	}
	return listOf(items, v.data.Trail)
}
