package js

import (
	"iter"
	"regexp"
	"strings"

	"vyred/internal/engine"
	"vyred/internal/rules"
)

// lifecycle lists the scripts that a package manager runs unasked.
var lifecycle = engine.WordSet(`preinstall install postinstall preprepare prepare postprepare prepublish preuninstall uninstall
	postuninstall dependencies`)

// members yields the keys of the JSON object that starts with a token, each with the first token of its value.
func members(u *engine.Unit, open token) iter.Seq2[string, token] {
	return func(yield func(string, token) bool) {
		for key := u.Next(open.End); open.Text == "{" && key.IsString(); {
			value := u.Next(u.Next(key.End).End)
			if !yield(string(u.Value(u.Literal(key.Start))), value) {
				return
			}
			end := value.End
			if isOpener(value) {
				end = min(u.Close(value.Start)+1, len(u.Text))
			}
			for key = u.Next(end); !key.None() && !key.IsString() && key.Text != "}"; {
				key = u.Next(key.End)
			}
		}
	}
}

func checkManifest(u *engine.Unit) {
	target := func(t token) {
		if t.IsString() {
			noteTarget(u, string(u.Value(u.Literal(t.Start))))
		}
	}
	for key, value := range members(u, u.Next(0)) {
		switch key {
		case "main", "bin":
			target(value)
			for _, path := range members(u, value) {
				target(path)
			}
		case "scripts":
			checkScripts(u, value)
		}
	}
}

var callsScript = regexp.MustCompile(`\b(?:npm|pnpm|yarn|bun)\s+(?:(?:run|run-script|-s|--silent)\s+)*([\w:.-]+)`)

// checkScripts checks the lifecycle scripts, and those that they call.
func checkScripts(u *engine.Unit, object token) {
	scripts := map[string][]token{}
	var due []string
	for name, value := range members(u, object) {
		if value.IsString() {
			if scripts[name] = append(scripts[name], value); lifecycle[name] {
				due = append(due, name)
			}
		}
	}
	for i := 0; i < len(due); i++ {
		name := due[i]
		for _, literal := range scripts[name] {
			script := u.Literal(literal.Start)
			checkScript(u, name, script)
			for _, called := range callsScript.FindAllSubmatch(u.Value(script), -1) {
				due = append(due, "pre"+string(called[1]), string(called[1]), "post"+string(called[1]))
			}
		}
		delete(scripts, name)
	}
}

const (
	downloader = `\b(curl|wget|fetch|iwr|irm|invoke-webrequest|invoke-restmethod|bitsadmin|nc|ncat)(\.exe)?\s|\bdownload(string|file|data)\b|certutil.*-urlcache`
	decoder    = `\bbase(64|32)\s+(-\w*d|--d)|\bxxd\s+(-p\s+)?-\w*r|\bopenssl\s+(enc|base64)\b[^|;&]*\s-d\b|certutil.*-decode|frombase64string|\b(gunzip|zcat|rev)\b|\b(printf|echo\s+-e)\s+\S*\\(x[0-9a-f]{2}|[01][0-7]{2})`
	runner     = `(\S*/)?((ba|z|da|k|a)?sh|node(js)?|python[\d.]*|perl|ruby|php|pwsh|powershell|cmd|iex|invoke-expression|eval|source|bun|deno)(\.exe)?\b`
	obtained   = `(?:` + downloader + `|` + decoder + `)`
)

var (
	// What is obtained is piped to an interpreter, or substituted into its command line.
	runsStream = regexp.MustCompile(`(?is)` + obtained + `[^;]*[^|]\|\s*((sudo|env|xargs)\s+(-\S+\s+)*)*` + runner +
		`|(^|[\s;&|("'])(` + runner + `|\.)\s*(-\S+\s+)*(<\s*)?["']?(\$\(|<\(|\(|` + "`" + `)[^;]*` + obtained +
		`|(^|[;&|]\s*)(\$\(|` + "`" + `)[^;]*` + obtained +
		`|\b(powershell|pwsh)(\.exe)?\s.*-e(c|n\w*)?\s+\S|\b(mshta|regsvr32)\b.*https?:|/dev/tcp/`)
	obtains    = regexp.MustCompile(`(?i)` + obtained)
	downloads  = regexp.MustCompile(`(?i)` + downloader)
	savedAs    = regexp.MustCompile(`(?i)(?:\s-\w*o\s*|\s--output(?:-document)?[ =]|\s-outfile\s|>\s*|https?://\S*/)["']?([^\s"';&|-][^\s"';&|]*)`)
	nextStep   = regexp.MustCompile(`&&|\|\||[;&\n]`)
	startsFile = regexp.MustCompile(`(?i)^\s*(?:(?:sudo|nohup|start)\s+)*(?:(?:` + runner + `|\.|chmod\s+\S*[x7]\S*)\s+(?:-\S+\s+)*)?["']?(?P<file>[^\s"']+)`)

	inlineCode   = regexp.MustCompile(`(?s)\b(node(?:js)?|bun|deno|python[\d.]*|perl|ruby|php)(?:\.exe)?\s+(?:-\S+\s+)*?(?:-e|-p|-pe|--eval|--print|eval|-c|-r)[\s=]*("(?:[^"\\]|\\.)*"|'[^']*'|\S+)`)
	codeObtains  = regexp.MustCompile(`(?i)\b(atob|unescape|decodeURI\w*|fromCharCode|inflate\w*|gunzip\w*|b64decode|fromhex|base64\w*|hex|reverse|fetch|https?|urlopen|curl|wget)\b|\\x[4-7]`)
	codeRuns     = regexp.MustCompile(`\b(eval|Function|exec\w*|spawn\w*|fork|runIn\w+|_compile|system|popen|subprocess)\b|\b(require|import)\s*\(\s*(atob|Buffer|String)`)
	runsNodeFile = regexp.MustCompile(`\bnode\s+(?:-\S+\s+)*([\w./][\w./-]*)`)
	shellQuoting = strings.NewReplacer(`""`, "", `''`, "", "^", "", "${IFS}", " ", "$IFS", " ")
	shellEscapes = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\$`, `$`, "\\`", "`")
)

func checkScript(u *engine.Unit, name string, script *engine.Datum) {
	command := string(u.Value(script))
	plain := shellQuoting.Replace(command)
	dangerous := runsStream.MatchString(plain) || runsSavedFile(plain)
	for _, inline := range inlineCode.FindAllStringSubmatch(command, -1) {
		code := inline[2]
		if len(code) >= 2 && code[0] == '"' {
			code = shellEscapes.Replace(code[1 : len(code)-1])
		} else {
			code = strings.Trim(code, "'")
		}
		dangerous = dangerous || codeObtains.MatchString(code) && codeRuns.MatchString(code)
		if !strings.HasPrefix(inline[1], "p") && inline[1] != "ruby" {
			u.Run(engine.NewDatum([]byte(code), script.Trail), JavaScript, script.Trail.At)
		}
	}
	for _, file := range runsNodeFile.FindAllStringSubmatch(inlineCode.ReplaceAllString(command, ""), -1) {
		noteTarget(u, file[1])
	}
	if dangerous {
		verb := "decodes"
		if downloads.MatchString(plain) || strings.Contains(plain, "http") {
			verb = "downloads"
		}
		u.Report(engine.Hit{Rule: rules.RuleInstallScript, Severity: rules.Error, Span: script.Trail.At, Data: script,
			Message: "the " + name[:min(len(name), 64)] + " script " + verb + " code and runs it on installation"})
	}
}

// runsSavedFile reports whether one step saves what it downloads or decodes, and a later one runs that file.
func runsSavedFile(command string) bool {
	base := func(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }
	saved := map[string]bool{}
	for _, step := range nextStep.Split(command, -1) {
		if started := startsFile.FindStringSubmatch(step); started != nil && saved[base(started[startsFile.SubexpIndex("file")])] {
			return true
		}
		if obtains.MatchString(step) {
			for _, file := range savedAs.FindAllStringSubmatch(step, -1) {
				saved[base(file[1])] = true
			}
		}
	}
	return false
}
