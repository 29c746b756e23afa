package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"vyred/internal/archive"
	"vyred/internal/report"
	"vyred/internal/workspace"
	"vyred/ops"
	"vyred/scan"
)

// standardInput is the path that stands for standard input.
const standardInput = "-"

var errTooLarge = fmt.Errorf("larger than the limit of %d MiB", ops.MaxInput>>20)

// read returns the bytes of a file or of standard input. Its errors name the path.
func (c *console) read(path string) ([]byte, error) {
	if path == standardInput {
		data, err := c.readStandardInput()
		if err == nil && len(data) > ops.MaxInput {
			return nil, fmt.Errorf("standard input: %w", errTooLarge)
		}
		return data, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, pathError(path, err)
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, pathError(path, err)
	case info.IsDir():
		return nil, fmt.Errorf("%s: is a folder, not a file", path)
	case info.Size() > ops.MaxInput:
		return nil, pathError(path, errTooLarge)
	}
	data, err := readPastLimit(file, info.Size())
	if err == nil && len(data) > ops.MaxInput {
		err = errTooLarge
	}
	if err != nil {
		return nil, pathError(path, err)
	}
	return data, nil
}

// readStandardInput stops one byte past the limit.
func (c *console) readStandardInput() ([]byte, error) {
	if report.IsTerminal(c.in) {
		c.notify("reading standard input; end it with Ctrl-D (Windows: Ctrl-Z, Enter)")
	}
	data, err := readPastLimit(c.in, 0)
	if err != nil {
		return nil, pathError("standard input", err)
	}
	return data, nil
}

// standardInputAs returns standard input as a text, or as an archive if its name or its start says so.
func (c *console) standardInputAs(name string) (input workspace.Input, err error) {
	input.Name = name
	if report.IsTerminal(c.in) || scan.LanguageOf(name) != nil {
		input.Data, err = c.readStandardInput()
		return input, err
	}
	redirected, in := restOfFile(c.in), bufio.NewReader(c.in)
	head, err := in.Peek(archive.HeadLen)
	switch kind := cmp.Or(archive.KindOf(name), archive.KindOfHead(head)); {
	case err != nil && !errors.Is(err, io.EOF):
	case kind == archive.None:
		input.Data, err = readPastLimit(in, 0)
	case redirected != nil:
		input.Archive = archive.New(redirected, redirected.Size(), kind)
	default:
		input.Archive, err = archive.FromStream(in, kind)
	}
	if err != nil {
		return input, pathError("standard input", err)
	}
	return input, nil
}

// restOfFile returns what is left of a regular file, or nil for a pipe.
func restOfFile(r io.Reader) *io.SectionReader {
	file, isFile := r.(*os.File)
	if !isFile {
		return nil
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	offset, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil
	}
	return io.NewSectionReader(file, offset, info.Size()-offset)
}

func readPastLimit(r io.Reader, expected int64) ([]byte, error) {
	r = io.LimitReader(r, ops.MaxInput+1)
	if expected == 0 {
		return io.ReadAll(r)
	}
	buffer := bytes.NewBuffer(make([]byte, 0, expected+bytes.MinRead))
	_, err := buffer.ReadFrom(r)
	return buffer.Bytes(), err
}

// pathError names the path as the user gave it, and drops the system call.
func pathError(path string, err error) error { return fmt.Errorf("%s: %w", path, withoutPath(err)) }

func withoutPath(err error) error {
	if wrapped, ok := errors.AsType[*fs.PathError](err); ok {
		return wrapped.Err
	}
	return err
}
