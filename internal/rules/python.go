package rules

import (
	"regexp"

	"vyred/internal/value"
)

var forShell = []string{RuleShellExec}

const (
	fillsTemplate = "compiles text as a template, which can run code"
	marksMarkup   = "marks text as safe HTML"
	starters      = "{run,call,check_call,check_output,Popen}"
)

var python = []Row{
	{Use: IsModule, Path: "builtins __builtins__ __builtin__ {globals,locals}.() sys.modules"},
	{Use: IsModule, Path: "posix nt", Module: "os"},
	{Use: IsModule, Path: "cPickle _pickle", Module: "pickle"},
	{Use: IsModule, Path: "sklearn.externals.joblib", Module: "joblib"},
	{Use: IsModule, Path: "ctypes.{CDLL,PyDLL,WinDLL}.() ctypes.{cdll,windll}.{LoadLibrary.(),msvcrt}", Module: "ctypes.libc", Trigger: "ctypes"},
	{Use: Imports, Path: "__import__"},
	{Use: Imports, Module: "importlib", Path: "import_module __import__"},

	// Code.
	{Use: RunsCode, Path: "eval exec", EvenConstant: true, Quoted: "eval exec"},
	{Use: RunsCode, Module: "code", Path: "Interactive{Interpreter,Console}.().runsource"},
	{Use: RunsCode, Module: "flask", Path: "{render,stream}_template_string", Keyword: "source", Runs: Foreign, Does: fillsTemplate},
	{Use: RunsCode, Module: "jinja2", Path: "Template Environment.().from_string", Keyword: "source", Runs: Foreign, Does: fillsTemplate, When: isAssembled},
	{Use: RunsCode, Module: "mako.template", Path: "Template", Keyword: "text", Runs: Foreign, Does: fillsTemplate, When: isAssembled},
	{Use: RunsCode, Module: "django.template tornado.template", Path: "Template", Keyword: "template_string", Runs: Foreign, Does: fillsTemplate, When: isAssembled},

	// Markup.
	{Use: ParsesMarkup, Module: "django.utils.safestring django.utils.html", Path: "mark_safe", Does: marksMarkup},
	{Use: ParsesMarkup, Module: "django.utils.safestring", Path: "SafeString SafeText", Does: marksMarkup},
	{Use: ParsesMarkup, Module: "markupsafe flask jinja2", Path: "Markup", Does: marksMarkup},
	{Use: Sanitizes, Module: "html cgi markupsafe flask xml.sax.saxutils", Path: "escape", Clears: forMarkup},
	{Use: Sanitizes, Module: "django.utils.html", Path: "escape conditional_escape format_html format_html_join", Clears: forMarkup},
	{Use: Sanitizes, Module: "django.template.loader", Path: "render_to_string", Clears: forMarkup},
	{Use: Sanitizes, Module: "flask", Path: "render_template", Clears: forMarkup},
	{Use: Sanitizes, Module: "bleach nh3", Path: "clean", Clears: forMarkup},

	// Commands.
	{Use: RunsCommand, Module: "os", Path: "system", Keyword: "command", Quoted: "os.system"},
	{Use: RunsCommand, Module: "os", Path: "popen", Keyword: "cmd", Quoted: "os.popen"},
	{Use: RunsCommand, Module: "os popen2", Path: "popen{2,3,4}"},
	{Use: RunsCommand, Module: "subprocess commands", Path: "getoutput getstatusoutput", Keyword: "cmd"},
	{Use: RunsCommand, Module: "asyncio asyncio.subprocess", Path: "create_subprocess_shell", Keyword: "cmd"},
	{Use: RunsCommand, Path: "get_ipython.().{system,getoutput}", Keyword: "cmd", Trigger: "get_ipython"},
	{Use: RunsCommand, Module: "ctypes.libc", Path: "system popen"},
	{Use: RunsCommand, Path: "*.exec_command", Keyword: "command", When: func(f *Fact) bool { return f.Subject().Kind != Missing }},
	{Use: StartsProgram, Module: "subprocess", Path: starters, Keyword: "args", Words: 1, Trigger: "subprocess"},
	// A wrapper that is named like one of subprocess.
	{Use: StartsProgram, Path: starters + " *." + starters, Keyword: "args", Words: 1, Trigger: "shell", BySpelling: true,
		When: func(f *Fact) bool { return f.Arg(len(f.Args), "shell").Is(true) }},
	{Use: StartsProgram, Module: "os", Path: "execl{,p,e,pe}", RepeatsName: true},
	{Use: StartsProgram, Module: "os", Path: "execv{,p,e,pe} posix_spawn{,p}", Words: 2, RepeatsName: true},
	{Use: StartsProgram, Module: "os", Path: "spawnl{,p,e,pe}", Arg: 1, RepeatsName: true},
	{Use: StartsProgram, Module: "os", Path: "spawnv{,p,e,pe}", Arg: 1, Words: 2, RepeatsName: true},
	{Use: StartsProgram, Module: "pty", Path: "spawn", Words: 1, Trigger: "pty"},
	{Use: StartsProgram, Module: "asyncio asyncio.subprocess", Path: "create_subprocess_exec"},
	{Use: Sanitizes, Module: "shlex pipes", Path: "quote", Clears: forShell},
	{Use: Sanitizes, Module: "shlex", Path: "join", Clears: forShell},
	{Use: Sanitizes, Path: "int float len"},

	// Serialized data.
	{Use: Deserializes, Module: "pickle", Path: "load loads Unpickler", Trigger: "pickle", Quoted: "pickle.loads"},
	{Use: Deserializes, Module: "marshal", Path: "load loads", Trigger: "marshal", Quoted: "marshal.loads"},
	{Use: Deserializes, Module: "dill", Path: "load loads Unpickler", Trigger: "dill"},
	{Use: Deserializes, Module: "cloudpickle", Path: "load loads", Trigger: "cloudpickle"},
	{Use: Deserializes, Module: "jsonpickle", Path: "decode loads unpickler.decode", Trigger: "jsonpickle"},
	{Use: Deserializes, Module: "shelve", Path: "open DbfilenameShelf", Trigger: "shelve"},
	{Use: Deserializes, Module: "joblib", Path: "load", Trigger: "joblib"},
	{Use: Deserializes, Module: "pandas", Path: "read_pickle"},
	{Use: Deserializes, Module: "torch torch.serialization", Path: "load", Trigger: "torch",
		When: func(f *Fact) bool { return !f.Option("weights_only").Is(true) }},
	{Use: Deserializes, Module: "numpy", Path: "load", Trigger: "allow_pickle",
		When: func(f *Fact) bool { return f.Arg(2, "allow_pickle").MayBeTrue() }},
	{Use: Deserializes, Module: "yaml", Path: "unsafe_load unsafe_load_all"},
	{Use: Deserializes, Module: "yaml", Path: "load load_all", Keyword: "stream", Trigger: "yaml",
		When: func(f *Fact) bool { return unsafeLoader.MatchString(f.Arg(1, "Loader").Code) }},

	{Use: IsSource, Module: "os", Path: "environ getenv", Origin: value.Environment},
	{Use: IsSource, Module: "flask", Path: "request", Origin: value.Request},
	{Use: IsSource, Module: "requests httpx", Path: "get post", Origin: value.Network},
	{Use: IsSource, Module: "urllib.request urllib2", Path: "urlopen", Origin: value.Network},
	{Use: IsSource, Module: "base64", Path: "{,standard_,urlsafe_}b64encode encodebytes", Origin: value.Encoded},
}

// unsafeLoader matches no loader of YAML, or the name of one that makes objects. An application's own
// nearly always derives from the safe one.
var unsafeLoader = regexp.MustCompile(`^$|(^|\.)C?(Unsafe|Full)?[Ll]oader$`)

// isAssembled is the condition for a sink that is mostly given the text of a file: what it is given is seen to be
// put together, to be decoded, or to come from outside.
func isAssembled(f *Fact) bool {
	d := f.Subject().Datum()
	return d.Partial && !d.Unknown() || d.Trail.Decoded() || d.Trail.Origins().Has(value.Request|value.Network)
}
