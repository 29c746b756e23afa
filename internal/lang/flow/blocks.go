package flow

import "vyred/internal/engine"

// block is code that may not run, or may run again.
type block struct {
	parent *block
	// loop is the innermost one that the block lies in, or is.
	loop *block
	// start is an offset, and column the indentation of the block's keyword.
	start, column int
	end           ending
	ended         bool
}

// ending says what a block lasts until.
type ending uint8

const (
	// atBrace is the end of the braces or the body that the block lies in.
	atBrace ending = iota
	// atStatement is the end of the next statement: if (a) b();
	atStatement
	// atKeyword is a word such as PHP's endif.
	atKeyword
	// atDedent is the next line that is indented no more than the keyword.
	atDedent
)

func (r *Reader) loop() *block { return r.block.loop }

func (r *Reader) open(end ending, loops bool) {
	r.block = &block{parent: r.block, loop: r.block.loop, start: r.Tok.Start, column: r.column, end: end}
	if loops {
		r.block.loop = r.block
	}
}

func (r *Reader) close() { r.block.ended, r.block = true, r.block.parent }

func (r *Reader) closeAll(end ending) {
	for r.block.end == end {
		r.close()
	}
}

// closeTo ends the blocks that lie within one.
func (r *Reader) closeTo(outer *block) {
	for r.block != outer {
		r.close()
	}
}

// roleOf says whether a word starts a loop, or else a branch.
func roleOf(word string) (loops, branches bool) {
	switch word {
	case "for", "foreach", "while", "do", "loop":
		return true, false
	case "if", "else", "elif", "elseif", "try", "except", "catch", "switch":
		return false, true
	}
	return false, false
}

var endWords = engine.WordSet("endif endfor endforeach endwhile endswitch")

// branch opens and closes blocks for the token that starts a statement. It leaves those open that were before base.
func (r *Reader) branch(base *block) {
	if r.checker.Indented && r.Tok.NewLine {
		for r.column = r.Column(r.Tok.Start); r.block.end == atDedent && r.block.column >= r.column; {
			r.close()
		}
	}
	word := r.Tok.Text
	switch loops, branches := roleOf(word); {
	case r.Tok.IsName() && !r.Tok.isKeyword && word != "case":
	case r.checker.Indented:
		// if a: b = 1
		if (loops || branches || word == "case") && (r.block.end != atDedent || r.block.column != r.column) {
			r.open(atDedent, loops)
		} else if loops {
			r.block.loop = r.block
		}
	case word == ";" && r.checker.BareBodies:
		r.closeAll(atStatement)
	// if ($a): $b = 1; endif;
	case word == ":" && r.block.end == atStatement && r.checker.StringOperators:
		r.block.end = atKeyword
	case !r.Tok.IsName():
	case word == "case", word == "default":
		r.closeTo(base)
		r.open(atBrace, false)
	case endWords[word] && r.block.end == atKeyword:
		r.close()
	case loops, branches:
		if r.block.end == atKeyword && (word == "else" || word == "elseif") {
			r.close()
		}
		// else if (a), if (a) for (;;)
		if r.block.end != atStatement {
			r.open(atStatement, loops)
		} else if loops {
			r.block.loop = r.block
		}
	}
}
