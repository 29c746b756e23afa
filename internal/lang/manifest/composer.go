package manifest

import (
	"strings"

	"vyred/internal/engine"
	"vyred/internal/lang/js"
	"vyred/internal/lang/jsonwalk"
	"vyred/internal/rules"
	"vyred/internal/value"
)

// Composer is the language of composer.json.
var Composer = like(js.JSON, rules.Composer, []string{"composer.json"}, nil, func(u *engine.Unit, rows hooks) {
	for key, first := range jsonwalk.Members(u, u.Next(0)) {
		switch key {
		case "bin":
			targets(u, first, rules.PHP, nil)
		case "autoload", "autoload-dev":
			for kind, files := range jsonwalk.Members(u, first) {
				if kind == "files" || kind == "classmap" {
					targets(u, files, rules.PHP, nil)
				}
			}
		case "scripts":
			checkScripts(u, rows, first, func(command *value.Datum) (*value.Datum, []string) {
				// "@php -r …", or "@build --fast" for another script.
				line, isReference := strings.CutPrefix(string(u.Value(command)), "@")
				if !isReference {
					return command, nil
				}
				name, _, _ := strings.Cut(line, " ")
				return command.With([]byte(line)), []string{name}
			})
		}
	}
})
