package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// onTerminal returns what vyred sends to a real pseudo-terminal.
func (p *project) onTerminal(args ...string) string {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	check(p.t, err)
	defer screen.Close()
	check(p.t, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(screen.Fd()), unix.TIOCGPTN)
	check(p.t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	check(p.t, err)
	command := p.command(args...)
	command.Stdin, command.Stdout = strings.NewReader(p.stdin), terminal
	check(p.t, command.Start())
	check(p.t, terminal.Close())
	shown, _ := io.ReadAll(screen) // It ends in an error when the other side closes.
	check(p.t, command.Wait())
	return string(shown)
}

func TestColour(t *testing.T) {
	p := newProject(t, files{"a.js": "eval(a);"})
	contains(t, p.onTerminal("scan"), "\x1b[1;33mwarning:\x1b[0m")
	for _, plain := range []string{p.withEnv("NO_COLOR=1").onTerminal("scan"), p.withEnv("TERM=dumb").onTerminal("scan"), p.run(0, "scan").stdout} {
		if strings.Contains(plain, "\x1b") || !strings.Contains(plain, "warning:") {
			t.Errorf("got %q", plain)
		}
	}
}

func TestOpGivesRawBytesOnlyToAPipe(t *testing.T) {
	p := newProject(t, nil).withInput("1b5b324a")
	if got := p.run(0, "op", "decode.hex").stdout; got != "\x1b[2J" {
		t.Errorf("a pipe got %q", got)
	}
	if got := p.onTerminal("op", "decode.hex"); got != "<U+001B>[2J\r\n" {
		t.Errorf("a terminal got %q", got)
	}
}
