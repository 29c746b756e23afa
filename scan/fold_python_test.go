package scan_test

import (
	"encoding/ascii85"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestFoldsAgreeWithPython(t *testing.T) {
	realEngine{
		tool: "python3", file: "folds.py", folds: pythonFolds(),
		sink: func(expression string) string {
			return `exec(base64.b64decode("QQ==").decode() + (` + expression + "))"
		},
		program: func(expressions []string) string {
			return "import base64, binascii, bz2, codecs, gzip, html, io, itertools, shlex, textwrap, urllib.parse, zlib\n" +
				"for f in [\nlambda: (" + strings.Join(expressions, "),\nlambda: (") + ")]:\n" +
				"    try: print(f().encode().hex())\n    except Exception: print('!')\n"
		},
	}.compare(t)
}

// escapedBytes spells data in quotes as Python's bytes and PHP's strings both take it.
func escapedBytes(data []byte) string {
	var b strings.Builder
	for _, c := range data {
		if c < ' ' || c > '~' || strings.ContainsRune(`"\$`, rune(c)) {
			fmt.Fprintf(&b, `\x%02x`, c)
		} else {
			b.WriteByte(c)
		}
	}
	return `"` + b.String() + `"`
}

func listed(r *rand.Rand, most int, item func() string) string {
	items := make([]string, 1+r.IntN(most))
	for i := range items {
		items[i] = item()
	}
	return strings.Join(items, ", ")
}

// bzipped is "fixture text" in bzip2, which Go cannot write.
const bzipped = "425a6839314159265359391daf5f0000019180400003201640200021a68c210c0829851d0a5f177245385090391daf5f"

func pythonFolds() map[string]func(*rand.Rand) string {
	type generator = func(*rand.Rand) string
	f := fmt.Sprintf
	text := func(r *rand.Rand) string { return strconv.Quote(drawn(r, "abAB ,_-\t\né€", 10)) }
	ascii := func(r *rand.Rand) string { return strconv.Quote(drawn(r, "abnzABNZ ,_-1", 10)) }
	short := func(r *rand.Rand) string { return strconv.Quote(pick(r, "a", "b", " ", ",", "ab", "é")) }
	data := func(r *rand.Rand) string { return "b" + escapedBytes(noise(r)) }
	number := func(r *rand.Rand) string { return strconv.Itoa(r.IntN(16) - 6) }
	bound := func(r *rand.Rand) string { return pick(r, "", number(r), number(r)) }
	codes := func(r *rand.Rand, most int) string {
		return "[" + listed(r, 8, func() string { return strconv.Itoa(40 + r.IntN(most-40)) }) + "]"
	}
	shown := func(bytes string) string { return bytes + `.decode("latin-1")` }
	decoder := func(call string, encode func([]byte) string, junk string) generator {
		return func(r *rand.Rand) string {
			return shown(f(call, "b"+escapedBytes([]byte(damaged(r, encode(noise(r)), junk)))))
		}
	}
	inflater := func(call, format string) generator {
		return func(r *rand.Rand) string { return shown(f(call, "b"+escapedBytes(deflated(r, format, noise(r))))) }
	}
	std, upperHex := base64.StdEncoding.EncodeToString, func(data []byte) string { return f("%X", data) }
	a85 := func(data []byte) string {
		out := make([]byte, ascii85.MaxEncodedLen(len(data)))
		return string(out[:ascii85.Encode(out, data)])
	}
	percents := func(r *rand.Rand) string {
		return strconv.Quote(strings.Join([]string{drawn(r, "a+%z", 4), pick(r, "%41", "%c3%A9", "%2", "%20", "%e2%82"), drawn(r, "z+%", 3)}, "_"))
	}
	return map[string]generator{
		"literal": func(r *rand.Rand) string {
			return `"` + strings.ReplaceAll(listed(r, 5, func() string {
				return pick(r, `\x41`, `\xe9`, `\101`, `\351`, `\u20ac`, `\U0001F600`, `\N{DIGIT ONE}`, `\q`, `\a`, `\\`, `\0`, "é", "\\\n")
			}), ", ", "") + `" r'\n' '''a'b'''`
		},
		"bytes literal": func(r *rand.Rand) string { return shown(pick(r, data(r), `b"\u0041\101\n"`, `rb"\x41"`)) },
		"f-string":      func(r *rand.Rand) string { return f(`f'{{{%s}}}{%s}'`, ascii(r), number(r)) },
		"sum":           func(r *rand.Rand) string { return f("%s + %s * %d", text(r), text(r), r.IntN(4)-1) },
		"slice": func(r *rand.Rand) string {
			return f("%s[%s:%s:%s]", text(r), bound(r), bound(r), pick(r, "", "-1", "2", "-2", "0"))
		},
		"bytes slice": func(r *rand.Rand) string { return shown(f("%s[%s:%s:-1]", data(r), bound(r), bound(r))) },
		"index":       func(r *rand.Rand) string { return f("%s[%s]", text(r), number(r)) },
		"list index": func(r *rand.Rand) string {
			return f("[%s][%s]", listed(r, 8, func() string { return text(r) }), number(r))
		},
		"list slice": func(r *rand.Rand) string {
			return f(`"|".join([%s][%s:%s:%s])`, listed(r, 6, func() string { return text(r) }), bound(r), bound(r), pick(r, "", "-1"))
		},
		"entry": func(r *rand.Rand) string {
			return f(`{"a": %s, "b": %s, "a": %s}[%q]`, text(r), text(r), text(r), pick(r, "a", "b", "c"))
		},
		"reversed": func(r *rand.Rand) string {
			return f(`%s.join(reversed(%s))`, pick(r, `""`, short(r)), pick(r, text(r), "list("+text(r)+")"))
		},
		"strip": func(r *rand.Rand) string {
			return f("%s.%sstrip(%s)", text(r), pick(r, "", "l", "r"), pick(r, "", short(r)))
		},
		"case": func(r *rand.Rand) string { return f("%s.%s()", ascii(r), pick(r, "lower", "upper")) },
		"replace": func(r *rand.Rand) string {
			return f("%s.replace(%s, %s%s)", text(r), pick(r, short(r), short(r), `""`), text(r), pick(r, "", ", 1", ", 0", ", -1"))
		},
		"split": func(r *rand.Rand) string {
			return f(`"|".join(%s.split(%s))`, text(r), pick(r, "", short(r), short(r)+", 1", `""`))
		},
		"splitlines":  func(r *rand.Rand) string { return f(`"|".join(%s.splitlines())`, text(r)) },
		"shlex.split": func(r *rand.Rand) string { return f(`"|".join(shlex.split(%q))`, drawn(r, `ab  '"\`, 8)) },
		"dedent":      func(r *rand.Rand) string { return f("textwrap.dedent(%q)", drawn(r, "a   \t\n\n", 16)) },
		"percent sign": func(r *rand.Rand) string {
			return f(`"%%s %%%% %%%sd %%c %%%sx %%-6s" %% (%s, %s, 65, 200, "ab")`, pick(r, "", "4", "04", "-4"), pick(r, "", "04"), text(r), number(r))
		},
		"percent keys": func(r *rand.Rand) string { return f(`"%%(b)s" %% {"a": %s, "b": %s}`, text(r), text(r)) },
		"format": func(r *rand.Rand) string {
			return f(`%q.format(%s, %s, k=%s)`, pick(r, "{}{{{}}}", "{1}{0}{1}", "{k}}}{}"), text(r), number(r), text(r))
		},
		"chr": func(r *rand.Rand) string {
			return f("chr(%d %s %s)", pick(r, 65, 200, 8364, 3), pick(r, "+", "-", "^", "&", "|", "*"), number(r))
		},
		"quotient": func(r *rand.Rand) string { return f("str(%s %s %d)", number(r), pick(r, "%", "//"), 1+r.IntN(4)) },
		"ord":      func(r *rand.Rand) string { return f("str(ord(%s) + len(%s))", short(r), pick(r, `"aé"`, `b"\xff1"`)) },
		"int": func(r *rand.Rand) string {
			return f("chr(int(%q%s))", pick(r, "65", " 101 ", "4a", "x"), pick(r, "", ", 16"))
		},
		"map": func(r *rand.Rand) string {
			return f(`"".join(map(%s, %s))`, pick(r, "chr", "lambda c: chr(c + 1)"), codes(r, pick(r, 128, 256, 9000)))
		},
		"bytes": func(r *rand.Rand) string { return shown(f("%s(%s)", pick(r, "bytes", "bytearray"), codes(r, 256))) },
		"each code": func(r *rand.Rand) string {
			return f(`"".join([chr(c %s) for c in %s])`, pick(r, "^ 7", "+ 200", "- 3", "* 2", "% 50"), codes(r, pick(r, 256, 9000)))
		},
		"each character": func(r *rand.Rand) string {
			return f(`"".join(chr(ord(c) %s) for c in "é" + %s)`, pick(r, "^ 7", "+ 1"), text(r))
		},
		"each byte": func(r *rand.Rand) string {
			return shown(f(`bytes(%s for c in b"a" + %s)`, pick(r, "c ^ 170", "(c + 200) % 256", "(c - 200) & 255", "~c & 255"), data(r)))
		},
		"each item": func(r *rand.Rand) string {
			return f(`"".join(chr(int(c)) for c in %q.split(", "))`, strings.Trim(codes(r, 300), "[]"))
		},
		"key": func(r *rand.Rand) string {
			return shown(f(`bytes(a ^ b for a, b in zip(b"abc" + %s, itertools.cycle(b"key")))`, data(r)))
		},
		"table": func(r *rand.Rand) string {
			return f(`"".join("abcdé"[i] for i in [%s])`, listed(r, 6, func() string { return strconv.Itoa(r.IntN(6)) }))
		},
		"encode": func(r *rand.Rand) string {
			return shown(f("%s.encode(%s)", text(r), pick(r, "", `"latin-1"`, `"ascii"`, `"UTF-8"`)))
		},
		"decode": func(r *rand.Rand) string {
			return f(`%s.decode(%s)`, pick(r, data(r), text(r)+".encode()"), pick(r, "", `"ascii"`, `"utf-8", "ignore"`, `errors="replace"`))
		},
		"str": func(r *rand.Rand) string { return f(`str(io.BytesIO(bytes(%s, "utf-8")).read(), "utf-8")`, text(r)) },
		"utf-16": func(r *rand.Rand) string {
			return f("%s.decode(%q)", data(r), pick(r, "utf-16", "utf-16-le", "utf_16_be"))
		},
		"escapes": func(r *rand.Rand) string {
			escapes := listed(r, 3, func() string { return pick(r, `\x41`, `\xe9`, `\101`, `\u20ac`, `\U00000073`, `\n`, `\q`) })
			return f(`codecs.decode(rb"%s", %q)`, escapes, pick(r, "unicode_escape", "raw_unicode_escape"))
		},
		"rot13":    func(r *rand.Rand) string { return f(`codecs.%s(%s, "rot13")`, pick(r, "encode", "decode"), text(r)) },
		"unquote":  func(r *rand.Rand) string { return f("urllib.parse.unquote%s(%s)", pick(r, "", "_plus"), percents(r)) },
		"to bytes": func(r *rand.Rand) string { return shown(f("urllib.parse.unquote_to_bytes(%s)", percents(r))) },
		"unescape": func(r *rand.Rand) string {
			return f("html.unescape(%q)", damaged(r, "&#65;&#x42;&amp;&lpar;&eacute;", "&;z ")+pick(r, "", " &#1;", " &#xFFFE;"))
		},
		"b64decode":    decoder("base64.b64decode(%s)", std, "-_= \n!A"),
		"validated":    decoder("base64.b64decode(%s, validate=True)", std, "-= \nA"),
		"altchars":     decoder(`base64.b64decode(%s, b"-_")`, base64.URLEncoding.EncodeToString, "+= "),
		"urlsafe":      decoder("base64.urlsafe_b64decode(%s)", base64.URLEncoding.EncodeToString, "+/=!"),
		"a2b_base64":   decoder("binascii.a2b_base64(%s)", std, "-=\n"),
		"base64 codec": decoder(`codecs.decode(%s, "base64")`, std, "-=\n"),
		"b32decode":    decoder("base64.b32decode(%s)", base32.StdEncoding.EncodeToString, "a=1 A"),
		"casefold":     decoder("base64.b32decode(%s.lower(), casefold=True)", base32.StdEncoding.EncodeToString, "1"),
		"b16decode":    decoder("base64.b16decode(%s)", upperHex, "aG 0"),
		"unhexlify":    decoder("binascii.unhexlify(%s)", hex.EncodeToString, "gA 0"),
		"hex codec":    decoder(`codecs.decode(%s, "hex")`, hex.EncodeToString, "g 0"),
		"fromhex":      decoder("bytes.fromhex(%s.decode())", hex.EncodeToString, "g \n\t0"),
		"a85decode":    decoder("base64.a85decode(%s)", a85, "z ~u\n"),
		"adobe":        decoder("base64.a85decode(%s, adobe=True)", func(data []byte) string { return "<~" + a85(data) + "~>" }, " "),
		"b85decode": func(r *rand.Rand) string {
			return shown(f("base64.b85decode(%q)", drawn(r, "0123456789ABCXYZabcxyz!#~ ", 12)))
		},
		"a2b_uu":     func(r *rand.Rand) string { return shown(f("binascii.a2b_uu(%q)", damaged(r, "&<WES=&5M\n", " `a!"))) },
		"zlib":       inflater("zlib.decompress(%s)", "zlib"),
		"zlib codec": inflater(`codecs.decode(%s, "zlib")`, "zlib"),
		"deflate":    inflater("zlib.decompress(%s, -zlib.MAX_WBITS)", "deflate"),
		"wbits":      inflater("zlib.decompress(%s, wbits=31)", "gzip"),
		"gzip":       inflater("gzip.decompress(%s)", "gzip"),
		"bz2": func(r *rand.Rand) string {
			return shown(f("bz2.decompress(bytes.fromhex(%q))", bzipped[:len(bzipped)-pick(r, 0, 12)]))
		},
	}
}
