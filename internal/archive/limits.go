package archive

import (
	"fmt"
	"io"
)

// The limits hold for an archive together with all those inside it.
const (
	// MaxDepth counts the outermost archive too.
	MaxDepth   = 4
	MaxEntries = 500_000
	// An archive may unpack to MaxRatio times its size, or to LeastAllowance if that is more.
	MaxRatio       = 200
	LeastAllowance = 64 << 20

	// maxHeld bounds a zip that must be held in memory, since its directory comes last.
	maxHeld = 256 << 20
	// maxHeldTar bounds a piped tar that is held only so that it can be read again.
	maxHeldTar = 32 << 20
	// maxWindow bounds the history that a decompressor may ask for. It is zstd's own default, and twice what xz -9 takes.
	maxWindow = 128 << 20
	// setupCost is charged for each stream of bzip2, xz or zstd, which takes up to a millisecond to start. The
	// headers of an honest one earn that much.
	setupCost = 32 << 10
	// maxName is the longest path that Linux takes.
	maxName = 4096
)

// reason is an error that is worded for a Refusal.
type reason string

func (r reason) Error() string { return string(r) }

var (
	errTooDeep   = reason(fmt.Sprintf("past the limit of archives nested %d deep", MaxDepth))
	errTooMany   = reason(fmt.Sprintf("more entries than the limit of %d,000", MaxEntries/1000))
	errTooLarge  = reason(fmt.Sprintf("unpacks to more than the limit of %d times the packed size or %d MiB", MaxRatio, LeastAllowance>>20))
	errNotHeld   = reason(fmt.Sprintf("a zip that is piped or packed again, and larger than the limit of %d MiB for that", maxHeld>>20))
	errWindow    = reason(fmt.Sprintf("compressed with a window larger than the limit of %d MiB", maxWindow>>20))
	errEncrypted = reason("encrypted")
)

type budget struct {
	// packed is the size of the outermost archive, or as much of it as a pipe has given.
	packed, unpacked int64
	entries          int
}

func (b *budget) room() int64 { return max(LeastAllowance, MaxRatio*b.packed) - b.unpacked }

// spend takes nothing if there is no room for all.
func (b *budget) spend(bytes int64) error {
	if bytes < 0 || bytes > b.room() {
		return errTooLarge
	}
	b.unpacked += bytes
	return nil
}

// counter adds up what is read.
type counter struct {
	io.Reader
	total *int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	*c.total += int64(n)
	return n, err
}
