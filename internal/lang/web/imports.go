package web

import (
	"regexp"

	"vyred/ops"
)

var importDeclaration = regexp.MustCompile(`\bimport\b[\w$\s,{}*]+\bfrom\s*["']([^"'\s]+)["']`)

// sanitizerImports returns the declarations with which a component's scripts import sanitizers. Its template sees
// those names too.
func (p *page) sanitizerImports() []byte {
	if p.imports != nil {
		return p.imports
	}
	p.imports = []byte{}
	newReader(p.Text, p.dialect, func(at part) {
		for pos := at.start; at.kind == script && at.pieces == nil; {
			found := importDeclaration.FindStringSubmatchIndex(p.Text[pos:at.end])
			if found == nil {
				return
			}
			if module := p.Text[pos+found[2] : pos+found[3]]; p.sanitizers[module] && p.Map.At(pos+found[0]) == ops.Identifier {
				p.imports = append(append(p.imports, p.Text[pos+found[0]:pos+found[1]]...), ';')
			}
			pos += found[1]
		}
	}).read()
	return p.imports
}
