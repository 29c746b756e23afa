package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"vyred/internal/report"
	"vyred/ops"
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
func pathError(path string, err error) error {
	if wrapped, ok := errors.AsType[*fs.PathError](err); ok {
		err = wrapped.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
