package backend

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// inherit passes the pipes and the memory to a command, and returns their handles as it will see them.
// The command gets no console, so that Ctrl-C in a terminal does not look like a fault.
func inherit(cmd *exec.Cmd, requests, replies *os.File, memory *sharedMemory) ([3]uintptr, error) {
	handles := [3]uintptr{requests.Fd(), replies.Fd(), uintptr(memory.section)}
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS}
	for _, handle := range handles {
		if err := windows.SetHandleInformation(windows.Handle(handle), windows.HANDLE_FLAG_INHERIT, windows.HANDLE_FLAG_INHERIT); err != nil {
			return handles, err
		}
		cmd.SysProcAttr.AdditionalInheritedHandles = append(cmd.SysProcAttr.AdditionalInheritedHandles, syscall.Handle(handle))
	}
	return handles, nil
}
