package backend

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"vyred/gpu"
)

// exitWait bounds the wait for a killed worker, which a stuck driver can hold in the kernel.
const exitWait = 2 * time.Second

// process is a running worker, as the operating system sees it.
type process struct {
	cmd               *exec.Cmd
	requests, replies *os.File
	output            lastWords
	exited            chan struct{}
}

func startProcess(executable string, mode Mode, memory *sharedMemory) (p *process, err error) {
	if os.Getenv(workerVariable) != "" {
		// An executable that ignores the subcommand would otherwise start copies of itself without end.
		return nil, errors.New("this process was itself started as a GPU worker")
	}
	// The worker runs in the executable's folder, where a relative path would mean something else.
	library, err := gpu.FindLibrary()
	if err != nil {
		return nil, err
	}
	if executable == "" {
		executable, err = os.Executable()
	} else {
		executable, err = filepath.Abs(executable)
	}
	if err != nil {
		return nil, err
	}
	p = &process{cmd: exec.Command(executable, WorkerCommand), exited: make(chan struct{})}
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = filepath.Dir(executable), &p.output, &p.output, exitWait
	if err := p.start(library, mode, memory); err != nil {
		p.closePipes()
		return nil, fmt.Errorf("starting the GPU worker: %w", err)
	}
	go func() {
		_ = p.cmd.Wait() // ProcessState tells the same.
		close(p.exited)
	}()
	return p, nil
}

func (p *process) start(library string, mode Mode, memory *sharedMemory) (err error) {
	var requests, replies *os.File
	if requests, p.requests, err = os.Pipe(); err != nil {
		return err
	}
	defer requests.Close()
	if p.replies, replies, err = os.Pipe(); err != nil {
		return err
	}
	defer replies.Close()
	handles, err := inherit(p.cmd, requests, replies, memory)
	if err != nil {
		return err
	}
	p.cmd.Env = append(os.Environ(), "VYRED_WGPU_LIB="+library,
		workerVariable+"="+fmt.Sprintf(workerFormat, protocolVersion, int(mode), handles[0], handles[1], handles[2]))
	return p.cmd.Start()
}

func (p *process) closePipes() {
	p.requests.Close()
	p.replies.Close()
}

// kill ends the process, and describes how it ended and what it printed last.
func (p *process) kill() string {
	_ = p.cmd.Process.Kill() // It may have exited already.
	defer p.closePipes()
	select {
	case <-p.exited:
		return p.cmd.ProcessState.String() + p.output.summary()
	case <-time.After(exitWait):
		return "it does not exit" + p.output.summary()
	}
}

// lastWords keeps the end of what a worker printed, up to the stack dump that Go adds to a crash.
type lastWords struct {
	mu     sync.Mutex
	text   []byte
	dumped bool
}

func (l *lastWords) Write(b []byte) (int, error) {
	const keep = 400
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.dumped {
		l.text, _, l.dumped = bytes.Cut(append(l.text, b...), []byte("\ngoroutine "))
		l.text = l.text[max(len(l.text)-keep, 0):]
	}
	return len(b), nil
}

func (l *lastWords) summary() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if words := strings.Fields(string(l.text)); len(words) > 0 {
		return fmt.Sprintf(", after printing %q", strings.Join(words, " "))
	}
	return ""
}
