package cpuref

import "vyred/ops"

func tokenizeGo(text []byte) []ops.Class {
	p := newPen(text)
	for p.more() {
		switch {
		case p.takeOne(ops.Whitespace, " \t\r\n"):
		case p.nameStarts(0):
			p.name()
		case p.numberStarts():
			p.greedyNumeral()
		case p.sees("//"):
			p.until(ops.Comment, "\n", "\r\n")
		case p.take(ops.Comment, "/*"):
			p.through(ops.Comment, "*/")
		case p.take(ops.String, `"`):
			p.escaped(`"`, "\n", "\r\n")
		case p.take(ops.String, "'"):
			p.escaped("'", "\n", "\r\n")
		case p.take(ops.String, "`"):
			p.through(ops.String, "`")
		default:
			p.punctuation("+-*/%&|^~!<>=:;,.(){}[]")
		}
	}
	return p.classes
}
