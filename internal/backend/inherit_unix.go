//go:build unix

package backend

import (
	"os"
	"os/exec"
	"syscall"
)

// inherit passes the pipes and the memory to a command, and returns their handles as it will see them.
// The command gets its own process group, so that Ctrl-C in a terminal does not look like a fault.
func inherit(cmd *exec.Cmd, requests, replies *os.File, memory *sharedMemory) ([3]uintptr, error) {
	cmd.ExtraFiles = []*os.File{requests, replies, memory.file}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return [3]uintptr{3, 4, 5}, nil
}
