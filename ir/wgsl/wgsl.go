// Package wgsl writes validated kernels as WGSL compute shaders.
//
// The entry point is "main". In bind group 0, binding i is the kernel's i'th buffer, and the binding
// after the last is a uniform buffer that holds what [AppendUniforms] gives.
package wgsl

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"vyred/ir"
	"vyred/ir/internal/tree"
)

// MaxUniformBytes bounds the size of a dispatch's uniforms.
const MaxUniformBytes = 4 * (2 + ir.MaxBuffers + ir.MaxParams)

// AppendUniforms appends the uniforms of a dispatch: its number of groups, the length in words of each
// buffer, and its parameters. A dispatch that is too large for the device runs in parts, each with the
// ID of its first group.
func AppendUniforms(dst []byte, firstGroup, groups uint32, lengths, params []uint32) []byte {
	for _, words := range [][]uint32{{firstGroup, groups}, lengths, params} {
		for _, word := range words {
			dst = binary.LittleEndian.AppendUint32(dst, word)
		}
	}
	return dst
}

// Write returns the shader of a kernel.
func Write(m *ir.Module) string {
	fn := m.Tree()
	w := writer{names: map[*tree.Node]string{}}
	w.line("// %s", identifier(fn.Name))
	w.declarations(fn)
	w.line("")
	w.line("@compute @workgroup_size(%d)", fn.GroupSize)
	w.line("fn main(@builtin(local_invocation_index) local_id: u32, @builtin(workgroup_id) part_id: vec3<u32>) {")
	w.line("  let group_id = dispatch.first_group + part_id.x;")
	w.zeroShared(fn)
	w.block(fn.Body)
	w.line("}")
	return w.out.String()
}

type writer struct {
	out   strings.Builder
	depth int
	names map[*tree.Node]string
}

func (w *writer) line(format string, args ...any) {
	w.out.WriteString(strings.Repeat("  ", w.depth))
	w.out.WriteString(fmt.Sprintf(format, args...) + "\n")
}

func identifier(name string) string {
	return strings.TrimLeft(strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, name), "_0123456789")
}

// declare names a node. The number keeps the name apart from all others, and from WGSL's own.
func (w *writer) declare(n *tree.Node) string {
	if name := identifier(n.Name); name != "" {
		w.names[n] = fmt.Sprintf("%s_%d", name, len(w.names))
	} else {
		w.names[n] = fmt.Sprintf("v%d", len(w.names))
	}
	return w.names[n]
}

func element(a *tree.Array) string {
	switch {
	case a.Atomic:
		return "atomic<u32>"
	case a.Wide:
		return "vec4<u32>"
	}
	return "u32"
}

func (w *writer) declarations(fn *tree.Func) {
	fields := []string{"first_group", "groups"}
	for i, n := range fn.Buffers {
		access := "read"
		if n.Array.Space == tree.Output {
			access = "read_write"
		}
		w.line("@group(0) @binding(%d) var<storage, %s> %s: array<%s>;", i, access, w.declare(n), element(n.Array))
		fields = append(fields, w.names[n]+"_len")
	}
	for _, n := range fn.Params {
		fields = append(fields, w.declare(n))
	}
	w.line("struct Dispatch { %s: u32 }", strings.Join(fields, ": u32, "))
	w.line("@group(0) @binding(%d) var<uniform> dispatch: Dispatch;", len(fn.Buffers))
	for _, n := range fn.Globals {
		if n.Array.Space == tree.Shared {
			w.line("var<workgroup> %s: array<%s, %d>;", w.declare(n), element(n.Array), n.Array.Len)
			continue
		}
		words := make([]string, n.Array.Len)
		for i, word := range n.Array.Data {
			words[i] = literal(tree.U32, word)
		}
		w.line("var<private> %s = array<u32, %d>(%s);", w.declare(n), n.Array.Len, strings.Join(words, ", "))
	}
}

// zeroShared does what WGSL promises but some drivers, lavapipe among them, leave undone.
func (w *writer) zeroShared(fn *tree.Func) {
	zeroed := false
	for _, n := range fn.Globals {
		if n.Array.Space != tree.Shared {
			continue
		}
		store := w.names[n] + "[i] = 0u"
		if n.Array.Atomic {
			store = "atomicStore(&" + w.names[n] + "[i], 0u)"
		}
		w.line("  for (var i = local_id; i < %du; i += %du) { %s; }", n.Array.Len, fn.GroupSize, store)
		zeroed = true
	}
	if zeroed {
		w.line("  workgroupBarrier();")
	}
}

func literal(t tree.Type, imm uint32) string {
	switch {
	case t == tree.Bool:
		return fmt.Sprint(imm != 0)
	case t == tree.I32 && int32(imm) < 0:
		return fmt.Sprintf("i32(%d)", int32(imm))
	case t == tree.I32:
		return fmt.Sprintf("%di", imm)
	case imm > math.MaxUint16:
		return fmt.Sprintf("%#xu", imm)
	}
	return fmt.Sprintf("%du", imm)
}

func (w *writer) name(n *tree.Node) string {
	switch n.Op {
	case tree.Const:
		return literal(n.Type, n.Imm)
	case tree.LocalID:
		return "local_id"
	case tree.GroupID:
		return "group_id"
	case tree.Groups:
		return "dispatch.groups"
	case tree.Param:
		return "dispatch." + w.names[n]
	case tree.Len:
		return "dispatch." + w.names[n.Args[0]] + "_len"
	default:
		return w.names[n]
	}
}

func (w *writer) block(block []*tree.Node) {
	w.depth++
	for _, n := range block {
		w.statement(n)
	}
	w.depth--
}

func (w *writer) statement(n *tree.Node) {
	args := make([]string, len(n.Args))
	for i, arg := range n.Args {
		args[i] = w.name(arg)
	}
	switch n.Op {
	case tree.Var:
		w.line("var %s = %s;", w.declare(n), args[0])
	case tree.Private:
		w.line("var %s = array<u32, %d>();", w.declare(n), n.Array.Len)
	case tree.Set:
		w.line("%s = %s;", args[0], args[1])
	case tree.Store:
		if n.Args[0].Array.Atomic {
			w.line("atomicStore(&%s[%s], %s);", args[0], args[1], args[2])
		} else {
			w.line("%s[%s] = %s;", args[0], args[1], args[2])
		}
	case tree.Store4:
		w.line("%s[%s] = vec4<u32>(%s);", args[0], args[1], strings.Join(args[2:], ", "))
	case tree.Barrier:
		w.line("workgroupBarrier();")
	case tree.If:
		w.line("if %s {", args[0])
		w.block(n.Body)
		if len(n.Else) > 0 {
			w.line("} else {")
			w.block(n.Else)
		}
		w.line("}")
	case tree.Loop:
		w.line("loop {")
		w.block(n.Body)
		w.line("}")
	case tree.Break, tree.Continue, tree.Return:
		w.line("%s;", strings.ToLower(n.Op.String()))
	default:
		w.line("let %s = %s;", w.declare(n), expression(n, args))
	}
}

var (
	operators = map[tree.Op]string{
		tree.Add: "+", tree.Sub: "-", tree.Mul: "*", tree.Div: "/", tree.Rem: "%", tree.And: "&", tree.Or: "|",
		tree.Xor: "^", tree.Shl: "<<", tree.Shr: ">>", tree.Eq: "==", tree.Ne: "!=", tree.Lt: "<", tree.Le: "<=",
	}
	builtins = map[tree.Op]string{
		tree.OnesCount: "countOneBits", tree.LeadingZeros: "countLeadingZeros", tree.TrailingZeros: "countTrailingZeros",
		tree.Reverse: "reverseBits", tree.Min: "min", tree.Max: "max",
	}
)

func expression(n *tree.Node, args []string) string {
	switch op, first := n.Op, n.Args[0]; {
	case op == tree.Get:
		return args[0]
	case op == tree.Extract:
		return args[0] + "." + "xyzw"[n.Imm:n.Imm+1]
	case op == tree.Load && first.Array.Atomic:
		return fmt.Sprintf("atomicLoad(&%s[%s])", args[0], args[1])
	case op == tree.Load && first.Array.Wide:
		return fmt.Sprintf("%s[%s >> 2u][%[2]s & 3u]", args[0], args[1])
	case op == tree.Load || op == tree.Load4:
		return fmt.Sprintf("%s[%s]", args[0], args[1])
	case op == tree.Atomic && n.Combine == tree.Set:
		return fmt.Sprintf("atomicExchange(&%s[%s], %s)", args[0], args[1], args[2])
	case op == tree.Atomic:
		return fmt.Sprintf("atomic%s(&%s[%s], %s)", n.Combine, args[0], args[1], args[2])
	case op == tree.Not && n.Type == tree.Bool:
		return "!" + args[0]
	case op == tree.Not:
		return "~" + args[0]
	case op == tree.Xor && n.Type == tree.Bool:
		return args[0] + " != " + args[1]
	case op == tree.Convert:
		return fmt.Sprintf("%s(%s)", n.Type, args[0])
	case op == tree.Select:
		return fmt.Sprintf("select(%s, %s, %s)", args[2], args[1], args[0])
	case op == tree.Shl || op == tree.Shr:
		// WGSL takes a count modulo 32, but refuses a constant over 31, and wgpu leaves the rest to the driver.
		count := "(" + args[1] + " & 31u)"
		if n.Args[1].Op == tree.Const {
			count = literal(tree.U32, n.Args[1].Imm%32)
		}
		return args[0] + " " + operators[op] + " " + count
	case builtins[op] != "":
		return builtins[op] + "(" + strings.Join(args, ", ") + ")"
	}
	return args[0] + " " + operators[n.Op] + " " + args[1]
}
