package value

// Origins is a set of the places that a value, or a part of it, came from. Sets union as values are joined.
type Origins uint8

// The origins. A value is decoded if its Trail says so, and sanitized if its Datum does.
const (
	// Network is the answer to a request that the code made.
	Network Origins = 1 << iota
	// Request is what a visitor chose: the address of the page, or a request that the code serves.
	Request
	// Environment is the variables of the process.
	Environment
	// Encoded is what the code itself put into base64 or hex, which it does not do to hide it.
	Encoded
)

// Has reports whether any of some origins is in the set.
func (o Origins) Has(some Origins) bool { return o&some != 0 }

// Limit names a bound on the work for one file, in the words of the finding that reports it.
type Limit string

// LimitFolding is met by a loop over constants that runs too long. Its body has then been read once for what it decodes.
const LimitFolding Limit = "a loop over constants runs too long to work out what it gives"
