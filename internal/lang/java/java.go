// Package java holds the rules for Java.
package java

import (
	"strings"

	"vyred/internal/engine"
	"vyred/internal/evidence"
	"vyred/internal/lang/flow"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/internal/value"
	"vyred/ops"
)

// Java is the language.
var Java = &engine.Language{
	Name: "java", Op: ops.TokenizeJava,
	Extensions: []string{".java"}, Interpreters: []string{"java", "jbang"}, EditorIDs: []string{"java"},
	CommentOpen: "//",
	Keywords:    keywords,
	Syntax:      lex.Syntax{Operators: lex.OperatorsOf("... :: -> == != <= += -= ^= && || ++ --")},
	Evidence: evidence.Dialect{
		Reach: evidence.Definitions, TypeFirst: true, Members: []string{".", "::"}, Selves: []string{"this", "super"},
	},
	Content:  flow.Content(func(string) bool { return false }),
	Unclosed: flow.Unclosed,
	Compile: func(rows []*rules.Row) engine.Checker {
		return (&flow.Dialect{
			Folds: folds, Methods: methods(), Place: place, Clues: clues, Signs: signs(), Spots: spots,
			Measures: engine.WordSet("length size isEmpty equals equalsIgnoreCase contains startsWith endsWith indexOf lastIndexOf hashCode"),
			Members:  []string{".", "::"}, Concat: "+", Selves: []string{"this"},
			BlockScopes: true, BareBodies: true, TypeFirst: true, Unicode: true, SignedBytes: true, Builders: true,
			Respell: respell, Disguises: afterEscapes, String: readString, Operand: operand, Suffix: suffix,
		}).Compile(rows)
	},
}

const primitives = "boolean byte char double float int long short void"

var keywords = engine.WordSet(primitives + ` abstract assert break case catch class const continue default do else enum extends false
	final finally for goto if implements import instanceof interface native new null package private protected public return static
	strictfp super switch synchronized this throw throws transient true try volatile while`)

// place lists the platform's classes by their simple names, to which the packages that hold them lead back.
// Any other class must be imported.
func place(root *flow.Name, module string) string {
	if !strings.HasPrefix(module, "java.") && !strings.HasPrefix(module, "javax.") {
		return module
	}
	root.Link(module, "")
	return ""
}

const clues = `forName loadClass Runtime getRuntime
	decode decodeBase64 decodeBuffer decodeHex parseHex parseBase64Binary parseHexBinary GZIPInputStream InflaterInputStream doFinal
	openConnection openStream`

func folds(n *flow.Name) {
	n.Define("Class.forName", flow.Module)
	n.Define("Base64.getDecoder.().decode", flow.Base64(flow.Digits("+/", "")))
	n.Define("Base64.getUrlDecoder.().decode", flow.Base64(flow.Digits("-_", "")))
	n.Define("Base64.getMimeDecoder.().decode DatatypeConverter.parseBase64Binary BASE64Decoder.().decodeBuffer", flow.Base64(flow.AnyDigits("+/")))
	// Those of Android and Apache Commons, and one whose kind is not known.
	n.Define("Base64.{decode,decodeBase64} Base64.Decoder.().decode", flow.Decode(ops.DecodeBase64JS, nil))
	n.Define("HexFormat.of.().parseHex Hex.decodeHex DatatypeConverter.parseHexBinary", flow.Hex)
	n.Define("URLDecoder.decode", flow.Decode(ops.DecodeURLForm, flow.WholePercents))
	n.Define("GZIPInputStream", flow.Streamed(value.StepGzip))
	n.Define("InflaterInputStream", flow.Streamed(value.StepZlib))
	n.Define("String String.{valueOf,copyValueOf}", toString)
	n.Define("ByteArrayInputStream URL URI.create", flow.Same)
	n.Define("File Paths.get Path.of", flow.JoinPath)
	n.Define("StringBuilder StringBuffer", func(r *flow.Reader, c *flow.Call) flow.Value {
		// Any code that is handed a builder may add to it.
		if len(c.Args) == 0 || c.Args[0].Kind == flow.Number {
			return flow.Plain("").Doubted()
		}
		return r.Concatenate(flow.Plain(""), c.Args[0]).Doubted()
	})
	n.Define("String.format", flow.Printf)
	n.Define("String.join", func(r *flow.Reader, c *flow.Call) flow.Value {
		parts := flow.From(1, flow.ListOf)(r, c)
		parts.Span = c.Whole
		return r.Apply(flow.Join, parts, c.Arg(0))
	})
	n.Define("Integer.parseInt", flow.ParseInteger)
	n.Define("List.of Arrays.asList", flow.ListOf)
	n.Define("ArrayList LinkedList", func(r *flow.Reader, c *flow.Call) flow.Value {
		if c.Arg(0).Kind == flow.Number {
			return r.NewList()
		}
		return r.Copied(flow.ListOf(r, c))
	})
	n.Define("org.yaml.snakeyaml.constructor.SafeConstructor.()", nil)
	n.Link(`java.{lang,util,io,net,beans} java.util.zip javax.xml.bind jakarta.xml.bind android.util sun.misc
		org.apache.commons.codec.binary`, "")
}

// toString works out no part of an array: new String(bytes, 0, length)
func toString(r *flow.Reader, c *flow.Call) flow.Value {
	if len(c.Args) > 2 {
		return flow.Vague(r.Apply(flow.Characters, c.Args[0]))
	}
	return flow.Characters(r, c)
}

func methods() map[string]flow.Action {
	return flow.Methods(map[string]flow.Action{
		"toString toCharArray toArray intern readAllBytes getClass": flow.Same,
		"getBytes":                    flow.Bytes,
		"trim strip":                  flow.Trim(true, true),
		"command":                     flow.SetWords,
		"append add":                  flow.InPlace(flow.Append),
		"addAll":                      flow.InPlace(flow.Extend),
		"concat":                      flow.Append,
		"reverse":                     flow.InPlace(flow.Reverse),
		"replace":                     flow.Replace,
		"replaceAll":                  literally(flow.Replace),
		"split":                       literally(flow.Split),
		"substring":                   flow.Substring,
		"toLowerCase":                 flow.Lower,
		"formatted":                   flow.Printf,
		"charAt":                      flow.Index,
		"getMethod getDeclaredMethod": flow.With(flow.Attribute, 0, 1),
		"invoke":                      flow.With(flow.Callback, 0, 2, 3),
		"loadClass":                   flow.From(1, flow.Module),
		"openConnection":              ofURL("openConnection"),
		"openStream":                  ofURL("openStream"),
		"doFinal":                     flow.From(1, flow.Opaque(value.StepCipher)),
	})
}

// ofURL returns the action of a method of URL, whose receiver is a text.
func ofURL(method string) flow.Action {
	return func(r *flow.Reader, c *flow.Call) flow.Value {
		callee := flow.RefTo(r.Root().Member("URL").Member(method))
		callee.Span = c.Span
		return r.Invoke(c, callee, c.Args...)
	}
}

// literally returns an action that works out its result only for a pattern that matches nothing but itself.
func literally(action flow.Action) flow.Action {
	return func(r *flow.Reader, c *flow.Call) flow.Value {
		if strings.ContainsAny(r.Word(c.Arg(1)), `\.[]{}()*+?^$|`) || strings.ContainsAny(r.Word(c.Arg(2)), `\$`) {
			return flow.Value{}
		}
		return action(r, c)
	}
}
