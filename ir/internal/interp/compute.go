package interp

import "vyred/ir/internal/tree"

// compute applies an arithmetic instruction. The common ops have loops of their own, which must
// agree with tree.Eval.
func (m *machine) compute(in *instr, active lanes) {
	d, a, b, c := &m.regs[in.dst], &m.regs[in.args[0]], &m.regs[in.args[1]], &m.regs[in.args[2]]
	switch op, unsigned := in.op, in.t != tree.I32; {
	case op == tree.And:
		for _, l := range active {
			d[l] = a[l] & b[l]
		}
	case op == tree.Add:
		for _, l := range active {
			d[l] = a[l] + b[l]
		}
	case op == tree.Shr && unsigned:
		for _, l := range active {
			d[l] = a[l] >> (b[l] & 31)
		}
	case op == tree.Shl:
		for _, l := range active {
			d[l] = a[l] << (b[l] & 31)
		}
	case op == tree.Or:
		for _, l := range active {
			d[l] = a[l] | b[l]
		}
	case op == tree.Select:
		for _, l := range active {
			d[l] = c[l] ^ (b[l]^c[l])&-a[l]
		}
	case op == tree.Eq:
		for _, l := range active {
			d[l] = tree.Bit(a[l] == b[l])
		}
	case op == tree.Ne:
		for _, l := range active {
			d[l] = tree.Bit(a[l] != b[l])
		}
	case op == tree.Lt && unsigned:
		for _, l := range active {
			d[l] = tree.Bit(a[l] < b[l])
		}
	case op == tree.Le && unsigned:
		for _, l := range active {
			d[l] = tree.Bit(a[l] <= b[l])
		}
	case op == tree.Sub:
		for _, l := range active {
			d[l] = a[l] - b[l]
		}
	case op == tree.Mul:
		for _, l := range active {
			d[l] = a[l] * b[l]
		}
	default:
		for _, l := range active {
			d[l] = tree.Eval(op, in.t, a[l], b[l], c[l])
		}
	}
}
