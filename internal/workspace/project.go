package workspace

import (
	"fmt"
	"path/filepath"
	"reflect"
	"sync"

	"github.com/git-pkgs/gitignore"

	"vyred/internal/config"
	"vyred/scan"
)

// ruleSet is a scanner with the index recipes of its results.
type ruleSet struct {
	scanner *scan.Scanner
	recipes map[*scan.Language]recipe
}

// recipe names all that a stored result depends on, for keys made from content and from stamps.
type recipe struct{ content, stamp string }

func newRuleSet(sinks []scan.Sink) (*ruleSet, error) {
	scanner, err := scan.New(scan.Options{Sinks: sinks})
	if err != nil {
		return nil, err
	}
	rules := &ruleSet{scanner, map[*scan.Language]recipe{}}
	for _, l := range scan.Languages {
		name := fmt.Sprintf("%s record%d %s %s %s", buildID(), recordVersion, scanner.Recipe(), l.Name, l.Op)
		rules.recipes[l] = recipe{"content " + name, "stamp " + name}
	}
	return rules, nil
}

var defaultRules = sync.OnceValue(func() *ruleSet {
	rules, _ := newRuleSet(nil) // Only a sink can be wrong.
	return rules
})

// project is a configuration in force. It never changes.
type project struct {
	// base is the folder of the configuration file, and is empty for the defaults.
	base     string
	config   *config.Config
	excluder *gitignore.Matcher
	rules    *ruleSet
}

var defaultProject = sync.OnceValue(func() *project { return &project{config: &config.Config{}, rules: defaultRules()} })

// projects remembers the last good configuration of each folder. It stays in force while the file has a
// mistake, and its scanner is kept as long as the sinks are.
type projects struct {
	mu   sync.Mutex
	last map[string]*project
}

// load reads a folder's configuration. It returns nil if there is none, and a usable project with an error.
func (ps *projects) load(base string) (*project, error) {
	path := filepath.Join(base, config.FileName)
	data, err := readFile(path, config.MaxSize)
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if isGone(err) {
		delete(ps.last, base)
		return nil, nil
	}
	last := ps.last[base]
	if last == nil {
		last = defaultProject()
	}
	if err != nil {
		return last, fmt.Errorf("%s: %s", path, reason(err))
	}
	settings, err := config.Parse(path, data)
	if err != nil {
		return last, err
	}
	p := &project{base: base, config: settings, excluder: config.Excluder(settings.Exclude), rules: last.rules}
	if len(settings.Sinks) == 0 {
		p.rules = defaultRules()
	} else if !reflect.DeepEqual(settings.Sinks, last.config.Sinks) {
		if p.rules, err = newRuleSet(settings.Sinks); err != nil {
			return last, fmt.Errorf("%s: %w", path, err)
		}
	}
	if ps.last == nil {
		ps.last = map[string]*project{}
	}
	ps.last[base] = p
	return p, nil
}
