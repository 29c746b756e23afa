package backend

import (
	"context"
	"errors"

	"vyred/gpu"
	"vyred/internal/cpu"
	"vyred/ops"
)

// WorkerCommand is the hidden subcommand whose body is RunWorker.
const WorkerCommand = "gpu-worker"

// Options configure a Router.
type Options struct {
	// Notify, if set, is called once, from any goroutine, when Auto gives up on the GPU.
	Notify func(message string)
	// Executable is the program that is started with WorkerCommand. It defaults to the running one.
	Executable string
}

// Router is an ops.Backend that sends each batch where its Mode says.
type Router struct{ ops.Backend }

// Open returns a router. Only GPU can fail, since only it opens the device at once.
func Open(mode Mode, _ Options) (*Router, error) {
	if mode != GPU {
		return &Router{cpu.New()}, nil
	}
	b, err := gpu.Open(gpu.Options{AllowSoftware: true})
	if err != nil {
		return nil, err
	}
	return &Router{b}, nil
}

// BatchBytes says how large a batch is worth making now.
func (r *Router) BatchBytes() int { return 1 << 20 }

// Expect says that about this many more bytes are about to be tokenized.
func (r *Router) Expect(int64) {}

// Probe opens the best adapter, a software one included, in a worker, and describes it. Its error is a
// *gpu.Error, with a remedy, if the worker could name the reason.
func Probe(context.Context, Options) (gpu.Info, error) {
	b, err := gpu.Open(gpu.Options{AllowSoftware: true})
	if err != nil {
		return gpu.Info{}, err
	}
	return b.Info(), b.Close()
}

// RunWorker serves a Router over standard input and output until the input closes.
func RunWorker() error { return errors.ErrUnsupported }
