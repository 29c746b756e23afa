package rules

import "vyred/internal/value"

var golang = []Row{
	{Use: IsModule, Path: "golang.org/x/sys/execabs", Module: "os/exec"},
	{Use: IsModule, Path: "golang.org/x/sys/unix", Module: "syscall"},

	{Use: StartsProgram, Module: "os/exec", Path: "Command"},
	{Use: StartsProgram, Module: "os/exec", Path: "CommandContext", Arg: 1},
	// The fields Path and Args of a literal.
	{Use: StartsProgram, Module: "os/exec", Path: "Cmd", Trigger: "exec", Words: 2, RepeatsName: true},
	{Use: StartsProgram, Module: "os", Path: "StartProcess", Words: 2, RepeatsName: true},
	{Use: StartsProgram, Module: "syscall", Path: "Exec ForkExec StartProcess", Words: 2, RepeatsName: true},
	{Use: Sanitizes, Module: "github.com/alessio/shellescape al.essio.dev/pkg/shellescape", Path: "Quote QuoteCommand", Clears: forShell},

	{Use: ParsesMarkup, Module: "html/template", Path: "HTML HTMLAttr JS JSStr", Does: trusts},
	{Use: ParsesMarkup, Module: "html/template", Path: "CSS URL Srcset", Does: trusts, Trigger: "template", When: isFromOutside},
	{Use: Sanitizes, Module: "html", Path: "EscapeString", Clears: forMarkup},
	{Use: Sanitizes, Module: "html/template", Path: "HTMLEscapeString JSEscapeString", Clears: forMarkup},
	{Use: Sanitizes, Module: "encoding/json", Path: "Marshal MarshalIndent", Clears: forMarkup},
	{Use: Sanitizes, Module: "github.com/microcosm-cc/bluemonday", Path: "{UGC,Strict,New}Policy.().Sanitize{,Bytes}", Clears: forMarkup},
	{Use: Sanitizes, Module: "strconv", Path: "Itoa FormatInt"},

	{Use: IsSource, Module: "os", Path: "Getenv LookupEnv", Origin: value.Environment},
	{Use: IsSource, Path: "*.{FormValue,PostFormValue,PathValue}", Origin: value.Request},
	{Use: IsSource, Module: "net/http", Path: "Get Post", Origin: value.Network},
	{Use: IsSource, Module: "encoding/base64", Path: "{Std,URL,RawStd,RawURL}Encoding.EncodeToString", Origin: value.Encoded},
}

func isFromOutside(f *Fact) bool {
	return f.Subject().Datum().Trail.Origins().Has(value.Request | value.Network)
}
