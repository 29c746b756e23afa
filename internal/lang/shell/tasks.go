package shell

import (
	"path"
	"strings"
)

const managerOptions = "-C -F -w --cwd --dir --filter --loglevel --prefix --workspace --package"

// isTask reports whether bun is started as a package manager, and not on code.
func isTask(c call) bool {
	i := c.operand(1, managerOptions+" "+node.inline+" "+node.valued)
	if c.word(i) == "run" {
		i = c.operand(i+1, managerOptions)
	}
	return i < len(c.words) && path.Ext(c.words[i]) == "" && !strings.Contains(c.words[i], "/")
}

func (r *reader) packageManager(name string, c call) string {
	i := c.operand(1, managerOptions)
	verb, next := c.word(i), c.operand(i+1, managerOptions)
	switch {
	case oneOf("run run-script", verb):
		r.noteTask(c.word(next))
	case oneOf("exec dlx x node", verb):
		if verb == "node" {
			next = i
		}
		c.words = c.words[next:]
		return r.nested(func() string { return r.start(c) })
	// The others take the name of any script as a verb.
	case oneOf("start stop restart test pack publish version", verb), name != "npm" && !oneOf("install i add remove", verb):
		r.noteTask(verb)
	}
	return unknown
}

func (r *reader) taskRunner(name string, arguments []string) {
	for _, argument := range arguments {
		task, short := strings.CutPrefix(argument, "npm:")
		switch {
		case strings.HasPrefix(argument, "-"):
		// concurrently "npm run build" npm:lint
		case name == "concurrently" && !short:
			r.nested(func() string { return r.line(argument, "") })
		default:
			task, _, _ = strings.Cut(task, " ")
			r.noteTask(task)
		}
	}
}
