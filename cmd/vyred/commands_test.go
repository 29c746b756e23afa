package main

import (
	"encoding/base64"
	"fmt"
	"io"
	"strings"
	"testing"

	"vyred/ops"
	"vyred/scan"
)

func TestUsageErrors(t *testing.T) {
	p := newProject(t, files{"a.js": "a", "notes.txt": "a", "src/b.js": "b", "broken.json": "{"})
	for args, want := range map[string]string{
		"sacn":                            "did you mean 'vyred scan'",
		"a.js":                            "did you mean 'vyred scan a.js'",
		"--colour":                        "unknown flag: --colour",
		"version now":                     `unexpected argument "now"`,
		"index drop":                      `unknown command "drop"`,
		"completion csh":                  `unknown command "csh"`,
		"scan absent":                     "absent: ",
		"scan --format xml":               "choose text, json, jsonl or sarif",
		"scan --backend tpu":              "choose auto, gpu or cpu",
		"scan --fail-on":                  "needs an argument",
		"scan --baseline=":                "--baseline needs a file name",
		"scan --baseline absent":          "--baseline absent: ",
		"scan --baseline broken.json":     "broken.json: line 1 is not JSON",
		"scan --write-baseline no/b.json": "--write-baseline no: ",
		"scan --write-baseline src":       "src: is not a file",
		"watch absent":                    "absent: ",
		"watch -":                         "cannot be watched",
		"op":                              "name an op",
		"op decode.rot13":                 `unknown op "decode.rot13"`,
		"tokens":                          "name at least one file",
		"tokens absent.js":                "absent.js: ",
		"tokens src":                      "src: is a folder",
		"tokens notes.txt":                "choose a tokenizer with --op",
		"tokens --op decode.hex a.js":     "decode.hex",
		"decode":                          "the input is empty",
		"decode one two":                  `unexpected argument "two"`,
		"rules evil":                      `unknown rule "evil"`,
		"conform --op decode.rot13":       `unknown op "decode.rot13"`,
		"lsp --backend tpu":               "choose auto, gpu or cpu",
	} {
		if got := p.try(strings.Fields(args)...); got.status != 2 || got.stdout != "" || !strings.Contains(got.stderr, want) {
			t.Errorf("vyred %s: got %+v, want status 2 and %q", args, got, want)
		}
	}
}

func TestListings(t *testing.T) {
	p := newProject(t, nil)
	contains(t, p.run(0).stdout, "scan", "watch", "lsp", "decode", "tokens", "conform", "doctor", "completion")
	contains(t, p.run(0, "version").stdout, "vyred "+version())
	contains(t, p.run(0, "--version").stdout, "vyred "+version())
	rules, opList := p.run(0, "rules").stdout, p.run(0, "op", "--list").stdout
	for _, rule := range scan.Rules {
		contains(t, rules, rule.ID, rule.Summary)
	}
	for _, op := range ops.All() {
		contains(t, opList, string(op.ID))
	}
	type listing struct {
		Rules []struct{ ID, Severity string }
	}
	if got := parse[listing](t, p.run(0, "rules", "eval", "--format", "json").stdout); fmt.Sprint(got) != "{[{eval warning}]}" {
		t.Errorf("got %v", got)
	}
}

func TestCompletion(t *testing.T) {
	p := newProject(t, nil)
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		contains(t, p.run(0, "completion", shell).stdout, "__complete")
	}
	contains(t, p.run(0, "__complete", "scan", "--format", "").stdout, "sarif\n")
	contains(t, p.run(0, "__complete", "op", "").stdout, "decode.base64\t")
	contains(t, p.run(0, "__complete", "tokens", "--op", "").stdout, "string.tokenize_js\t")
}

func TestOp(t *testing.T) {
	p := newProject(t, nil)
	if got := p.withInput("Zm9v!").run(1, "op", "decode.base64_strict"); got.stdout != "" {
		t.Errorf("an invalid input gave %q", got.stdout)
	}
	// The output is written in pieces: this one has several, and an odd end.
	const pairs = 100_000
	want := strings.Repeat("\x01\x00\x00\x00\x06\x00\x00\x00", pairs) + "\x02\x00\x00\x00"
	if got := p.withInput(strings.Repeat("a ", pairs)+"1").run(0, "op", "string.tokenize_js").stdout; got != want {
		t.Errorf("the classes of a long text are wrong (%d bytes, want %d)", len(got), len(want))
	}
}

func TestTokens(t *testing.T) {
	onBothBackends(t, func(t *testing.T, backend string) {
		p := newProject(t, files{"a.js": "a=/x/ // c\n", "B.TS": "a!/2", "empty.js": "", "tool": "#!/bin/node\n"})
		got := p.run(2, "tokens", "--backend", backend, "--format", "json", "./a.js", "absent.js", "B.TS", "empty.js", "tool").stdout
		want := `{"path":"./a.js","op":"string.tokenize_js","runs":[[1,1],[5,1],[4,3],[6,1],[3,4],[6,1]]}
{"path":"B.TS","op":"string.tokenize_ts","runs":[[1,1],[5,2],[2,1]]}
{"path":"empty.js","op":"string.tokenize_js","runs":[]}
{"path":"tool","op":"string.tokenize_js","runs":[[3,11],[6,1]]}
`
		if got != want {
			t.Errorf("got:\n%swant:\n%s", got, want)
		}
	})
	p := newProject(t, nil).withInput("@a")
	contains(t, p.run(0, "tokens", "--op", "string.tokenize", "--format", "json", "-").stdout, `"runs":[[7,1],[1,1]]`)
	if got := p.run(0, "tokens", "-").stdout; got != "@a\n" {
		t.Errorf("a pipe got %q", got)
	}
}

func TestDecode(t *testing.T) {
	const blob = "NjU3NjYxNmMyODY5NmU3MDc1NzQyOTNi" // eval(input); in hex, in base64
	onBothBackends(t, func(t *testing.T, backend string) {
		got := newProject(t, nil).run(0, "decode", "--backend", backend, blob).stdout
		contains(t, got, "Layer 1: decode.base64", "6576616c28696e707574293b", "Layer 2: decode.hex", "eval(input);")
	})
	p := newProject(t, nil)
	if got := p.withInput("\ufeff"+blob+"\r\n").run(0, "decode", "--format", "raw").stdout; got != "eval(input);" {
		t.Errorf("got %q", got)
	}
	contains(t, p.run(0, "decode", "--format", "json", blob).stdout, `"text": "eval(input);"`)
	contains(t, p.run(1, "decode", "just some words").stderr, "no encoding recognized")
}

func TestDecodeShowsEveryPayload(t *testing.T) {
	evalOf := func(code string) string {
		return `eval(atob("` + base64.StdEncoding.EncodeToString([]byte(code)) + `"));`
	}
	outer := "// one\n// two\nsend(document.cookie);\n" + evalOf("alert('the inner one, which is long')")
	p := newProject(t, nil).withInput(evalOf("alert(1)") + "\n" + evalOf(outer))
	contains(t, p.run(0, "decode").stdout,
		"Payload 1 of 2 (line 1)", "│ alert(1)", "Payload 2 of 2 (line 2)", "│ send(document.cookie);", "from line 4 of layer 1", "│ alert('the inner")
	contains(t, p.run(0, "decode", "--format", "json").stdout, `"text": "alert(1)"`, "send(document.cookie)", `"depth": 1`)
	raw := p.run(0, "decode", "--format", "raw")
	if raw.stdout != "alert(1)\nalert('the inner one, which is long')" {
		t.Errorf("got %q", raw.stdout)
	}
	contains(t, raw.stderr, "not written: 1 other layer")
}

func TestWithoutTheLibrary(t *testing.T) {
	p := newProject(t, files{"a.js": hiddenWrite})
	p = p.withEnv("VYRED_WGPU_LIB=" + p.path("absent.so"))
	for _, args := range []string{"scan", "op decode.hex", "tokens a.js", "decode 6162", "conform", "watch", "lsp"} {
		contains(t, p.run(2, strings.Fields(args+" --backend gpu")...).stderr, "absent.so")
	}
	p.scan(1).expect(t, "a.js:1 document-write error")
	contains(t, p.run(0, "doctor").stdout, "absent.so", "VYRED_WGPU_LIB", "Index")
	p.run(1, "doctor", "--backend", "gpu")
}

func TestDoctorNamesTheAdapter(t *testing.T) {
	needGPU(t)
	p := newProject(t, files{"a.js": "a"})
	contains(t, p.run(0, "doctor", "--backend", "gpu").stdout, p.scan(0, "--backend", "gpu").Stats.Adapter, "wgpu_native")
}

func TestConform(t *testing.T) {
	got := newProject(t, nil).run(0, "conform", "--backend", "cpu", "--op", "decode.hex").stdout
	contains(t, got, "decode.hex", " passed, 0 failed")
	if strings.Contains(got, "decode.url") {
		t.Errorf("--op did not narrow the run:\n%s", got)
	}
}

func TestLSPExitStatus(t *testing.T) {
	frame := func(body string) string {
		body = `{"jsonrpc":"2.0",` + body + "}"
		return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	for status, farewell := range []string{frame(`"id":2,"method":"shutdown"`), ""} {
		session := newProject(t, nil).start("lsp", "--stdio")
		say := func(message string) {
			_, err := io.WriteString(session.stdin, message)
			check(t, err)
		}
		say(frame(`"id":1,"method":"initialize","params":{"processId":null,"rootUri":null,"capabilities":{}}`))
		session.await(`"version":"` + version() + `"`)
		if say(farewell); farewell != "" {
			session.await(`"id":2`)
		}
		say(frame(`"method":"exit"`))
		session.ends(status)
	}
}
