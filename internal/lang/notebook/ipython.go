package notebook

import (
	"bytes"
	"path"
	"regexp"
	"strings"

	"vyred/internal/engine"
	"vyred/internal/lang/js"
	"vyred/internal/lang/python"
	"vyred/internal/lang/script"
	"vyred/internal/lang/web"
	"vyred/internal/lex"
	"vyred/internal/value"
)

var (
	// cellLanguages holds the cell magics whose body is not IPython. Nil is for what is not read. Any other that is named
	// after a language or an interpreter holds that.
	cellLanguages = map[string]*engine.Language{
		"!": script.Shell, "sx": script.Shell, "system": script.Shell, "shell": script.Shell, "js": js.JavaScript, "svg": web.XML,
		"markdown": nil, "latex": nil, "sql": nil, "perl": nil, "ruby": nil, "r": nil,
	}
	// commandMagics hand their line to a shell, and statementMagics run it as Python.
	commandMagics   = engine.WordSet("sx system sc pip conda mamba micromamba uv alias cat cp ls mkdir mv rm rmdir")
	statementMagics = engine.WordSet("time timeit prun debug memit lprun mprun")

	cellMagic = regexp.MustCompile(`^\s*%%(!|\w*)[ \t]*([^\r\n]*)`)
	// lineMagic matches up to the command of `!ls`, `files = !ls` or `%time f()`, which may follow a prompt.
	lineMagic = regexp.MustCompile(`^((?:>>> |\.\.\.:? |In \[\d+\]: )?[ \t]*(?:[\w.,()\[\]*'" \t]+=[ \t]*)?)(?:!!?|%(\w+)(?:[ \t]+-[a-zA-Z](?:[ \t]*\d+)?)*)`)
)

// checkIPython checks the cells as one program, and what the magics take out of it in its own language.
func (b *book) checkIPython() {
	program := bytes.Clone(b.code.Bytes)
	for _, cell := range b.cells {
		start, end := int(cell[0]), int(cell[1])
		body := b.takeCellMagics(start, end)
		blank(program[start:body])
		// A cell that leaves a string or a bracket open does not keep the next from running.
		if !b.takeLineMagics(program, body, end) {
			b.embed(python.Python, body, end)
			blank(program[body:end])
		}
	}
	if len(program) > 0 {
		b.Embed(python.Python, program, lex.Span{}, b.code.Place)
	}
}

// blank leaves only the line breaks of a text.
func blank(text []byte) {
	for i, c := range text {
		if c != '\n' && c != '\r' {
			text[i] = ' '
		}
	}
}

// takeCellMagics checks what is no IPython in a cell, and returns where the rest starts.
func (b *book) takeCellMagics(start, end int) int {
	for text := lex.View(b.code.Bytes); strings.HasPrefix(strings.TrimSpace(text[start:end]), "%%"); {
		found := cellMagic.FindStringSubmatchIndex(text[start:end])
		if found == nil {
			break
		}
		name, line := strings.ToLower(text[start+found[2]:start+found[3]]), start+found[4]
		start += found[1]
		b.checkExpansions(line, start)
		if language, isOther := b.bodyLanguage(name, text[line:start]); isOther {
			if name == "script" {
				b.embed(script.Shell, line, start)
			}
			b.embed(language, start, end)
			return end
		} else if statementMagics[name] {
			b.embed(python.Python, line, start)
		}
	}
	return start
}

// bodyLanguage returns the language of what follows a cell magic, and reports whether that is other than IPython.
func (b *book) bodyLanguage(magic, arguments string) (_ *engine.Language, isOther bool) {
	if language, listed := cellLanguages[magic]; listed {
		return language, true
	}
	if magic != "script" && magic != "writefile" && magic != "file" {
		language := b.called(magic)
		return language, language != nil
	}
	for word := range strings.FieldsSeq(arguments) {
		// %%script /usr/bin/env bash, %%writefile -a setup.sh
		if word = path.Base(strings.Trim(word, `"'`)); magic != "script" {
			word = path.Ext(word)
		}
		if b.Work += 16; b.Exhausted() {
			break
		}
		if language := b.called(word); language != nil && language != Jupyter {
			return language, true
		}
	}
	return nil, true
}

// checkExpansions checks the calls that IPython evaluates in the braces of a magic's line.
func (b *book) checkExpansions(start, end int) {
	open, depth, calls := 0, 0, false
	for pos := start; pos < end; pos++ {
		switch c := b.code.Bytes[pos]; {
		case c == '{':
			if depth++; depth == 1 {
				open, calls = pos+1, false
			}
		case c == '(':
			calls = true
		case c == '}' && depth > 0:
			if depth--; depth == 0 && calls {
				b.embed(python.Python, open, pos)
			}
		}
	}
}

// takeLineMagics checks those of a cell and takes them out of the program. It reports whether the cell is complete.
func (b *book) takeLineMagics(program []byte, pos, end int) (complete bool) {
	text := lex.View(b.code.Bytes[:end])
	for complete = true; pos < end && complete; pos++ {
		line := text[pos:]
		if length := strings.IndexAny(line, "\r\n"); length >= 0 {
			line = line[:length]
		}
		var found []int
		if strings.ContainsAny(line, "!%") {
			found = lineMagic.FindStringSubmatchIndex(line)
		}
		if found == nil {
			pos, complete = statementEnd(text, pos)
			continue
		}
		mark, rest := pos+found[3], pos+found[1]
		magic := line[max(0, found[4]):max(0, found[5])]
		if statementMagics[magic] {
			// The statement stays where it is, and the blanks before it must not change its indentation.
			blank(program[mark:rest])
			copy(program[mark:], value.Hole+";")
			pos, complete = statementEnd(text, rest)
			continue
		}
		stop := lineEnd(text, rest)
		if magic == "" || magic == "sx" || magic == "system" {
			b.embed(script.Shell, rest, stop)
		} else if commandMagics[magic] {
			b.embed(script.Shell, mark+len("%"), stop)
		}
		b.checkExpansions(rest, stop)
		blank(program[mark:stop])
		copy(program[mark:], value.Hole)
		pos = stop
	}
	return complete
}

// lineEnd returns the end of a line that backslashes may continue.
func lineEnd(text string, pos int) int {
	for ; pos < len(text) && text[pos] != '\n' && text[pos] != '\r'; pos++ {
		if strings.HasPrefix(text[pos:], "\\\r\n") {
			pos += len("\r\n")
		} else if strings.HasPrefix(text[pos:], "\\\n") {
			pos++
		}
	}
	return pos
}

// statementEnd returns the end of a logical line of Python, and reports whether its strings and brackets are closed.
func statementEnd(text string, pos int) (end int, complete bool) {
	depth := 0
	for ; pos < len(text); pos++ {
		switch c := text[pos]; c {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		case '\\':
			if pos++; strings.HasPrefix(text[pos:], "\r\n") {
				pos++
			}
		case '#':
			for pos+1 < len(text) && text[pos+1] != '\n' && text[pos+1] != '\r' {
				pos++
			}
		case '\n', '\r':
			if depth <= 0 {
				return pos, true
			}
		case '"', '\'':
			quote := text[pos : pos+1]
			if triple := text[pos:min(pos+len(`"""`), len(text))]; triple == `"""` || triple == "'''" {
				quote = triple
			}
			for pos += len(quote); pos < len(text) && !strings.HasPrefix(text[pos:], quote); pos++ {
				if text[pos] == '\\' {
					pos++
				}
			}
			if pos >= len(text) {
				return len(text), false
			}
			pos += len(quote) - 1
		}
	}
	return len(text), depth <= 0
}
