// Package php holds the rules for PHP.
package php

import (
	"bytes"
	"slices"
	"strings"

	"vyred/internal/blob"
	"vyred/internal/engine"
	"vyred/internal/evidence"
	"vyred/internal/lang/flow"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/ops"
)

// PHP is the language.
var PHP = &engine.Language{
	Name: "php", Op: ops.TokenizePHP,
	Extensions:   []string{".php", ".phtml", ".php3", ".php4", ".php5", ".php7", ".php8", ".pht", ".phps", ".inc", ".module", ".install", ".theme"},
	Interpreters: []string{"php"}, EditorIDs: []string{"php"},
	CommentOpen: "//", Comment: comment,
	Keywords: engine.WordSet(`abstract and array as break callable case catch class clone const continue declare default do echo else
		elseif enddeclare endfor endforeach endif endswitch endwhile extends false final finally fn for foreach function global goto if
		implements include include_once instanceof insteadof interface match namespace new null or print private protected public readonly
		require require_once return static switch throw trait true try use var while xor yield`),
	FoldsKeywords: true,
	Syntax:        lex.Syntax{Operators: lex.OperatorsOf("=== !== ?-> ... <?= <? ?> -> :: => == != <= >= .= += -= ^= ?? && || ++ --")},
	Evidence: evidence.Dialect{
		Reach: evidence.Definitions, Function: "function", TypeFirst: true, Members: []string{"->", "?->", "::"}, Selves: []string{"$this", "self"},
		Sigil: "$", ByReference: true, Opaque: strings.Fields("$ $GLOBALS extract compact define func_get_args func_get_arg get_defined_vars goto"),
	},
	Content:  flow.Content(func(opening string) bool { return strings.HasSuffix(opening, "'") }),
	Unclosed: flow.Unclosed,
	Prologue: prologue,
	Compile: func(rows []*rules.Row) engine.Checker {
		return pageRules{(&flow.Dialect{
			Folds: folds, Clues: clues, Spots: spots,
			Signs:   append(includes(), ops.Pattern{Text: "`", Classes: ops.Classes(ops.String)}),
			Members: []string{"->", "?->", "::"}, Concat: ".", Selves: []string{"$this", "self"}, Globals: []string{"global"},
			FoldCase: true, TypeFirst: true, StringOperators: true, BareBodies: true, Pointers: true,
			Begin: hoist, String: readString, Operand: operand, Suffix: suffix,
		}).Compile(rows)}
	},
}

// prologue starts a layer in code, as eval does. Data that nothing was seen to run may be a whole file.
func prologue(layer []byte, runs bool) string {
	if !runs && (bytes.Contains(layer, []byte("<?php")) || bytes.Contains(layer, []byte("<?="))) {
		return ""
	}
	return "<?php "
}

// comment opens the tags where a line starts outside them. The line break after a closing tag is not printed.
func comment(s *lex.Source, line int) engine.Comment {
	first := engine.StartsText(s, line)
	if !first && s.Map.At(line-1) != ops.Text {
		if s.Map.At(line-1) != ops.Whitespace {
			return engine.Comment{}
		}
		return engine.Comment{Open: "//", At: line}
	}
	// Tags of its own would be an empty statement, which cannot stand before declare, case or else.
	for _, tag := range [...]string{"<?php ", "<?= ", "<?="} {
		if strings.HasPrefix(s.Text[line:], tag) {
			return engine.Comment{Open: "/*", Close: "*/", At: line + len(tag), Inline: true}
		}
	}
	if strings.HasPrefix(s.Text[line:], "<?") {
		return engine.Comment{}
	}
	return engine.Comment{Open: "<?php //", Close: "?>", At: line, Flush: true}
}

// spots finds the calls of a variable, a string or an expression, whose function may have any name. It drops
// the backticks inside other strings, which SQL is full of.
func spots(u *engine.Unit, found []int32) []int32 {
	found = slices.DeleteFunc(found, func(at int32) bool {
		return isPlainInclude(u, int(at)) || u.Text[at] == '`' && at > 0 && u.Map.At(int(at)-1) == ops.String && u.Text[at-1] != '{'
	})
	for pos := 0; ; pos++ {
		i := strings.IndexByte(u.Text[pos:], '(')
		if i < 0 {
			return found
		}
		if pos += i; u.Map.At(pos) != ops.Operator {
			continue
		}
		end := pos
		for end > 0 && (u.Map.At(end-1) == ops.Whitespace || u.Map.At(end-1) == ops.Comment) {
			end = u.Map.RunStart(end - 1)
		}
		if end == 0 {
			continue
		}
		switch c := u.Text[end-1]; {
		case u.Map.At(end-1) == ops.String, c == ')', c == ']', c == '}':
			found = append(found, int32(pos))
		case (blob.IsWord(c) || c >= 0x80) && u.Text[u.Map.RunStart(end-1)] == '$':
			found = append(found, int32(pos))
		}
	}
}
