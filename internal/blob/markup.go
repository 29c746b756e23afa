package blob

import "bytes"

const blanks = " \t\r\n\f"

// IsMarkup reports whether text starts with a tag, perhaps after the label of a data URI, or has one anywhere that holds code.
func IsMarkup(text []byte) bool {
	first := bytes.IndexByte(text, '<')
	if first < 0 {
		return false
	}
	if before := bytes.TrimSpace(text[:first]); len(before) == 0 || bytes.HasPrefix(before, []byte("data:")) && bytes.IndexByte(before, ',') == len(before)-1 {
		return true
	}
	inTag := false
	for i := first; i < len(text); i++ {
		switch text[i] {
		case '<':
			if hasFoldedPrefix(text[i+1:], "script") {
				return true
			}
			inTag = i+1 < len(text) && IsLetter(text[i+1])
		case '>':
			inTag = false
		case '=':
			if inTag && isCodeAttribute(text[:i], text[i+1:]) {
				return true
			}
		}
	}
	return false
}

// isCodeAttribute reports whether what stands on the two sides of an equals sign is a handler, a page or a script's address.
func isCodeAttribute(before, after []byte) bool {
	before = bytes.TrimRight(before, blanks)
	start := len(before)
	for IsLetter(before[start-1]) {
		start--
	}
	if bytes.IndexByte([]byte(blanks+`/"'`), before[start-1]) < 0 {
		return false
	}
	name := before[start:]
	return len(name) >= len("oncut") && hasFoldedPrefix(name, "on") || bytes.EqualFold(name, []byte("srcdoc")) ||
		hasFoldedPrefix(bytes.TrimLeft(after, blanks+`"'`), "javascript:")
}

func hasFoldedPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && bytes.EqualFold(text[:len(prefix)], []byte(prefix))
}
