package shell

import (
	"regexp"
	"strings"

	"vyred/ops"
)

var (
	looseToken = regexp.MustCompile(`^(?s:[ \t\r,]+|&&|\|\||\d?>&\d|\d?>>?|\$?\(|[;&|<){}\n]` +
		`|"(?:\\"|[^"])*"?|'[^']*'?|(?:\$\{\w+\}|\^.|[^\s,;&|<>(){}"'$])+|\$\{\w+\}|\$[\w:]*|.)`)
	looseVariable   = regexp.MustCompile(`\$\{\w+\}|\$(?:env:)?\w+|%\w+%`)
	looseAssignment = regexp.MustCompile(`^[ \t]*\$((?:env:)?\w+)[ \t]*=`)
	looseEscapes    = strings.NewReplacer("^", "", "`", "")
)

// loose reads what the parser does not: PowerShell, cmd.exe and half-written lines. It knows their common ground of
// words, quotes, brackets, pipes and separators.
type loose struct {
	*reader
	rest string
}

func (r *reader) looseLine(line, input string) string {
	return r.nested(func() string {
		l := loose{r, r.spend(line)}
		var output strings.Builder
		for l.rest != "" {
			output.WriteString(l.group(input))
			l.next()
		}
		return output.String()
	})
}

func (l *loose) next() string {
	if l.afford != nil && !l.afford() {
		l.rest = ""
	}
	token := looseToken.FindString(l.rest)
	l.rest = l.rest[len(token):]
	return token
}

// group reads pipelines up to a closing bracket.
func (l *loose) group(input string) string {
	var output strings.Builder
	for l.rest != "" && l.rest[0] != ')' {
		// $page = iwr https://example.com
		assignment := looseAssignment.FindStringSubmatch(l.rest)
		if assignment != nil {
			l.rest = l.rest[len(assignment[0]):]
		}
		value, piped := input, true
		for piped {
			value, piped = l.command(l.spend(value))
		}
		if assignment != nil {
			l.assign(assignment[1], strings.TrimSpace(value))
		} else {
			output.WriteString(value)
		}
	}
	return output.String()
}

// command reads one command and the separator after it.
func (l *loose) command(input string) (output string, piped bool) {
	var words []string
	var target string
	var first byte
	called, expression := false, false
	for l.rest != "" && l.rest[0] != ')' {
		before := l.rest
		token := l.next()
		// & $program
		if token == "&" && len(words) == 0 {
			called = true
			continue
		}
		if piped = token == "|"; isSeparator(token) {
			break
		}
		switch {
		case isBlank(token), strings.Contains(token, ">&") && isRedirect(token):
		case token[0] == '#':
			comment, _, _ := strings.Cut(before, "\n")
			l.rest = before[len(comment):]
		case isRedirect(token):
			l.rest = strings.TrimLeft(l.rest, " \t")
			if name := l.word(); token == "<" {
				input = l.content(name)
			} else if token[0] != '2' {
				target = name
			}
		default:
			// PowerShell prints (iwr https://example.com).Content, where sh would run it.
			if len(words) == 0 {
				first = token[0]
				expression = !called && token != "$(" && strings.Contains("(['$", token[:1])
			}
			l.rest = before
			words = append(words, l.word())
		}
	}
	if expression && !IsShell(words[0]) {
		output = strings.Join(words, " ")
	} else if output = l.start(call{words: words, input: input}); first == '"' && (output == unknown || output == "") {
		output = strings.Join(words, " ") // ("https://example.com", "file")
	}
	if target != "" {
		l.save(target, output)
		output = ""
	}
	return output, piped
}

func isBlank(token string) bool     { return strings.Trim(token, " \t\r,") == "" }
func isSeparator(token string) bool { return strings.Trim(token, ";&|{}\n") == "" }
func isRedirect(token string) bool {
	return strings.ContainsAny(token, "<>") && strings.Trim(token, "<>&0123456789") == ""
}

func (l *loose) word() string {
	var word strings.Builder
	for {
		before := l.rest
		switch token := l.next(); {
		case isBlank(token), isSeparator(token), isRedirect(token), token == ")":
			l.rest = before
			return word.String()
		case token == "(", token == "$(":
			value := l.brackets(l.spend(word.String()))
			word.Reset()
			word.WriteString(value)
		// echo it's done
		case token[0] == '\'' && word.Len() > 0 && !strings.HasSuffix(token[1:], "'"):
			l.rest = before[1:]
		case token[0] == '\'':
			word.WriteString(strings.TrimSuffix(token[1:], "'"))
		case token[0] == '"':
			word.WriteString(l.expand(strings.ReplaceAll(strings.TrimSuffix(token[1:], `"`), `\"`, `"`)))
		default:
			word.WriteString(l.expand(looseEscapes.Replace(token)))
		}
	}
}

func (l *loose) expand(text string) string {
	return looseVariable.ReplaceAllStringFunc(text, func(variable string) string {
		return l.variable(strings.Trim(variable, "${}%"))
	})
}

// brackets reads what follows an opening bracket, and returns its value together with the word so far.
func (l *loose) brackets(word string) string {
	method := strings.ToLower(word[strings.LastIndexAny(word, ".:")+1:])
	value := strings.TrimSpace(l.nested(func() string { return l.group("") }))
	l.rest = strings.TrimPrefix(l.rest, ")")
	switch method {
	case "downloadstring", "downloaddata":
		return l.mark(origin{downloaded: true})
	case "downloadfile":
		l.save(value[strings.LastIndexByte(value, ' ')+1:], l.mark(origin{downloaded: true}))
		return unknown
	case "frombase64string":
		return l.decode(value, ops.DecodeBase64JS)
	case "getstring":
		if strings.Contains(strings.ToLower(word), "unicode") {
			return l.decode(value, decodeUTF16)
		}
		return value
	// iex(…) and [scriptblock]::Create(…)
	case "iex", "invoke-expression", "create", "invokescript":
		if method != "create" || strings.Contains(strings.ToLower(word), "scriptblock") {
			return l.looseLine(value, "")
		}
	}
	return word + value
}
