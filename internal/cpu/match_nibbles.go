package cpu

import (
	"math"
	"math/bits"
	"slices"

	"vyred/ops"
)

// nibbleFilters is what the vector code looks up for every byte.
type nibbleFilters struct {
	prefixes, words nibbleFilter
	// encodable has a top bit for each class that an encoded run may have.
	encodable [16]byte
}

func newNibbleFilters(prefixes, words []matchLiteral, encodable ops.ClassSet) nibbleFilters {
	f := nibbleFilters{prefixes: newNibbleFilter(prefixes), words: newNibbleFilter(words)}
	for class := range f.encodable {
		f.encodable[class] = byte(encodable>>class&1) << 7
	}
	return f
}

// nibbleFilter tests three bytes by their low and high nibbles, and the first by its class, which a byte shuffle can look up. Each
// bit stands for a group of literals; an offset passes if some bit survives all seven lookups.
type nibbleFilter struct {
	bytes   [3][2][16]byte
	classes [16]byte
}

// nibbleGroup holds, for each of three bytes, the sets of low and of high nibbles that pass, and the classes that do.
type nibbleGroup struct {
	bytes   [3][2]uint16
	classes ops.ClassSet
}

// newNibbleFilter shares the eight bits among the literals. A group also passes every mix of its members'
// nibbles, so whenever there are nine, the two are merged whose mixes should be the rarest in code.
func newNibbleFilter(literals []matchLiteral) (f nibbleFilter) {
	var groups []nibbleGroup
	for i := range literals {
		if groups = append(groups, groupOf(&literals[i])); len(groups) <= 8 {
			continue
		}
		into, from, least := 0, 0, math.Inf(1)
		for a := range groups {
			for b := range a {
				if added := groups[a].with(groups[b]).share() - groups[a].share() - groups[b].share(); added < least {
					into, from, least = b, a, added
				}
			}
		}
		groups[into] = groups[into].with(groups[from])
		groups = slices.Delete(groups, from, from+1)
	}
	for bit, g := range groups {
		for nibble := range 16 {
			f.classes[nibble] |= byte(g.classes>>nibble&1) << bit
			for i := range f.bytes {
				f.bytes[i][0][nibble] |= byte(g.bytes[i][0]>>nibble&1) << bit
				f.bytes[i][1][nibble] |= byte(g.bytes[i][1]>>nibble&1) << bit
			}
		}
	}
	return f
}

func groupOf(l *matchLiteral) nibbleGroup {
	g := nibbleGroup{classes: l.Classes}
	for i := range g.bytes {
		g.bytes[i] = [2]uint16{0xFFFF, 0xFFFF}
		if i < len(l.Text) {
			c := l.Text[i]
			g.bytes[i] = [2]uint16{1 << (c & 15), 1<<(c>>4) | 1<<((c^l.caseBit(i))>>4)}
		}
	}
	return g
}

func (g nibbleGroup) with(other nibbleGroup) nibbleGroup {
	for i := range g.bytes {
		g.bytes[i][0] |= other.bytes[i][0]
		g.bytes[i][1] |= other.bytes[i][1]
	}
	g.classes |= other.classes
	return g
}

// byteShares is roughly how often a byte occurs in source code, by its high nibble. A space is apart.
var byteShares = [16]float64{0.002, 1e-6, 0.008, 0.004, 0.003, 0.003, 0.02, 0.012, 1e-5, 1e-5, 1e-5, 1e-5, 1e-5, 1e-5, 1e-4, 1e-5}

const spaceShare = 0.15

// share estimates how many offsets of source code pass.
func (g nibbleGroup) share() float64 {
	// Letters lie mostly in names and comments, and signs in operators.
	product := 0.1
	for _, class := range [...]ops.Class{ops.Identifier, ops.Comment, ops.Operator} {
		product += 0.3 * float64(g.classes>>class&1)
	}
	for _, sets := range g.bytes {
		var sum float64
		for high := sets[1]; high != 0; high &= high - 1 {
			sum += byteShares[bits.TrailingZeros16(high)]
		}
		product *= sum*float64(bits.OnesCount16(sets[0])) + spaceShare*float64(sets[0]&(sets[1]>>2)&1)
	}
	return product
}
