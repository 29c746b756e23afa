package python

import (
	"strings"

	"vyred/internal/engine"
	"vyred/internal/lang/flow"
	"vyred/internal/value"
	"vyred/ops"
)

const triggers = `eval exec system popen popen2 popen3 popen4 subprocess shell getoutput getstatusoutput create_subprocess_shell
	pickle cPickle _pickle marshal dill cloudpickle unsafe_load unsafe_load_all
	getattr __getattribute__ __dict__ __builtins__ builtins vars globals __import__ import_module
	base64 binascii codecs zlib gzip bz2 lzma fromhex chr decrypt`

func names() *flow.Name {
	n := flow.NewRoot()
	n.Sink("eval exec", flow.Eval)
	n.Sink("os.{system,popen,popen2,popen3,popen4} {subprocess,commands}.{getoutput,getstatusoutput} asyncio.create_subprocess_shell", flow.Shell)
	n.Guard("subprocess.{run,call,check_call,check_output,Popen}", subprocess)
	n.Guard("os.{execl,execlp,execle,execv,execvp,execve,posix_spawn,posix_spawnp} pty.spawn asyncio.create_subprocess_exec", flow.Spawn)
	n.Guard("os.{spawnl,spawnlp,spawnv,spawnvp}", flow.From(1, flow.Spawn))
	n.Sink("{pickle,marshal,dill,cloudpickle}.{loads,load} pickle.Unpickler yaml.{unsafe_load,unsafe_load_all}", flow.Deserialize)
	n.Link("posix nt", "os")
	n.Link("cPickle _pickle", "pickle")

	n.Guard("__import__ importlib.{import_module,__import__}", flow.Import)
	n.Guard("getattr", flow.Attribute)
	n.Define("vars", func(r *flow.Reader, c *flow.Call) flow.Value {
		if len(c.Args) == 0 {
			return flow.RefTo(n)
		}
		return flow.Same(r, c)
	})
	n.Link("builtins __builtins__ __builtin__ {globals,locals}.() sys.modules", "")
	n.Define("map", flow.Map)
	n.Define("functools.partial", flow.Callback)

	n.Define("base64.{b64decode,standard_b64decode,urlsafe_b64decode,decodebytes,decodestring} binascii.a2b_base64", flow.Base64)
	n.Define("base64.b32decode", flow.Base32)
	n.Define("base64.b16decode binascii.{unhexlify,a2b_hex} {bytes,bytearray}.fromhex", fromHex)
	n.Define("base64.b85decode", flow.Base85)
	n.Define("base64.a85decode", flow.ASCII85)
	n.Define("binascii.a2b_uu", flow.UUDecode)
	n.Define("zlib.decompress", unzlib)
	n.Define("gzip.decompress", flow.Gunzip)
	n.Define("bz2.decompress", flow.Bunzip2)
	n.Define("lzma.decompress", flow.Opaque(flow.StepLZMA))
	n.Define("urllib.unquote urllib.parse.{unquote,unquote_to_bytes}", flow.Decode(ops.DecodeURL))
	n.Define("urllib.parse.unquote_plus", flow.Decode(ops.DecodeURLForm))
	n.Define("html.unescape", flow.Decode(ops.DecodeHTMLEntity))
	n.Define("codecs.decode", decode)
	n.Define("codecs.encode", encode)
	n.Define("bytes bytearray", flow.Bytes)
	n.Define("chr unichr", flow.Chr)
	n.Define("ord", flow.Ord)
	n.Define("reversed", flow.Reverse)
	n.Define("zip", flow.Zip)
	n.Define("shlex.split", flow.Split)
	n.Define("compile str list tuple iter enumerate memoryview itertools.cycle io.{BytesIO,StringIO} textwrap.dedent", flow.Same)
	return n
}

func methods() map[string]flow.Action {
	return flow.Methods(map[string]flow.Action{
		"decode":                           decode,
		"encode":                           encode,
		"strip lstrip rstrip read":         flow.Same,
		"join":                             flow.Join,
		"split splitlines":                 flow.Split,
		"replace":                          flow.Replace,
		"lower":                            flow.Lower,
		"format":                           flow.Format,
		"append extend":                    flow.InPlace(flow.Append),
		"reverse":                          flow.InPlace(flow.Reverse),
		"get __getattribute__ __getitem__": flow.Attribute,
		"__call__":                         flow.Callback,
		"decrypt":                          flow.From(1, flow.Opaque(value.StepCipher)),
	})
}

// subprocess is a sink with shell=True, and otherwise depends on its command line.
func subprocess(r *flow.Reader, c *flow.Call) flow.Value {
	if named := c.Keyword("args"); named.Key != "" {
		c.Args = append([]flow.Value{named}, c.Args...)
	}
	if usesShell(c) || c.Hidden != nil {
		return flow.Shell(r, c)
	}
	flow.With(flow.Spawn, 0)(r, c)
	return flow.Value{}
}

func usesShell(c *flow.Call) bool {
	shell := c.Keyword("shell")
	return shell.Kind == flow.Number && shell.Num != 0
}

var starters = engine.WordSet("run call check_call check_output Popen")

// wrapper reports shell=True given to a function that is named like one of subprocess.
func wrapper(r *flow.Reader, name string, c *flow.Call) {
	if starters[name] && usesShell(c) {
		c.Name = r.Root().Member("subprocess").Member(name)
		flow.Shell(r, c)
	}
}

// fromHex allows spaces between the bytes.
func fromHex(r *flow.Reader, c *flow.Call) flow.Value {
	if v := c.Arg(0); v.Kind == flow.Text {
		c.Args = []flow.Value{flow.Replace(r, &flow.Call{Args: []flow.Value{v, constant(" "), constant("")}})}
	}
	return flow.Hex(r, c)
}

func constant(text string) flow.Value { return flow.TextOf(value.New([]byte(text), nil)) }

// unzlib picks the format by the window size, as zlib does.
func unzlib(r *flow.Reader, c *flow.Call) flow.Value {
	switch bits := c.Arg(1); {
	case bits.Kind == flow.Number && bits.Num < 0:
		return flow.Inflate(r, c)
	case bits.Kind == flow.Number && bits.Num > 15:
		return flow.Gunzip(r, c)
	}
	return flow.Unzlib(r, c)
}

var codecNoise = strings.NewReplacer("_codec", "", "_", "", "-", "", " ", "", ".", "")

// codecName returns the name of a codec without what its aliases differ in.
func codecName(name string) string {
	return codecNoise.Replace(strings.ToLower(name))
}

func decode(r *flow.Reader, c *flow.Call) flow.Value {
	if len(c.Args) < 2 {
		return flow.Same(r, c)
	}
	switch codecName(r.Word(c.Arg(1))) {
	case "base64":
		return flow.Base64(r, c)
	case "hex":
		return flow.Hex(r, c)
	case "rot13":
		return flow.ROT13(r, c)
	case "zlib", "zip":
		return flow.Unzlib(r, c)
	case "bz2":
		return flow.Bunzip2(r, c)
	case "unicodeescape", "stringescape", "rawunicodeescape":
		return flow.Decode(ops.DecodeJSString)(r, c)
	case "utf16", "utf16le", "utf16be", "u16":
		return flow.Decode(value.StepUTF16)(r, c)
	}
	return flow.Same(r, c)
}

func encode(r *flow.Reader, c *flow.Call) flow.Value {
	if len(c.Args) > 1 && codecName(r.Word(c.Arg(1))) == "rot13" {
		return flow.ROT13(r, c)
	}
	return flow.Same(r, c)
}
