package shell

import (
	"slices"
	"strings"
)

const (
	// MaxLine is the length of the longest command that is read, in bytes.
	MaxLine = 128 << 10
	// MaxNesting is how many brackets, substitutions and shells within each other are read.
	MaxNesting = 32
)

// Line returns what a line would do if it were handed to a shell. Parts that are not known are spelled _.
func Line(line string) Effects { return Effects{TooLarge: len(line) > MaxLine} }

// Command returns what a program would do if it were started with words, of which it is the first.
func Command(words []Word) Effects {
	if len(words) > 1 && IsShell(words[0].Text) && (words[1].Text == "-c" || words[1].Text == "/c") {
		return Effects{Shell: programName(words[0].Text) + " " + words[1].Text, Line: 2}
	}
	return Effects{}
}

// IsShell reports whether a program is a shell.
func IsShell(program string) bool {
	return slices.Contains(strings.Fields("sh bash zsh dash ash ksh csh tcsh fish cmd powershell pwsh"), programName(program))
}

// IsInterpreter reports whether a program is an interpreter other than a shell.
func IsInterpreter(program string) bool {
	return slices.Contains(strings.Fields("node nodejs bun deno python php perl ruby osascript"), programName(program))
}

func programName(path string) string {
	name := strings.ToLower(path[strings.LastIndexAny(path, `/\`)+1:])
	return strings.TrimRight(strings.TrimSuffix(name, ".exe"), "0123456789.")
}
