package cpuref

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"os"
	"testing"

	"vyred/ops"
)

// runOp gives an op's result as it is at the op boundary.
func runOp(t *testing.T, id ops.ID, in []byte) []byte {
	t.Helper()
	if ops.BytesToClasses.Check(id) == nil {
		tokens, err := Tokenize(id, in)
		if err != nil {
			t.Fatal(err)
		}
		return tokens.AppendU32(nil)
	}
	out, err := Transform(id, in)
	if err != nil {
		t.Fatal(err)
	}
	return out.Bytes
}

func TestCases(t *testing.T) {
	file, err := os.ReadFile("testdata/ops.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(file) {
		var c struct {
			Op            ops.ID
			Input, Output string
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		in, err := hex.DecodeString(c.Input)
		if err != nil {
			t.Fatal(err)
		}
		if got := hex.EncodeToString(runOp(t, c.Op, in)); got != c.Output {
			t.Errorf("%s(%q) = %s, want %s", c.Op, in, got, c.Output)
		}
	}
}

func TestEveryOpHasOneReference(t *testing.T) {
	for _, op := range ops.All() {
		_, transformErr := Transform(op.ID, nil)
		_, tokenizeErr := Tokenize(op.ID, nil)
		if (transformErr == nil) != (op.Signature == ops.BytesToBytes) || (tokenizeErr == nil) != (op.Signature == ops.BytesToClasses) {
			t.Errorf("%s: Transform gives %v, and Tokenize %v", op.ID, transformErr, tokenizeErr)
		}
	}
}
