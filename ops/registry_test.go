package ops_test

import (
	"strings"
	"testing"

	"vyred/ir"
	"vyred/ops"
)

func TestEveryOpIsListedOnceWithAValidProgram(t *testing.T) {
	seen := map[ops.ID]bool{}
	for _, op := range ops.All() {
		if found, err := ops.Lookup(op.ID); found != op || err != nil || seen[op.ID] || op.Summary == "" {
			t.Errorf("%+v is repeated or incomplete; Lookup gives %+v, %v", op, found, err)
		}
		seen[op.ID] = true
		if _, err := ir.Validate(op.Program()); err != nil {
			t.Errorf("%s: %v", op.ID, err)
		}
	}
}

func TestErrorsNameTheOp(t *testing.T) {
	if _, err := ops.Lookup("decode.rot13"); err == nil || !strings.Contains(err.Error(), `"decode.rot13"`) || !strings.Contains(err.Error(), "decode.hex") {
		t.Errorf("an unknown op gave %v", err)
	}
	if err := ops.BytesToBytes.Check(ops.Tokenize); err == nil || !strings.Contains(err.Error(), string(ops.BytesToClasses)) {
		t.Errorf("the wrong signature gave %v", err)
	}
	if err := ops.BytesToBytes.Check(ops.DecodeHex); err != nil {
		t.Error(err)
	}
}
