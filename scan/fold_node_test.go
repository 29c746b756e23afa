package scan_test

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"maps"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestFoldsAgreeWithNode(t *testing.T) {
	folds := scriptDecoders()
	maps.Copy(folds, scriptFolds())
	realEngine{
		tool: "node", file: "folds.js", folds: folds,
		sink: func(expression string) string { return `eval(atob("QQ==") + (` + expression + "))" },
		program: func(expressions []string) string {
			return "const zlib = require('node:zlib');\nfor (const f of [\n() => (" + strings.Join(expressions, "),\n() => (") + ")]) {\n" +
				"  try { console.log(Buffer.from('' + f()).toString('hex')) } catch { console.log('!') }\n}\n"
		},
	}.compare(t)
}

type expressionSource = func(*rand.Rand) string

func scriptText(r *rand.Rand) string {
	return strconv.QuoteToASCII(drawn(r, "abAB ,_-\t\néß€", 10))
}

func scriptCodes(r *rand.Rand, most int) string {
	return listed(r, 8, func() string { return strconv.Itoa(40 + r.IntN(most-40)) })
}

func scriptDecoders() map[string]expressionSource {
	f := fmt.Sprintf
	std := base64.StdEncoding.EncodeToString
	decoder := func(call string, encode func([]byte) string, junk string) expressionSource {
		return func(r *rand.Rand) string { return f(call, escapedBytes([]byte(damaged(r, encode(noise(r)), junk)))) }
	}
	inflater := func(name, format string) expressionSource {
		return func(r *rand.Rand) string {
			return f(`zlib.%s(Buffer.from(%q, "base64")).toString("latin1")`, name, std(deflated(r, format, noise(r))))
		}
	}
	percents := func(name string) expressionSource {
		return func(r *rand.Rand) string {
			escapes := listed(r, 3, func() string {
				return pick(r, "%41", "%c3%A9", "%20", "%2F", "%23", "%u20ac", "%F0%9F%98%80", "é", "+", pick(r, "%2", "%", "%e2%82", "%c0%80", "%ED%A0%80"))
			})
			return f("%s(%q)", name, escapes)
		}
	}
	bytes := func(r *rand.Rand) string { return f(`Buffer.from(%q, "hex")`, hex.EncodeToString(noise(r))) }
	wide := func(r *rand.Rand) string {
		return listed(r, 6, func() string {
			return pick(r, "101", "0x76", "8364", "65633", "-65435", "97.9", `"98"`, "233", "4294967397", "0x1F600")
		})
	}
	return map[string]expressionSource{
		"atob":               decoder("atob(%s)", std, "-_= \n*A"),
		"Buffer base64":      decoder(`Buffer.from(%s, "base64").toString("latin1")`, std, "-_= \n*A\xe9"),
		"Buffer base64url":   decoder(`Buffer.from(%s, "base64url").toString("binary")`, base64.RawURLEncoding.EncodeToString, "+/= *"),
		"Buffer hex":         decoder(`Buffer.from(%s, "hex").toString("latin1")`, hex.EncodeToString, "g xA-"),
		"inflateSync":        inflater("inflateSync", "zlib"),
		"inflateRawSync":     inflater("inflateRawSync", "deflate"),
		"gunzipSync":         inflater("gunzipSync", "gzip"),
		"unzipSync":          func(r *rand.Rand) string { return inflater("unzipSync", pick(r, "zlib", "gzip"))(r) },
		"unescape":           percents("unescape"),
		"decodeURI":          percents("decodeURI"),
		"decodeURIComponent": percents("decodeURIComponent"),
		"btoa":               func(r *rand.Rand) string { return f("btoa(%s)", scriptText(r)) },
		"escape":             func(r *rand.Rand) string { return f("%s(%s)", pick(r, "escape", "encodeURIComponent"), scriptText(r)) },
		"fromCharCode":       func(r *rand.Rand) string { return f("String.fromCharCode(%s)", wide(r)) },
		"fromCodePoint":      func(r *rand.Rand) string { return f("String.fromCodePoint(%s)", wide(r)) },
		"spread codes": func(r *rand.Rand) string {
			return f(pick(r, "String.fromCharCode(...[%s])", "String.fromCharCode.apply(null, [%s])", "Reflect.apply(String.fromCharCode, null, [%s])"), scriptCodes(r, 9000))
		},
		"Buffer toString": func(r *rand.Rand) string {
			return f("%s.toString(%s)", bytes(r), pick(r, "", `"utf8"`, `"ascii"`, `"hex"`, `"base64"`, `"base64url"`, `"UTF-8"`))
		},
		"UTF-16": func(r *rand.Rand) string {
			return f(`Buffer.from(%s, "utf16le").toString(%s)`, scriptText(r), pick(r, `"ucs2"`, `"utf-16le"`, `"latin1"`))
		},
		"Buffer of text": func(r *rand.Rand) string {
			return f(`Buffer.from(%s%s).toString("hex")`, scriptText(r), pick(r, "", `, "utf8"`, `, "latin1"`, `, "ascii"`))
		},
		"Buffer of codes": func(r *rand.Rand) string { return f(`Buffer.from([%s]).toString("latin1")`, wide(r)) },
		"Buffer slice": func(r *rand.Rand) string {
			return f(`%s.%s(%d, %d).toString("latin1")`, bytes(r), pick(r, "slice", "subarray"), r.IntN(8)-2, r.IntN(16)-6)
		},
		"Buffer reverse": func(r *rand.Rand) string { return f(`%s.reverse().toString("latin1")`, bytes(r)) },
		"TextDecoder": func(r *rand.Rand) string {
			return f("new TextDecoder().decode(%s)", pick(r, bytes(r), "new Uint8Array([239, 187, 191, "+scriptCodes(r, 300)+"])",
				f("Uint8Array.from(atob(%q), c => c.charCodeAt(0))", std(noise(r)))))
		},
	}
}

func scriptFolds() map[string]expressionSource {
	f, text := fmt.Sprintf, scriptText
	short := func(r *rand.Rand) string { return strconv.Quote(pick(r, "a", "b", " ", ",", "ab", "é")) }
	number := func(r *rand.Rand) string { return strconv.Itoa(r.IntN(16) - 6) }
	bounds := func(r *rand.Rand) string {
		return pick(r, "", number(r), number(r)+", "+number(r), "undefined, "+number(r))
	}
	list := func(r *rand.Rand) string { return "[" + listed(r, 5, func() string { return text(r) }) + "]" }
	regex := func(r *rand.Rand) string {
		return pick(r, "/a/", "/[ab]/g", `/\s/g`, `/(a|B)(.)/g`, `/[^a-z]+/g`, "/./g", "/^a/", `/\u20ac/g`, `/\W$/`, "/.{2}/gs")
	}
	operand := func(r *rand.Rand) string {
		return pick(r, "("+number(r)+")", "0x1f", "0b101", "0o17", "1e3", "1_000", "2.5", "4294967299", `"7"`, `" 0x10 "`, `""`, "true", "null", "[]", "[3]", `"x"`)
	}
	return map[string]expressionSource{
		"literal": func(r *rand.Rand) string {
			return `"` + strings.ReplaceAll(listed(r, 5, func() string {
				return pick(r, `\x41`, `\xe9`, `\101`, `\351`, `\u20ac`, `\u{1F600}`, `\ud83d\ude00`, `\q`, `\v`, `\\`, `\0`, `\8`, "é", "\\\n")
			}), ", ", "") + `"`
		},
		"template": func(r *rand.Rand) string {
			return f("%s`a\\x41${%s}%s${%s}`", pick(r, "", "String.raw"), text(r), pick(r, "", `\n`, "\r\n", `\${`), operand(r))
		},
		"sum":   func(r *rand.Rand) string { return f("%s + %s + %s", pick(r, text(r), operand(r)), operand(r), text(r)) },
		"index": func(r *rand.Rand) string { return f("%s[%s]", pick(r, text(r), list(r)), number(r)) },
		"arithmetic": func(r *rand.Rand) string {
			return f("%s %s %s", operand(r), pick(r, "+", "-", "*", "/", "%", "^", "&", "|", "<<", ">>", ">>>"), operand(r))
		},
		"unary": func(r *rand.Rand) string { return f("%s%s", pick(r, "-", "+", "~", "!", "void "), operand(r)) },
		"choice": func(r *rand.Rand) string {
			return f("%s %s %s ? %s : %s", number(r), pick(r, "<", ">=", "==", "!=="), pick(r, number(r), `"2"`, "null"), text(r), text(r))
		},
		"logic": func(r *rand.Rand) string {
			return f("%s %s %s", pick(r, `""`, "0", "null", `"a"`), pick(r, "||", "&&", "??"), text(r))
		},
		"coercion": func(r *rand.Rand) string {
			return f("(%s + [])[%d]", pick(r, "![]", "!![]", "[][[]]", "+[![]]", "[].flat"), r.IntN(9))
		},
		"Math": func(r *rand.Rand) string {
			return f("%s(%s / 2)", pick(r, "Math.floor", "Math.trunc", "Math.abs", "Number", "String"), operand(r))
		},
		"parseInt": func(r *rand.Rand) string {
			return f("%s(%q%s)", pick(r, "parseInt", "Number.parseInt"), drawn(r, "019afx- ", 4), pick(r, "", ", 16", ", 2", ", 36", ", 1"))
		},
		"base": func(r *rand.Rand) string {
			return f("(%d).toString(%s)", r.IntN(2_000_000)-1000, pick(r, "", "2", "16", "36"))
		},
		"part": func(r *rand.Rand) string {
			return f("%s.%s(%s)", text(r), pick(r, "slice", "substring", "substr"), bounds(r))
		},
		"character": func(r *rand.Rand) string {
			return f("%s.%s(%s)", text(r), pick(r, "charAt", "at", "charCodeAt", "codePointAt"), pick(r, "", number(r)))
		},
		"edit": func(r *rand.Rand) string {
			return f("%s.%s()", text(r), pick(r, "trim", "trimStart", "trimEnd", "toLowerCase", "toUpperCase", "valueOf"))
		},
		"normalize": func(r *rand.Rand) string {
			return f("%+q.normalize(%s)", drawn(r, "ｅéﬁe\u0301", 5), pick(r, "", `"NFD"`, `"NFKC"`, `"NFKD"`))
		},
		"concat": func(r *rand.Rand) string { return f("%s.concat(%s, %s)", text(r), operand(r), list(r)) },
		"indexOf": func(r *rand.Rand) string {
			return f("%s.indexOf(%s, %s) + %s.length", text(r), short(r), number(r), text(r))
		},
		"replace": func(r *rand.Rand) string {
			return f("%s.replace(%s, %s)", text(r), pick(r, short(r), regex(r)), pick(r, text(r), `"$&$$"`, `"$2$1"`, "m => m + m", "m => m.charCodeAt(0)", "(...all) => all.length + \"@\" + all[all.length - 2]"))
		},
		"replaceAll": func(r *rand.Rand) string { return f("%s.replaceAll(%s, %s)", text(r), short(r), text(r)) },
		"split": func(r *rand.Rand) string {
			return f(`%s.split(%s).join("|")`, text(r), pick(r, "", `""`, short(r), short(r)+", 2", regex(r)))
		},
		"match": func(r *rand.Rand) string { return f("%s.match(%s)", text(r), regex(r)) },
		"reverse": func(r *rand.Rand) string {
			return f(pick(r, `%s.split("").reverse().join("")`, `[...%s].toReversed().join("")`), text(r))
		},
		"join": func(r *rand.Rand) string {
			return f("[%s, %s, %s].join(%s)", text(r), operand(r), list(r), pick(r, "", `""`, short(r)))
		},
		"list slice": func(r *rand.Rand) string {
			return f("%s.slice(%s).concat(%s, %s)", list(r), bounds(r), text(r), list(r))
		},
		"list change": func(r *rand.Rand) string {
			return f("(a => { a.%s(%s); return a })(%s)", pick(r, "push", "unshift", "pop", "shift"), text(r), list(r))
		},
		"property": func(r *rand.Rand) string { return f(`(({ a, b = "z" }) => a + b)({ a: %s, c: %s })`, text(r), text(r)) },
		"map": func(r *rand.Rand) string {
			return f(pick(r, `[%s].map((c, i) => String.fromCharCode(c %s i)).join("")`, `Array.from([%s], c => String.fromCharCode(c %s 3)).join("")`),
				scriptCodes(r, 9000), pick(r, "+", "-", "^"))
		},
		"reduce": func(r *rand.Rand) string { return f(`%s.reduce((all, s) => s + all%s)`, list(r), pick(r, "", `, "."`)) },
		"loop": func(r *rand.Rand) string {
			return f(`(function (s, k) { let out = ""; for (let i = 0; i < s.length; i++) out += String.fromCharCode(s.charCodeAt(i) ^ k.charCodeAt(i %% k.length)); return out })(%s, %s)`,
				text(r), short(r))
		},
		"loop over items": func(r *rand.Rand) string {
			return f(`(list => { let out = ""; for (const c of list) { if (c %% 3 == 0) %s; out = String.fromCharCode(c) + out } return out })([%s])`,
				pick(r, "continue", "break"), scriptCodes(r, 200))
		},
		"recursion": func(r *rand.Rand) string {
			return f(`(function back(s) { return s.length < 2 ? s : back(s.slice(1)) + s[0] })(%s)`, text(r))
		},
	}
}
