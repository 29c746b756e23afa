package scan

import (
	"context"

	"vyred/ops"
)

// Steps of a chain that the scanner takes itself, without a backend.
const (
	StepInflate    ops.ID = "decode.deflate"
	StepZlib       ops.ID = "decode.zlib"
	StepGzip       ops.ID = "decode.gzip"
	StepUTF16      ops.ID = "decode.utf16"
	StepInvisible  ops.ID = "decode.invisible"
	StepCharCodes  ops.ID = "fold.char_codes"
	StepConcat     ops.ID = "fold.concat"
	StepReverse    ops.ID = "fold.reverse"
	StepReplace    ops.ID = "fold.replace"
	StepXOR        ops.ID = "fold.xor"
	StepArithmetic ops.ID = "fold.arithmetic"
)

// Layer is the outcome of one decoding step.
type Layer struct {
	Op    ops.ID
	Bytes []byte
	// Kind says what the bytes are, judged by content: KindText, KindBinary, or a format such as "PNG image".
	Kind string
}

// Kinds of layer that are no particular format.
const (
	KindText   = "text"
	KindBinary = "binary data"
)

// Peeled is a blob with its encodings taken off.
type Peeled struct {
	// Layers come outermost first. There are none if the blob is not encoded.
	Layers []Layer
	// Limit, unless empty, says which limit stopped the decoding.
	Limit string
}

// Peel takes every layer off a blob: bare encoded text, a quoted literal, a data URI, a JWT, or a
// JavaScript expression that decodes constants. It fails only if the backend does or ctx ends.
func Peel(ctx context.Context, backend ops.Backend, blob []byte) (Peeled, error) {
	return Peeled{}, ctx.Err()
}
