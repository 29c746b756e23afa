package conform

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"strings"

	"vyred/ops"
)

func init() {
	register(base64Corpus, ops.DecodeBase64, ops.DecodeBase64URL, ops.DecodeBase64JS, ops.DecodeBase64Strict)
	register(base32Corpus, ops.DecodeBase32)
	register(hexCorpus, ops.DecodeHex)
	register(jwtCorpus, ops.DecodeJWT)
	register(hashCorpus, ops.HashFNV1a32)
}

// encodings returns the encoding of every number of bytes below n.
func encodings(n int, encode func([]byte) string) []string {
	return times(n, func(i int) string { return encode(plain(i)) })
}

// radixClasses are the classes of every decoder that reads digits.
func radixClasses(encode func([]byte) string) []class {
	digits := encode(plain(240))
	return []class{
		{"every length to 256", times(257, func(n int) string { return digits[:n] })},
		{"well formed", encodings(200, encode)},
		{"1 to 7 padding characters", times(7*24, func(i int) string { return digits[:i/7] + strings.Repeat("=", 1+i%7) })},
		{"only padding", times(130, func(n int) string { return strings.Repeat("=", n) })},
		{"a foreign byte among digits", times(256, func(b int) string { return digits[:b%67] + byteString(b) + digits[b%67+1:72] })},
		{"digits and foreign bytes in turn", times(130, func(n int) string {
			return join(n, func(i int) string { return digits[i:i+1] + byteString(128+(i*37+n)%176) })
		})},
		{"well formed, ending at an edge", times(36, func(i int) string {
			return encode(plain([]int{chunkBytes, batchBytes, 2 * batchBytes}[i/12]*240/len(digits) + i%12 - 6))
		})},
	}
}

func base64Corpus() *corpus {
	return &corpus{
		classes: append(radixClasses(base64.StdEncoding.EncodeToString),
			class{"whole groups of four", times(120, func(n int) string { return base64.StdEncoding.EncodeToString(plain(3 * n)) })},
			class{"the URL alphabet", append(encodings(100, base64.RawURLEncoding.EncodeToString), "-_+/")},
			class{"bits left over by the padding", times(256, func(i int) string { return []string{"Q", "QU"}[i/128] + byteString(i%128) + "=="[i/128:] })},
			class{"padding and line breaks inside", []string{"Zg==Zg==", "Zm8=Zm8=", "=Zm9v", "Z=g=", "Zg=\n=", "Zm9v\r\nYmFy\r\n", "Zg==\n", " Z m 9 v "}},
		),
		fragments:  []string{"A", "Q", "z", "9", "+", "/", "-", "_", "ZXZhbA", "Zm9vYmFy", "d3JpdGUo", "MTIz", "\n", " ", "\xff", "."},
		filler:     "k",
		straddlers: []string{"Zg==", "m8=", "Z\r\ng=Zg"},
		stretches: []stretch{
			{open: "/"}, {open: "ZXZh", after: "bA=="}, {before: "Zg", open: "="}, {before: "Zg", open: "=", after: "Zg"},
			{before: "z", open: " ", after: "m9v"}, {before: "Zm", open: "\n", middle: "9", close: "!", after: "v"},
			{before: "Zg==", open: "QUJD"}, {before: "!", open: "QUJD", after: "QUJ"},
		},
	}
}

func base32Corpus() *corpus {
	return &corpus{
		classes: append(radixClasses(base32.StdEncoding.EncodeToString),
			class{"lower case", encodings(100, func(b []byte) string { return strings.ToLower(base32.StdEncoding.EncodeToString(b)) })},
		),
		fragments:  []string{"A", "Z", "z", "2", "7", "0", "1", "8", "MZXW6YTB", "mzxw6", "=", "\n", "\xff"},
		filler:     "K",
		straddlers: []string{"MZXW6==="},
		stretches:  []stretch{{open: "7"}, {before: "MY", open: "="}, {before: "MY", open: "=", after: "MY"}},
	}
}

func hexCorpus() *corpus {
	return &corpus{
		classes: append(radixClasses(hex.EncodeToString),
			class{"odd length", encodings(130, func(b []byte) string { return hex.EncodeToString(b) + "f" })},
			class{"mixed case", times(130, func(n int) string {
				return join(n, func(i int) string { return formatted([]string{"%x", "%X"}[i%2])(10 + (i*i+n)%6) })
			})},
			class{"all 256 pairs", append(times(256, formatted("%02x")), join(256, formatted("%02x")), join(256, formatted("%02X")))},
		),
		fragments:  []string{"0", "9", "a", "f", "A", "F", "g", "G", "/", ":", "@", "`", "6576616c", `\x`, "0x", " ", "\xe1"},
		filler:     "c",
		straddlers: []string{"4a6B"},
		stretches:  []stretch{{open: "f"}, {before: "4", open: "z", after: "1"}},
	}
}

func jwtCorpus() *corpus {
	encode := base64.RawURLEncoding.EncodeToString
	return &corpus{
		classes: []class{
			{"tokens", times(144, func(i int) string { return encode(plain(i/12)) + "." + encode(plain(i%12)) + "." + encode(plain(32)) })},
			{"too few or too many parts", []string{".", "..", "...", "e30", "e30.", ".e30", "e30.e30", "e30.e30.", "e30.e30.c2ln.e30.e30"}},
			{"padding and line breaks", []string{"e30=.e30=.c2ln", "Zg==.Zg==", "e3\n0.e\r\n30.", " e30 . e30 ", "+/+/.-_-_"}},
		},
		fragments:  []string{"eyJhbGciOiJub25lIn0", "e30", "Z", "-", "_", "+", "=", "\n", "QUJD", "x", "9", "."},
		filler:     "k",
		straddlers: []string{"e30.e30.c2"},
		stretches: []stretch{
			{open: "e", middle: ".", close: "y", after: ".sig"}, {before: "e30.", open: "QUJD"}, {before: "e30.e30.", open: "QUJD"},
			{before: "z", open: " ", middle: "g.z", close: " ", after: "g"}, {open: "."},
		},
	}
}

func hashCorpus() *corpus {
	return &corpus{
		classes:    []class{{"every length to 256", encodings(257, func(b []byte) string { return string(b) })}},
		fragments:  []string{"\x00", "\xff", "a", "foobar", "\x80\x00\x00"},
		filler:     "\x00",
		straddlers: []string{"12345"},
		stretches:  []stretch{{open: "\x00"}, {open: "\xff"}, {open: "abc"}},
	}
}
