package web

import (
	"regexp"
	"strings"
)

var (
	// containers matches the marks of the quotes and list items that a line starts with.
	containers  = regexp.MustCompile(`^(?:[ \t>]|(?:[-+*]|\d{1,9}[.)])[ \t])*`)
	startsESM   = regexp.MustCompile(`^(?:import|export)[ {*]`)
	frontMatter = regexp.MustCompile(`(?s)^---[ \t]*\r?\n(?:.*?\n)?---[ \t]*(?:\r?\n|$)`)
)

// markdown is the state of a reader of MDX.
type markdown struct {
	*reader
	// inParagraph says that the line before is text, and listed that a list is open.
	inParagraph, listed bool
	// unwrapped is the fence of an open block of a kind that Docusaurus reads as MDX.
	unwrapped string
	// paragraphEnd is that of the last paragraph with a backtick, and lastRun has the start of its last run of each length.
	paragraphEnd int
	lastRun      map[int]int
}

// mdx reads Markdown for its imports and exports, its elements and its expressions. Code that is only shown is prose.
func (r *reader) mdx() {
	m := markdown{reader: r, lastRun: map[int]int{}}
	r.pos += len(frontMatter.FindString(r.text[r.pos:]))
	for r.pos < len(r.text) {
		m.line()
		r.pos = r.nextLine(r.pos)
	}
}

// nextLine returns the start of the line after the one that holds an offset.
func (r *reader) nextLine(from int) int {
	end := r.next(from, lineBreaks)
	if strings.HasPrefix(r.text[end:], "\r\n") {
		end++
	}
	return min(end+1, len(r.text))
}

func (m *markdown) line() {
	line := m.text[m.pos:m.lineEnd()]
	if !m.inParagraph && startsESM.MatchString(line) {
		m.module()
		return
	}
	marks := containers.FindString(line)
	content := line[len(marks):]
	if strings.Trim(marks, " \t>") != "" {
		m.listed = true
	} else if marks == "" && content != "" {
		m.listed = false
	}
	if run := fenceOf(content); run != "" {
		switch m.inParagraph = false; {
		case m.unwrapped != "" && closesFence(content, m.unwrapped):
			m.unwrapped = ""
		case strings.HasPrefix(content[len(run):], "mdx-code-block"):
			m.unwrapped = run
		default:
			m.fenced(marks, run)
		}
		return
	}
	for m.skipTo("<{`\\\r\n") && !m.follows("\r") && !m.follows("\n") {
		switch m.text[m.pos] {
		case '\\':
			if m.pos++; !m.endsLine(m.pos) {
				m.pos++
			}
		case '`':
			m.codeSpan()
		default:
			m.markup()
		}
	}
	content = strings.TrimRight(content, " \t")
	m.inParagraph = content != "" && content[0] != '#' && strings.IndexByte(">}-=*_", content[len(content)-1]) < 0
}

// fenceOf returns the backticks or tildes with which a line opens a block of code, if it does.
func fenceOf(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	info := strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(info, "`") {
		return ""
	}
	return line[:len(line)-len(info)]
}

// fenced moves to the last line of a block of code. That also ends with the quote or the list item that it is in.
func (m *markdown) fenced(marks, run string) {
	quotes := strings.Count(marks, ">")
	for next := m.nextLine(m.pos); next < len(m.text); next = m.nextLine(next) {
		line := m.text[next:m.next(next, lineBreaks)]
		content := strings.TrimLeft(line, " \t")
		for range quotes {
			rest, quoted := strings.CutPrefix(content, ">")
			if content = strings.TrimLeft(rest, " \t"); !quoted {
				return
			}
		}
		if m.listed && marks != "" && line != "" && content == line {
			return
		}
		if m.pos = next; closesFence(content, run) {
			return
		}
	}
}

func closesFence(content, run string) bool {
	return strings.HasPrefix(content, run) && strings.Trim(strings.TrimLeft(content, run[:1]), " \t") == ""
}

// codeSpan moves past a run of backticks, and past the code that it opens if the paragraph has another as long.
func (m *markdown) codeSpan() {
	runAt := func(start int) int { return len(m.text) - start - len(strings.TrimLeft(m.text[start:], "`")) }
	if m.pos >= m.paragraphEnd {
		m.paragraphEnd, m.lastRun = m.endOfParagraph(), map[int]int{}
		for pos := m.pos; pos < m.paragraphEnd; pos++ {
			if m.text[pos] == '`' {
				m.lastRun[runAt(pos)] = pos
				pos += runAt(pos)
			}
		}
	}
	length := runAt(m.pos)
	if m.pos += length; m.lastRun[length] < m.pos {
		return
	}
	for found := 0; found != length && m.skipTo("`"); m.pos += found {
		found = runAt(m.pos)
	}
}

// endOfParagraph returns the start of the next line that may be no part of this paragraph.
func (m *markdown) endOfParagraph() int {
	next := m.nextLine(m.pos)
	for next < len(m.text) {
		line := strings.TrimLeft(m.text[next:m.next(next, lineBreaks)], " \t")
		if line == "" || strings.IndexByte("#<{|>", line[0]) >= 0 || fenceOf(line) != "" || containers.FindString(line) != "" {
			break
		}
		next = m.nextLine(next)
	}
	return next
}

// module reads imports and exports, up to a blank line at which they are complete.
func (m *markdown) module() {
	p, depth, last := part{kind: script, start: m.pos, language: "tsx"}, 0, byte(0)
	for m.pos < len(m.text) {
		c := m.text[m.pos]
		if c == '\r' || c == '\n' {
			next := m.nextLine(m.pos)
			if depth <= 0 && strings.IndexByte("=>,.+-&|?:", last) < 0 && m.endsLine(next) {
				break
			}
			m.pos = next
			continue
		}
		length := commentOrOpaqueLen(m.text[m.pos:])
		switch c {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
		// Of the two that end in >, an arrow goes on and a tag does not.
		if c == '>' && last != '=' {
			last = ';'
		} else if c > ' ' && (c != '/' || length == 1) {
			last = c
		}
		m.pos += length
	}
	p.end = m.pos
	m.yield(p)
}
