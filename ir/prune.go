package ir

import (
	"slices"

	"vyred/ir/internal/tree"
)

// prune removes what cannot affect a buffer or the flow of control. Buffers and parameters stay
// declared, since they are the kernel's signature.
func prune(fn *tree.Func) {
	live := map[*tree.Node]bool{}
	parent := map[*tree.Node]*tree.Node{}
	// The writes to a variable or a private array matter only once something reads it.
	writes := map[*tree.Node][]*tree.Node{}
	var pending []*tree.Node
	tree.Walk(fn.Body, func(n *tree.Node) {
		for _, child := range slices.Concat(n.Body, n.Else) {
			parent[child] = n
		}
		if n.Op == tree.Set || n.Op == tree.Store && n.Args[0].Op == tree.Private {
			writes[n.Args[0]] = append(writes[n.Args[0]], n)
		} else if n.Op > tree.Set && n.Op != tree.If {
			pending = append(pending, n)
		}
	})
	for len(pending) > 0 {
		n := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if n != nil && !live[n] {
			live[n] = true
			pending = append(append(append(pending, parent[n]), n.Args...), writes[n]...)
		}
	}
	dead := func(n *tree.Node) bool { return !live[n] }
	fn.Globals, fn.Body = slices.DeleteFunc(fn.Globals, dead), slices.DeleteFunc(fn.Body, dead)
	tree.Walk(fn.Body, func(n *tree.Node) {
		n.Body, n.Else = slices.DeleteFunc(n.Body, dead), slices.DeleteFunc(n.Else, dead)
	})
}
