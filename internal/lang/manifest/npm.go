package manifest

import (
	"path"
	"strings"

	"vyred/internal/engine"
	"vyred/internal/lang/js"
	"vyred/internal/lang/jsonwalk"
	"vyred/internal/lang/shell"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/internal/value"
)

// NPM is the language of package.json.
var NPM = like(js.JSON, rules.NPM, []string{"package.json"}, nil, func(u *engine.Unit, rows hooks) {
	for key, first := range jsonwalk.Members(u, u.Next(0)) {
		switch key {
		case "main", "bin", "browser", "module":
			targets(u, first, rules.JavaScript, nil)
		case "exports", "imports":
			targets(u, first, rules.JavaScript, isEntryPoint)
		case "scripts":
			checkScripts(u, rows, first, func(command *value.Datum) (*value.Datum, []string) {
				return command, rules.Paid(u, shell.Line(string(u.Value(command)))).Tasks
			})
		}
	}
})

// isEntryPoint takes all of a package's own files, but of its patterns only those that end in an odd extension. One such
// as "./*" offers every file, and it takes a require to choose one.
func isEntryPoint(file string) bool {
	_, end, isPattern := strings.Cut(file, "*")
	return strings.HasPrefix(file, "./") && (!isPattern || path.Ext(end) != "" && !js.IsAsset(end))
}

// targets notes the files that a value names, or those of them that are wanted.
func targets(u *engine.Unit, first lex.Token, language string, wanted func(file string) bool) {
	for literal := range jsonwalk.Literals(u, first) {
		if file := jsonwalk.StringAt(u, literal); wanted == nil && !strings.Contains(file, "*") || wanted != nil && wanted(file) {
			u.Target(rules.Target{Path: file, Language: language})
		}
	}
}
