package cpu

import (
	"math"
	"math/bits"
	"slices"
)

// nibbleFilter tests three bytes by their low and high nibbles, which a byte shuffle can look up. Each
// bit stands for a group of literals; an offset passes if some bit survives all six lookups.
type nibbleFilter [3][2][16]byte

// nibbleGroup holds, for each of three bytes, the sets of low and of high nibbles that pass.
type nibbleGroup [3][2]uint16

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
		for i := range f {
			for nibble := range 16 {
				f[i][0][nibble] |= byte(g[i][0]>>nibble&1) << bit
				f[i][1][nibble] |= byte(g[i][1]>>nibble&1) << bit
			}
		}
	}
	return f
}

func groupOf(l *matchLiteral) (g nibbleGroup) {
	for i := range g {
		g[i] = [2]uint16{0xFFFF, 0xFFFF}
		if i < len(l.Text) {
			c := l.Text[i]
			g[i] = [2]uint16{1 << (c & 15), 1<<(c>>4) | 1<<((c^l.caseBit(i))>>4)}
		}
	}
	return g
}

func (g nibbleGroup) with(other nibbleGroup) nibbleGroup {
	for i := range g {
		g[i][0] |= other[i][0]
		g[i][1] |= other[i][1]
	}
	return g
}

// byteShares is roughly how often a byte occurs in source code, by its high nibble. A space is apart.
var byteShares = [16]float64{0.002, 1e-6, 0.008, 0.004, 0.003, 0.003, 0.02, 0.012, 1e-5, 1e-5, 1e-5, 1e-5, 1e-5, 1e-5, 1e-4, 1e-5}

const spaceShare = 0.15

// share estimates how many offsets of source code pass.
func (g nibbleGroup) share() float64 {
	product := 1.0
	for _, sets := range g {
		var sum float64
		for high := sets[1]; high != 0; high &= high - 1 {
			sum += byteShares[bits.TrailingZeros16(high)]
		}
		product *= sum*float64(bits.OnesCount16(sets[0])) + spaceShare*float64(sets[0]&(sets[1]>>2)&1)
	}
	return product
}
