package engine

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"
)

// BOM is the byte order mark in UTF-8.
var BOM = []byte("\xEF\xBB\xBF")

func isUTF16(data []byte) bool {
	return bytes.HasPrefix(data, []byte("\xFF\xFE")) || bytes.HasPrefix(data, []byte("\xFE\xFF"))
}

// Text returns the bytes that are tokenized for a file: data itself, or its UTF-8 form, less the BOM, if it
// starts with a UTF-16 BOM. A finding's From and To hold for both.
func Text(data []byte) []byte {
	if !isUTF16(data) {
		return data
	}
	// The decoder replaces what is malformed, so it cannot fail.
	text, _ := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(data)
	return text
}
