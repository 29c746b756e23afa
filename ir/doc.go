// Package ir is a small typed language for compute kernels. Every shader of vyred is built with it.
//
// A [Builder] records a kernel as Go code runs. Each method that returns a [Value] computes it once, at
// that point of the kernel, as an assignment to a new Go variable would; only a [Var] changes. An
// [Operand] may be a Value, a Var or a Go constant. Nothing short-circuits: both sides of And, Or and
// Select are computed, so guard a load with [Builder.If] or [Array.LoadOr].
//
// The builder reports nothing itself. [Validate] returns the first mistake with its Go line, or else a
// [Module] with calls inlined, constants folded and dead code removed. Back ends take only a Module:
// [Module.Run] interprets it, and package wgsl writes it as a shader.
//
// The interpreter is stricter than a GPU. It fails on an index out of range, a race on shared memory, a
// barrier that only part of a group reaches, and an invocation that loops more than [MaxIterations] times.
package ir
