package scan_test

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestFoldsAgreeWithPHP(t *testing.T) {
	realEngine{
		tool: "php", file: "folds.php", folds: phpFolds(),
		sink: func(expression string) string { return `<?php eval(base64_decode("QQ==") . (` + expression + "));" },
		program: func(expressions []string) string {
			return "<?php error_reporting(0);\nforeach ([\nfn() => " + strings.Join(expressions, ",\nfn() => ") + "] as $f) {\n" +
				`try { $v = $f(); } catch (Error $e) { $v = false; } echo $v === false ? "!" : bin2hex($v), "\n"; }`
		},
	}.compare(t)
}

func phpFolds() map[string]func(*rand.Rand) string {
	type generator = func(*rand.Rand) string
	f := fmt.Sprintf
	quoted := func(text string) string { return escapedBytes([]byte(text)) }
	text := func(r *rand.Rand) string { return quoted(drawn(r, "abnzAB ,_\\0\t\né", 10)) }
	short := func(r *rand.Rand) string { return quoted(pick(r, "a", "b", " ", ",", "ab")) }
	data := func(r *rand.Rand) string { return escapedBytes(noise(r)) }
	number := func(r *rand.Rand) string { return strconv.Itoa(r.IntN(16) - 6) }
	codes := func(r *rand.Rand) string {
		return listed(r, 8, func() string { return strconv.Itoa(40 + r.IntN(pick(r, 80, 215, 400))) })
	}
	decoder := func(call string, encode func([]byte) string, junk string) generator {
		return func(r *rand.Rand) string { return f(call, quoted(damaged(r, encode(noise(r)), junk))) }
	}
	inflater := func(call, format string) generator {
		return func(r *rand.Rand) string { return f(call, escapedBytes(deflated(r, format, append(noise(r), 'a')))) }
	}
	return map[string]generator{
		"literal": func(r *rand.Rand) string {
			escapes := listed(r, 5, func() string {
				return pick(r, `\x41`, `\xe9`, `\x4`, `\101`, `\377`, `\u{20ac}`, `\u0041`, `\q`, `\e`, `\$`, `\\`)
			})
			return `"` + escapes + `" . '\n\\\''`
		},
		"sum":   func(r *rand.Rand) string { return f("%s . %s . 1 + %d", text(r), data(r), r.IntN(9)) },
		"xor":   func(r *rand.Rand) string { return f("%s ^ %s", data(r), data(r)) },
		"not":   func(r *rand.Rand) string { return "~" + data(r) },
		"index": func(r *rand.Rand) string { return f(`"abcdefghé"[%s]`, number(r)) },
		"item":  func(r *rand.Rand) string { return f("array(%s, %s)[%d]", text(r), text(r), r.IntN(2)) },
		"entry": func(r *rand.Rand) string { return f(`["a" => %s, 3 => %s][%s]`, text(r), text(r), pick(r, `"a"`, "3")) },
		"substr": func(r *rand.Rand) string {
			return f("substr(%s, %s%s)", text(r), number(r), pick(r, "", ", "+number(r), ", null"))
		},
		"strrev": func(r *rand.Rand) string { return f("strrev(%s)", text(r)) },
		"trim": func(r *rand.Rand) string {
			return f("%strim(%s%s)", pick(r, "", "l", "r"), text(r), pick(r, "", ", "+short(r)))
		},
		"case":    func(r *rand.Rand) string { return f("strto%s(%s)", pick(r, "lower", "upper"), text(r)) },
		"repeat":  func(r *rand.Rand) string { return f("str_repeat(%s, %d)", text(r), r.IntN(4)) },
		"slashes": func(r *rand.Rand) string { return f("stripslashes(%s)", text(r)) },
		"strval":  func(r *rand.Rand) string { return f("strval(%s)", pick(r, text(r), number(r))) },
		"strtr":   func(r *rand.Rand) string { return f(`strtr(%s, "abna", %s)`, text(r), short(r)) },
		"replace": func(r *rand.Rand) string { return f("str_replace(%s, %s, %s)", short(r), text(r), text(r)) },
		"replace all": func(r *rand.Rand) string {
			return f("str_replace([%s, %s], %s, %s)", short(r), short(r), pick(r, short(r), "["+short(r)+"]"), text(r))
		},
		"explode": func(r *rand.Rand) string {
			return f(`implode("|", explode(%s, %s%s))`, pick(r, short(r), short(r), `""`), text(r), pick(r, "", ", 2", ", 0"))
		},
		"array_reverse": func(r *rand.Rand) string {
			return f("join(%s, array_reverse(%s))", pick(r, `""`, short(r)), pick(r, "str_split("+text(r)+")", "["+text(r)+", "+text(r)+"]"))
		},
		"sprintf": func(r *rand.Rand) string {
			return f(`sprintf('%%s %%%% %%%sd %%c %%%sx %%1$s', %s, %s, %d, 200)`, pick(r, "", "4", "04", "-4"), pick(r, "", "04"), text(r), number(r), 60+r.IntN(300))
		},
		"chr": func(r *rand.Rand) string {
			return f("chr(%s %s %s)", pick(r, "65", "300", "0x41", "0101", `"66"`), pick(r, "+", "-", "^", "&", "|", "*"), number(r))
		},
		"ord": func(r *rand.Rand) string { return f("ord(%s) %% 7", pick(r, short(r), `"é"`)) },
		"intval": func(r *rand.Rand) string {
			return f(`chr(intval("%d") + (int) "1" + hexdec("%x"))`, r.IntN(99), r.IntN(99))
		},
		"array_map": func(r *rand.Rand) string {
			return f("implode(array_map(%s, [%s]))", pick(r, `"chr"`, "fn($c) => chr($c ^ 7)"), codes(r))
		},
		"each item": func(r *rand.Rand) string { return f(`implode(array_map("chr", explode(", ", "%s")))`, codes(r)) },
		"callback": func(r *rand.Rand) string {
			return f(`call_user_func("strrev", call_user_func_array("trim", [%s]))`, text(r))
		},
		"pack codes": func(r *rand.Rand) string { return f(`pack("C*", %s)`, codes(r)) },
		"str_rot13":  func(r *rand.Rand) string { return f("str_rot13(%s)", text(r)) },
		"urldecode": func(r *rand.Rand) string {
			return f("%surldecode(%q)", pick(r, "", "raw"), damaged(r, "a+%41%c3%A9%20", "%z+"))
		},
		"entities": func(r *rand.Rand) string {
			return f("html_entity_decode(%q)", listed(r, 4, func() string {
				return pick(r, "&#65;", "&#x42;", "&#65", "&amp;", "&lt", "&#1;", "&#150;", "&#39;", "&#233;", "&")
			}))
		},
		"uudecode": func(r *rand.Rand) string {
			return f("convert_uudecode(%s)", quoted(pick(r, "&<WES=&5M\n`\n", "%<WES=&5M", "&<WES", "")))
		},
		"base64":     decoder("base64_decode(%s)", base64.StdEncoding.EncodeToString, "-_= \n!A"),
		"strict":     decoder("base64_decode(%s, true)", base64.StdEncoding.EncodeToString, "-= \nA"),
		"hex2bin":    decoder("hex2bin(%s)", hex.EncodeToString, "gA 0"),
		"pack hex":   decoder(`pack("H*", %s)`, hex.EncodeToString, "gA 0"),
		"gzinflate":  inflater("gzinflate(%s)", "deflate"),
		"uncompress": inflater("gzuncompress(%s)", "zlib"),
		"gzdecode":   inflater("gzdecode(%s)", "gzip"),
	}
}
