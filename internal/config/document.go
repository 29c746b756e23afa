package config

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// value is a TOML value that knows its line, which the library's decoder does not keep.
type value struct {
	// kind is Table for every way to write a table, and Array for an array of tables too.
	kind unstable.Kind
	line int
	// key is set for a member of a table.
	key  string
	text string
	// items are the members of a table or the elements of an array, in the order of the file.
	items []*value
}

func (v *value) member(key string) *value {
	if i := slices.IndexFunc(v.items, func(item *value) bool { return item.key == key }); i >= 0 {
		return v.items[i]
	}
	return nil
}

func parseDocument(data []byte) (*value, *Mistake) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, &Mistake{1, err.Error()}
	}
	if at := bytes.IndexByte(text, 0); at >= 0 {
		return nil, &Mistake{1 + bytes.Count(text[:at], []byte("\n")), "a NUL byte: save the file as UTF-8, or as UTF-16 with a byte order mark"}
	}
	// The decoder knows the rules on syntax and on repeated keys, so the builder can take them for granted.
	if err := toml.Unmarshal(text, new(map[string]any)); err != nil {
		mistake := &Mistake{1, strings.TrimPrefix(err.Error(), "toml: ")}
		if failure, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := failure.Position()
			if lines := strings.Split(string(text), "\n"); line >= 1 && line <= len(lines) {
				mistake = &Mistake{line, syntaxMistake(mistake.Message, lines[line-1], column)}
			}
		}
		return nil, mistake
	}
	b := builder{text: text, line: 1}
	b.parser.Reset(text)
	root := &value{kind: unstable.Table, line: 1}
	for table := root; b.parser.NextExpression(); {
		switch node := b.parser.Expression(); node.Kind {
		case unstable.Table:
			table = b.descend(root, node)
		case unstable.ArrayTable:
			array := b.descend(root, node)
			table = &value{kind: unstable.Table, line: b.line}
			array.kind, array.items = unstable.Array, append(array.items, table)
		default:
			b.fill(b.descend(table, node), node.Value())
		}
	}
	return root, nil
}

// builder visits nodes in the order of the text, counting lines as it goes.
type builder struct {
	parser       unstable.Parser
	text         []byte
	offset, line int
}

func (b *builder) reach(node *unstable.Node) int {
	if offset := int(node.Raw.Offset); offset > b.offset {
		b.line += bytes.Count(b.text[b.offset:offset], []byte("\n"))
		b.offset = offset
	}
	return b.line
}

// descend returns what a node's dotted key names below a table, making tables on the way.
func (b *builder) descend(at *value, node *unstable.Node) *value {
	for keys := node.Key(); keys.Next(); {
		if at.kind == unstable.Array && len(at.items) > 0 {
			at = at.items[len(at.items)-1]
		}
		key, line := string(keys.Node().Data), b.reach(keys.Node())
		next := at.member(key)
		if next == nil {
			next = &value{kind: unstable.Table, line: line, key: key}
			at.items = append(at.items, next)
		}
		at = next
	}
	return at
}

func (b *builder) fill(v *value, node *unstable.Node) {
	v.kind, v.text = node.Kind, string(node.Data)
	for children := node.Children(); children.Next(); {
		child := children.Node()
		if node.Kind == unstable.InlineTable {
			b.fill(b.descend(v, child), child.Value())
			continue
		}
		item := &value{line: b.reach(child)}
		b.fill(item, child)
		v.items = append(v.items, item)
	}
	if v.kind == unstable.InlineTable {
		v.kind = unstable.Table
	}
}
