package blob

import "bytes"

// IsKnownFormat reports whether data starts as a binary format does whose files are met under the names of source.
func IsKnownFormat(data []byte) bool {
	const (
		appleDouble = "\x00\x05\x16\x07\x00\x02\x00\x00"
		// The first thing in a checkpoint of torch before its zip format.
		torchMagic = "\x80\x02\x8A\x0A\x6C\xFC\x9C\x46\xF9\x20\x6A\xA8\x50\x19"
		packet     = 188
	)
	// A camera's stream has a time before each packet.
	return HasSignature(data) || bytes.HasPrefix(data, []byte(appleDouble)) || bytes.HasPrefix(data, []byte(torchMagic)) ||
		isTransportStream(data, 0, packet) || isTransportStream(data, 4, 4+packet)
}

// isTransportStream reports whether each packet of MPEG starts with its mark.
func isTransportStream(data []byte, first, size int) bool {
	for at := first; at < len(data); at += size {
		if data[at] != 'G' {
			return false
		}
	}
	return len(data) >= size
}
