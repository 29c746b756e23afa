package php

import (
	"strings"

	"vyred/internal/lang/flow"
	"vyred/internal/value"
	"vyred/ops"
)

const (
	shells = "system exec shell_exec passthru popen proc_open pcntl_exec"
	// Functions that call back, by the place of the callback among their arguments.
	callsFirst  = "call_user_func forward_static_call register_shutdown_function register_tick_function ob_start"
	callsSecond = "array_filter array_walk array_walk_recursive array_reduce usort uasort uksort preg_replace_callback"

	triggers = shells + " " + callsFirst + " " + callsSecond + ` eval assert create_function preg_replace unserialize call_user_func_array array_map
		base64_decode hex2bin pack gzinflate gzuncompress gzdecode str_rot13 strrev convert_uudecode chr urldecode rawurldecode`
)

func names() *flow.Name {
	n := flow.NewRoot()
	n.Sink("eval", flow.Eval)
	n.Sink("create_function", flow.From(1, flow.Eval))
	n.Guard("assert", assert)
	n.Guard("preg_replace", pregReplace)
	n.Sink(shells, flow.Shell)
	n.Sink("proc_open", func(r *flow.Reader, c *flow.Call) flow.Value {
		if c.Arg(0).Kind == flow.List && c.Hidden == nil {
			return flow.With(flow.Spawn, 0)(r, c)
		}
		return flow.Shell(r, c)
	})
	n.Sink("unserialize", flow.Deserialize)

	n.Define(callsFirst, flow.Callback)
	n.Define("call_user_func_array", func(r *flow.Reader, c *flow.Call) flow.Value { return r.Invoke(c, c.Arg(0), r.Items(c.Arg(1))...) })
	n.Define("array_map", flow.Map)
	n.Define(callsSecond, func(r *flow.Reader, c *flow.Call) flow.Value {
		flow.With(flow.Map, 1, 0)(r, c)
		return flow.Value{}
	})

	n.Define("base64_decode", flow.Base64)
	n.Define("hex2bin", flow.Hex)
	n.Define("pack", pack)
	n.Define("gzinflate", flow.Inflate)
	n.Define("gzuncompress", flow.Unzlib)
	n.Define("gzdecode", flow.Gunzip)
	n.Define("bzdecompress", flow.Bunzip2)
	n.Define("str_rot13", flow.ROT13)
	n.Define("convert_uudecode", flow.UUDecode)
	n.Define("rawurldecode", flow.Decode(ops.DecodeURL))
	n.Define("urldecode", flow.Decode(ops.DecodeURLForm))
	n.Define("html_entity_decode", flow.Decode(ops.DecodeHTMLEntity))
	n.Define("openssl_decrypt", flow.Opaque(value.StepCipher))
	n.Define("strrev array_reverse", flow.Reverse)
	n.Define("chr", flow.Chr)
	n.Define("ord", flow.Ord)
	n.Define("implode join", flow.Join)
	n.Define("explode", flow.With(flow.Split, 1, 0))
	n.Define("str_replace", flow.With(flow.Replace, 2, 0, 1))
	n.Define("strtolower", flow.Lower)
	n.Define("sprintf", flow.Printf)
	n.Define("substr", substr)
	n.Define("trim ltrim rtrim stripslashes strval str_split", flow.Same)
	n.Define("define", func(r *flow.Reader, c *flow.Call) flow.Value {
		if name := strings.ToLower(r.Word(c.Arg(0))); n.Member(name) == nil {
			r.Assign(name, c.Arg(1))
		}
		return flow.Value{}
	})
	return n
}

// assert ran a string as code before PHP 8.
func assert(r *flow.Reader, c *flow.Call) flow.Value {
	if code := c.Arg(0); code.Kind == flow.Text && (code.Var == "" || code.Decoded()) || c.Hidden != nil || isRequestData(code) {
		return flow.Eval(r, c)
	}
	return flow.Value{}
}

func isRequestData(v flow.Value) bool {
	array, _, _ := strings.Cut(v.Var, "[")
	return array == "$_GET" || array == "$_POST" || array == "$_REQUEST" || array == "$_COOKIE"
}

// pregReplace ran its replacement as code before PHP 7, if the pattern had the flag e.
func pregReplace(r *flow.Reader, c *flow.Call) flow.Value {
	pattern := r.Word(c.Arg(0))
	if flags := pattern[len(strings.TrimRight(pattern, "eimsuxADSUX")):]; len(flags) < len(pattern) && strings.Contains(flags, "e") {
		return flow.From(1, flow.Eval)(r, c)
	}
	return flow.Value{}
}

func pack(r *flow.Reader, c *flow.Call) flow.Value {
	switch r.Word(c.Arg(0)) {
	case "H*":
		return flow.From(1, flow.Hex)(r, c)
	case "C*", "c*":
		codes := flow.From(1, flow.ListOf)(r, c)
		codes.Span = c.Whole
		return flow.Bytes(r, &flow.Call{Args: []flow.Value{codes}})
	}
	return flow.Value{}
}

// substr takes a length, or if that is negative an end.
func substr(r *flow.Reader, c *flow.Call) flow.Value {
	rest := flow.Substring(r, &flow.Call{Args: c.Args[:min(2, len(c.Args))]})
	if len(c.Args) < 3 {
		return rest
	}
	return flow.Substring(r, &flow.Call{Args: []flow.Value{rest, {Kind: flow.Number}, c.Args[2]}})
}
