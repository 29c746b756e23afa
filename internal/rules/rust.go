package rules

import "vyred/internal/value"

var rust = []Row{
	{Use: IsModule, Path: "process {tokio,async_std,smol}.process async_process", Module: "std.process"},
	{Use: IsModule, Path: "Command", Module: "std.process.Command"},

	{Use: StartsProgram, Module: "std.process", Path: "Command.new", Trigger: "Command"},
	{Use: Sanitizes, Module: "shell_escape", Path: "escape unix.escape", Clears: forShell},
	{Use: Sanitizes, Module: "shlex shell_words", Path: "quote", Clears: forShell},
	{Use: Sanitizes, Module: "shlex", Path: "try_quote", Clears: forShell},

	{Use: IsSource, Module: "std.env", Path: "var var_os", Origin: value.Environment},
	{Use: IsSource, Module: "reqwest reqwest.blocking", Path: "get", Origin: value.Network},
	{Use: IsSource, Module: "base64", Path: "encode STANDARD.encode", Origin: value.Encoded},
}
