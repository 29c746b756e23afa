// Package java holds the rules for Java.
package java

import (
	"strings"

	"vyred/internal/engine"
	"vyred/internal/lang/flow"
	"vyred/internal/lang/js"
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
	Syntax:      lex.Syntax{Operators: strings.Fields("... :: -> == != <= += -= ^= && || ++ --")},
	Content:     flow.Content(func(string) bool { return false }),
	Unclosed:    flow.Unclosed,
	Compile: func(sinks []*rules.Row) engine.Checker {
		return (&flow.Dialect{
			Root: names(), Methods: methods(),
			Triggers: "Runtime getRuntime exec ProcessBuilder command forName loadClass eval ObjectInputStream XMLDecoder",
			Signs:    signs(), Spots: spots,
			Quoted:  map[string]string{"Runtime.getRuntime().exec(": rules.RuleShellExec},
			Members: []string{".", "::"}, Concat: "+", Selves: []string{"this"},
			BlockScopes: true, TypeFirst: true,
			Respell: respell, Disguised: escapedOnItsLine, String: readString, Operand: operand, Suffix: suffix,
		}).Compile(sinks)
	},
}

const primitives = "boolean byte char double float int long short void"

var keywords = engine.WordSet(primitives + ` abstract assert break case catch class const continue default do else enum extends false
	final finally for goto if implements import instanceof interface native new null package private protected public return static
	strictfp super switch synchronized this throw throws transient true try volatile while`)

// names lists classes by their simple names, to which the packages that hold them lead back.
func names() *flow.Name {
	n := flow.NewRoot()
	n.Sink("Runtime.().exec", flow.Shell)
	n.Link("Runtime.exec", "Runtime.().exec")
	n.Link("Runtime.getRuntime.()", "Runtime.()")
	n.Guard("ProcessBuilder", flow.Spawn)
	n.Guard("ProcessBuilder.().command", flow.Spawn)
	n.Guard("ScriptEngine.().eval", func(r *flow.Reader, c *flow.Call) flow.Value {
		r.Found(c, flow.Finding{Rule: rules.RuleEval, Does: "runs text as code", Code: c.Arg(0), Language: js.JavaScript})
		return flow.Value{}
	})
	n.Link("ScriptEngineManager.().getEngineBy{Name,Extension,MimeType}.()", "ScriptEngine.()")
	n.Guard("ObjectInputStream XMLDecoder", flow.Deserialize)
	n.Guard("Class.forName", flow.Import)

	n.Define("Base64.get{,Url,Mime}Decoder.().decode Base64.{decode,decodeBase64} Base64.Decoder.().decode DatatypeConverter.parseBase64Binary", flow.Base64)
	n.Define("BASE64Decoder.().decodeBuffer", flow.Base64)
	n.Define("HexFormat.of.().parseHex Hex.decodeHex DatatypeConverter.parseHexBinary", flow.Hex)
	n.Define("URLDecoder.decode", flow.Decode(ops.DecodeURLForm))
	n.Define("GZIPInputStream", flow.Gunzip)
	n.Define("InflaterInputStream", flow.Unzlib)
	n.Define("String String.{valueOf,copyValueOf}", flow.Bytes)
	n.Define("ByteArrayInputStream", flow.Same)
	n.Define("StringBuilder StringBuffer", func(r *flow.Reader, c *flow.Call) flow.Value {
		if c.Arg(0).Kind == flow.Text {
			return flow.Same(r, c)
		}
		return flow.TextOf(value.New(nil, nil))
	})
	n.Define("String.format", flow.Printf)
	n.Define("String.join", func(r *flow.Reader, c *flow.Call) flow.Value {
		parts := flow.From(1, flow.ListOf)(r, c)
		parts.Span = c.Whole
		return flow.Join(r, &flow.Call{Args: []flow.Value{parts, c.Arg(0)}})
	})
	n.Define("List.of Arrays.asList ArrayList LinkedList", flow.ListOf)
	n.Link(`java.{lang,util,io,net,beans} java.util.zip javax.script javax.xml.bind jakarta.xml.bind android.util sun.misc
		org.apache.commons.codec.binary`, "")
	return n
}

func methods() map[string]flow.Action {
	return flow.Methods(map[string]flow.Action{
		"toString getBytes toCharArray toArray trim strip intern readAllBytes getClass directory redirectErrorStream inheritIO": flow.Same,
		"command":                     command,
		"append add addAll":           flow.InPlace(flow.Append),
		"concat":                      flow.Append,
		"reverse":                     flow.InPlace(flow.Reverse),
		"replace replaceAll":          flow.Replace,
		"substring":                   flow.Substring,
		"split":                       flow.Split,
		"toLowerCase":                 flow.Lower,
		"formatted":                   flow.Printf,
		"charAt":                      func(r *flow.Reader, c *flow.Call) flow.Value { return r.ElementOf(c.Arg(0)) },
		"getMethod getDeclaredMethod": flow.Attribute,
		"invoke":                      flow.With(flow.Callback, 0, 2, 3),
		"loadClass":                   flow.From(1, flow.Import),
		"doFinal":                     flow.From(1, flow.Opaque(value.StepCipher)),
	})
}

// command replaces the command line of a ProcessBuilder.
func command(r *flow.Reader, c *flow.Call) flow.Value {
	if c.Arg(0).Kind != flow.Command {
		return flow.Value{}
	}
	c.Hidden = c.Arg(0).Data
	return flow.From(1, flow.Spawn)(r, c)
}
