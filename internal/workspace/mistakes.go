package workspace

import (
	"errors"
	"maps"
	"sync"

	"vyred/internal/config"
)

// toldMistakes is what the front has been told of mistakes in configurations.
type toldMistakes struct {
	sync.Mutex
	messages map[string]bool
	// files holds the configurations that OnMistakes has been given mistakes of.
	files map[string]bool
}

// tellMistakes tells of each mistake in a configuration once. If all have been read, it forgets those that
// are mended, so that making one again is news.
func (d *Daemon) tellMistakes(p *policy, allRead bool) {
	told := &d.mistakes
	told.Lock()
	defer told.Unlock()
	d.mu.Lock()
	outdated := p != d.policy
	d.mu.Unlock()
	if outdated {
		return // A full walk is to come.
	}
	messages, files := map[string]bool{}, map[string]bool{}
	for _, err := range p.mistakes() {
		if messages[err.Error()] = true; !told.messages[err.Error()] {
			send(d.outbox, d.options.OnNotice, err.Error()+"\nThe file's changes are not in force until this is mended.")
		}
		// A line with the same mistake may have another length by now.
		if wrong, ok := errors.AsType[*config.Error](err); ok {
			if files[wrong.Path] = true; allRead || !told.messages[err.Error()] {
				send(d.outbox, d.options.OnMistakes, *wrong)
			}
		}
	}
	if !allRead {
		maps.Copy(messages, told.messages)
		maps.Copy(files, told.files)
	}
	for path := range told.files {
		if !files[path] {
			send(d.outbox, d.options.OnMistakes, config.Error{Path: path})
		}
	}
	told.messages, told.files = messages, files
}
