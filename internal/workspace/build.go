package workspace

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"regexp"
	"sync"
)

// buildID names the running program's code, so that a changed op or rule never meets an old result. Neither a
// commit nor a file's size and time would do: builds of one commit can differ, and packagers fix the time.
var buildID = sync.OnceValue(func() string {
	path, _ := os.Executable() // An empty path cannot be opened.
	return identifyProgram(path)
})

// The go command stamps a program, within its first linkerIDReach bytes, with hashes of its inputs and its content.
var linkerID = regexp.MustCompile(`[\w-]{20}(/[\w-]{20}){3}`)

const linkerIDReach = 32 << 10

// identifyProgram returns what the go command stamped a program with, or failing that a hash of all of it. A program
// that cannot be read gets a name of its own, and shares no result.
func identifyProgram(path string) string {
	program, err := os.Open(path)
	if err != nil {
		return rand.Text()
	}
	defer program.Close()
	digest := sha256.New()
	head, err := io.ReadAll(io.TeeReader(io.LimitReader(program, linkerIDReach), digest))
	if id := linkerID.Find(head); id != nil {
		return string(id)
	}
	if _, restErr := io.Copy(digest, program); err != nil || restErr != nil {
		return rand.Text()
	}
	return hex.EncodeToString(digest.Sum(nil))
}
