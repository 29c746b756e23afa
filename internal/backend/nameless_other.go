//go:build unix && !linux

package backend

import "os"

func namelessFile() (*os.File, error) {
	file, err := os.CreateTemp("", "vyred-gpu-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}
