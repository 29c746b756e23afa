package backend

import (
	"errors"
	"slices"
	"time"
	"unsafe"

	"vyred/gpu"
	"vyred/ops"
)

// The worker first sends a greeting, then a reply for each request, in any order. All are gob values.

// protocolVersion changes with anything in this file. An upgrade can replace the executable under a daemon.
const protocolVersion = 3

// workerVariable holds the protocol version, the mode, and the handles of the request pipe, the reply
// pipe and the shared memory. Standard output is no channel, since the native side can print to it.
const (
	workerVariable = "VYRED_GPU_WORKER"
	workerFormat   = "%d %d %d %d %d"
)

type greeting struct {
	Info gpu.Info
	// If the device did not open, Detail says why, and Reason may be 1 plus an index into openReasons.
	Reason         int
	Detail, Remedy string
}

var openReasons = []error{gpu.ErrNoLibrary, gpu.ErrWrongLibrary, gpu.ErrNoAdapter, gpu.ErrSoftwareOnly}

func refusal(err error) greeting {
	if e, ok := errors.AsType[*gpu.Error](err); ok {
		return greeting{Reason: slices.Index(openReasons, e.Reason) + 1, Detail: e.Detail, Remedy: e.Remedy}
	}
	return greeting{Detail: err.Error()}
}

func (g greeting) err() error {
	switch {
	case g.Reason > 0 && g.Reason <= len(openReasons):
		return &gpu.Error{Reason: openReasons[g.Reason-1], Detail: g.Detail, Remedy: g.Remedy}
	case g.Detail != "":
		return errors.New(g.Detail)
	}
	return nil
}

// extent is a range of the shared memory.
type extent struct{ Offset, Size int }

type request struct {
	ID int
	// Transform is the op to run on each entry. If it is empty, the entries are tokenized with Ops.
	Transform ops.ID
	Ops       []ops.ID
	// NewPatterns extend the worker's list. They cross once, so that it compiles them once.
	NewPatterns []ops.Patterns
	// Entries holds an entry for each input. Results is room for all their matches or outputs, in order.
	Entries, Results extent
}

// entry describes one input, in shared memory.
type entry struct {
	// text and tokens are offsets. op indexes request.Ops. patterns is 1 plus an index, or 0 for none.
	text, size, tokens, op, patterns uint32
	// enough is the source's EnoughMatches.
	enough uint32
	// The worker sets these. results is how many of the matches, or of the output bytes, are the input's.
	results, hostBytes, invalid uint32
}

const entryBytes = int(unsafe.Sizeof(entry{}))

type reply struct {
	ID  int
	Err string
	// Overflow holds the results if they did not fit their room.
	Overflow []byte
	// Spent is the CPU time that the worker has used since its last reply.
	Spent time.Duration
}
