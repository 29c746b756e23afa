package js

import (
	"strings"

	"vyred/internal/engine"
	"vyred/internal/lex"
	"vyred/internal/value"
	"vyred/ops"
)

// key is a member's name or an element's index.
type key struct {
	name    string
	index   int
	numeric bool
	// concealed is the name, if it was escaped, assembled or decoded.
	concealed *value.Datum
	at        lex.Span
}

func (a *analysis) nameKey(name string, at lex.Span) key {
	k := key{at: at}
	k.name, k.concealed = a.unescapeName(name, at)
	return k
}

// key evaluates a member, a key in brackets, or the key of a property.
func (a *analysis) key(n *node, f *frame) key {
	if n.kind == nodeMember {
		return a.nameKey(n.text, span(n.start, n.end))
	}
	return a.keyOf(a.eval(n, f), span(n.start, n.end))
}

func (a *analysis) keyOf(v jsValue, at lex.Span) key {
	k := key{at: at}
	if v.kind == isList {
		v = a.toString(v)
	}
	if v.kind == isNumber {
		k.index, k.numeric = int(toInt32(v.number)), true
	} else if name, known := a.string(v); known {
		if k.name = name; name != "" && len(name) < 10 && strings.Trim(name, "0123456789") == "" {
			k.index, k.numeric = int(parseNumber(name)), true
		}
		// Needless escapes, as in "ev\al", leave no trail but are no less a disguise.
		if t := v.origin(); t.Altered() || t != nil && t.At.End-t.At.Start != len(name) {
			k.concealed = v.data
		}
	}
	return k
}

// call is a call whose arguments are evaluated when they are first needed.
type call struct {
	callee jsValue
	link   *node
	// whole is the chain that the call is part of, up to its end.
	whole lex.Span
	frame *frame
	// given replaces the link's arguments, for call and apply.
	given     []jsValue
	evaluated bool
}

func (a *analysis) arguments(c *call) []jsValue {
	if !c.evaluated {
		c.given, c.evaluated = a.values(a.items(c.link), c.frame, nil), true
	}
	return c.given
}

func (a *analysis) argument(c *call, i int) jsValue {
	if args := a.arguments(c); i < len(args) {
		return args[i]
	}
	return jsValue{kind: isUndefined}
}

// longChain is the length from which every link is marked as seen, so that candidates in it do not each walk it.
const longChain = 8

func (a *analysis) chain(n *node, f *frame) jsValue {
	v := a.eval(n.a, f)
	receiver := n.a
	for i := 0; i < len(n.list); i++ {
		link := n.list[i]
		if a.Work++; f == nil && len(n.list) > longChain {
			remember(&a.seen, link.start, deep)
		}
		if link.kind == nodeCall {
			v, receiver = a.call(&call{callee: v, link: link, whole: span(n.start, link.end), frame: f}, receiver), link
			continue
		}
		var k key
		if link.kind == nodeKey && v.kind == isEntity && v.entity.guarded {
			k = a.keyOf(a.evalDeep(link, f), span(link.start, link.end))
		} else {
			k = a.key(link, f)
		}
		// Shadowing does not silence a concealed name.
		if owner := a.global.members[receiver.text]; k.concealed != nil && v.kind != isEntity && owner.has(k.name) && owner.guarded {
			v = jsValue{kind: isEntity, entity: owner}
		}
		if i+1 < len(n.list) && n.list[i+1].kind == nodeCall {
			c := &call{callee: v, link: n.list[i+1], whole: span(n.start, n.list[i+1].end), frame: f}
			if k.name == "decode" && strings.EqualFold(receiver.text, "base64") {
				v, receiver, i = a.decode(a.argument(c, 0), ops.DecodeBase64JS), c.link, i+1
				continue
			}
			if v.list != nil && v.list.shared && mutates(k.name) {
				c.callee = a.mutable(receiver, v, f)
			}
			if out, ok := a.method(c, k); ok {
				v, receiver, i = out, c.link, i+1
				continue
			}
		}
		if k.name == "document" && v.kind == isUnknown && namesWindow(receiver.text) {
			v = jsValue{kind: isEntity, entity: a.global}
		}
		v, receiver = a.member(v, k), link
		if v.kind == isUnknown && len(a.properties) > 0 && link.end-n.start < maxPropertyPath {
			if stored, ok := a.properties[a.Text[n.start:link.end]]; ok {
				v = stored.namedAt(k.at)
			}
		}
		if v.kind == isEntity && v.entity.isAssigned() {
			a.checkAssignment(v, n.start, link.end, f)
			v = jsValue{}
		}
	}
	if f == nil && v.kind != isEntity {
		remember(&a.seen, n.start, a.effort)
	}
	return v
}

// namesWindow reports whether a variable is named as windows are, which is all that is known of a popup.
func namesWindow(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, "window") || strings.HasSuffix(name, "win") || strings.HasSuffix(name, "frame") || name == "popup"
}

func (a *analysis) member(v jsValue, k key) jsValue {
	if e := a.entityMember(v, k); e != nil {
		out := jsValue{kind: isEntity, entity: e, at: k.at, data: k.concealed}
		if v.kind == isEntity && out.data == nil {
			out.data = v.data
		}
		// The finding for document.write underlines both names.
		if v.entity == a.document && v.at.End+1 == k.at.Start {
			out.at.Start = v.at.Start
		}
		return out
	}
	switch {
	case k.name == "constructor":
		if v.kind == isFunction || v.kind == isEntity && v.entity.isCallable() {
			return jsValue{kind: isEntity, entity: a.function, at: k.at, data: k.concealed}
		}
		return jsValue{kind: isFunction}
	case v.kind == isEntity:
		if k.name == "default" || k.name == "value" && v.entity.isSink() || v.entity == a.global && k.numeric {
			return v
		}
		if k.name == "prototype" && v.entity == a.function {
			return jsValue{kind: isFunction}
		}
	case v.kind == isFunction && k.name == "__proto__":
		return jsValue{kind: isFunction}
	case v.kind == isObject:
		return a.property(v, k)
	case v.kind == isList || v.known():
		return a.indexed(v, k)
	case k.name == "length":
		return jsValue{}
	}
	return v.derived()
}

func (a *analysis) entityMember(v jsValue, k key) *entity {
	if k.name == "" {
		return nil
	}
	if v.kind == isEntity {
		if e := v.entity.members[k.name]; e != nil {
			return e
		}
	}
	if e := a.anyObject.members[k.name]; e != nil {
		return e
	}
	// Nothing honest disguises these names, and an unknown object may well be the global one.
	if e := a.byName[k.name]; e != nil && k.concealed != nil && !everyday[k.name] {
		return e
	}
	return nil
}

// nativeMethods are enough of those that every array or string has to reach Function from one.
var nativeMethods = engine.WordSet(`at concat entries fill filter find flat forEach includes indexOf join keys map pop push reduce slice some sort
	sub toString trim valueOf`)

func (a *analysis) indexed(v jsValue, k key) jsValue {
	if nativeMethods[k.name] {
		return jsValue{kind: isFunction, data: value.New([]byte(k.name), nil)}
	}
	var u units
	var length int
	if v.kind == isList {
		length = len(v.list.items)
		a.allow(length)
	} else {
		u = a.units(v)
		length = u.len()
	}
	switch {
	case k.name == "length" || k.name == "byteLength":
		return number(float64(length), nil)
	case !k.numeric && k.name == "" && k.at.End-k.at.Start != len("[[]]"):
		return v.element()
	case !k.numeric || k.index < 0 || k.index >= length:
		return jsValue{kind: isUndefined}
	case v.kind == isList:
		return v.list.items[k.index].namedAt(k.at)
	case v.buffer:
		return number(float64(u.at(k.index)), v.data.Trail)
	}
	return a.substring(v, u, k.index, k.index+1, sliced(v.data.Trail))
}

// sliced returns the trail of a part of a string. Parts of decoded data need no further mark.
func sliced(t *value.Trail) *value.Trail {
	if t.Decoded() {
		return t
	}
	return t.Then(value.StepSlice)
}

// propertiesOf returns the expressions of an object literal by their keys.
func (a *analysis) propertiesOf(object jsValue) map[string]*node {
	properties, known := a.objects[object.node]
	if !known {
		properties = map[string]*node{}
		remember(&a.objects, object.node, properties)
		for _, p := range a.items(object.node) {
			if p.kind == nodeProperty {
				properties[a.key(p.a, object.frame).name] = p.b
			}
		}
	}
	return properties
}

func (a *analysis) property(object jsValue, k key) jsValue {
	properties := a.propertiesOf(object)
	if n := properties[k.name]; n != nil && k.name != "" {
		v := a.eval(n, object.frame).namedAt(k.at)
		v.unsure = true
		return v
	}
	return jsValue{}
}

// call evaluates a call of a value. The callee's node gives its name, if it has one.
func (a *analysis) call(c *call, callee *node) jsValue {
	switch v := c.callee; {
	case v.kind == isEntity && v.entity.isSink():
		return a.callSink(c)
	case v.kind == isEntity && v.entity.loader != nil:
		return a.require(c)
	case v.kind == isEntity && v.entity.fold != nil:
		return v.entity.fold(a, c)
	case v.kind == isFunction && v.entity != nil: // Function("return this")
		return jsValue{kind: isEntity, entity: v.entity, at: v.at}
	}
	// Bundlers rename require, and wrap what it returns.
	first := a.Next(c.link.start + 1)
	if first.IsString() && len(first.Text) < 32 && a.Text[c.link.start] == '(' {
		if name := strings.Trim(first.Text, "\"'`"); a.module(name) != nil && (name != "vm" || isLoader(callee.text)) && a.after(first).Text == ")" {
			return a.load(text(a.Literal(first.Start)), span(first.Start, first.End))
		}
	}
	if first.Text == "require" || isLoader(callee.text) || callee.text == "promisify" {
		if v := a.argument(c, 0); v.kind == isEntity {
			return v
		}
	}
	if c.callee.function != nil {
		if v, ok := a.invoke(c); ok {
			return v
		}
	}
	if step, ok := decoderNamed(callee.text); ok {
		return a.decode(a.argument(c, 0), step)
	}
	return a.unknownCall(c)
}

func isLoader(name string) bool {
	name = strings.ToLower(name)
	return strings.Contains(name, "require") || strings.Contains(name, "import") || strings.Contains(name, "toesm") || name == "getbuiltinmodule"
}

// unknownCall takes what is made of decoded data to be decoded data.
func (a *analysis) unknownCall(c *call) jsValue {
	out := c.callee.derived()
	if a.effort == deep || c.frame != nil {
		for _, arg := range a.arguments(c) {
			if !out.decoded() {
				out = arg.derived()
			}
		}
	}
	return out
}
