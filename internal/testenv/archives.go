package testenv

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"io"
	"slices"
	"strings"
)

// These write to memory, and so fail only on a mistake in a test.
func orPanic(err error) {
	if err != nil {
		panic(err)
	}
}

// Tar returns an archive of names, each followed by its text. A text that starts with "-> " makes a symbolic link.
func Tar(namesAndTexts ...string) string {
	var out strings.Builder
	w := tar.NewWriter(&out)
	for pair := range slices.Chunk(namesAndTexts, 2) {
		header, text := &tar.Header{Name: pair[0], Mode: 0o644, Size: int64(len(pair[1]))}, pair[1]
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			header.Typeflag, header.Linkname, header.Size, text = tar.TypeSymlink, target, 0, ""
		}
		orPanic(w.WriteHeader(header))
		_, err := io.WriteString(w, text)
		orPanic(err)
	}
	orPanic(w.Close())
	return out.String()
}

// Zip returns an archive of names, each followed by its text.
func Zip(namesAndTexts ...string) string {
	var out strings.Builder
	w := zip.NewWriter(&out)
	for pair := range slices.Chunk(namesAndTexts, 2) {
		entry, err := w.Create(pair[0])
		orPanic(err)
		_, err = io.WriteString(entry, pair[1])
		orPanic(err)
	}
	orPanic(w.Close())
	return out.String()
}

// Gzip compresses a text. Several of its results make one stream when they are joined.
func Gzip(text string) string {
	var out strings.Builder
	w := gzip.NewWriter(&out)
	_, err := io.WriteString(w, text)
	orPanic(err)
	orPanic(w.Close())
	return out.String()
}

// Tgz is Tar, compressed.
func Tgz(namesAndTexts ...string) string { return Gzip(Tar(namesAndTexts...)) }
