package workspace

import (
	"errors"

	"vyred/scan"
)

// reader reads files into a batch's memory. It keeps the last folder open until leaveFolder.
type reader struct {
	// keepsStamps says that stamps are remembered, so each must be that of the very file that is read.
	keepsStamps bool
	in          *folder
	dir         dir
}

// errNoRoom sends a file back to the queue, with its size known. The first file of a batch has room if its size was.
var errNoRoom = errors.New("no room in this batch")

// read reads a file into the start of memory, if that has room for its map too.
func (r *reader) read(it *item, memory []byte) ([]byte, error) {
	h, err := r.open(it.file)
	if err != nil {
		return nil, err
	}
	defer h.close()
	if r.keepsStamps {
		err = restamp(it, h)
	} else if it.stamp.size == unknownSize {
		// A regular file gives less than was asked for only at its end.
		room := memory[:min(len(memory)/2&^127, largeFile)]
		n, _ := h.read(room)
		if n > 0 && n < len(room) {
			it.stamp.size = int64(n)
			return room[:n:n], nil
		}
		if err = restamp(it, h); err == nil && it.stamp.size > 0 {
			err = errNoRoom
		} else if errors.Is(err, errTooLarge) && scan.IsOtherData(it.file.language, room[:n]) {
			return room[:n:n], nil
		}
	}
	if err != nil {
		return nil, err
	}
	if text, tokens := slots(it.stamp.size); text+tokens > len(memory) {
		return nil, errNoRoom
	}
	size, limit := int(it.stamp.size), scan.MaxFileSize
	asOpened := r.keepsStamps && size >= hugeFile
	if asOpened {
		limit = size
	}
	data, err := readAll(h, memory[:size+1:size+1], limit)
	if asOpened && errors.Is(err, errTooLarge) {
		// It grows while it is read. What it held when it was opened is scanned, which takes no more memory.
		it.torn = true
		return memory[:size:size], nil
	}
	if err == nil && int64(len(data)) != it.stamp.size {
		err = restamp(it, h)
		it.stamp.size, it.torn = int64(len(data)), true
	}
	return data, err
}

func restamp(it *item, h handle) error {
	found, err := h.stat()
	switch {
	case err != nil:
		return err
	case found.kind != 0:
		return errors.New(notRegular(found.kind))
	case found.size > scan.MaxFileSize:
		return errTooLarge
	}
	it.stamp = found.stamp
	return nil
}

func (r *reader) open(f *file) (h handle, err error) {
	if source := f.source(); source != "" {
		return anywhere.open(source, false)
	}
	if r.in != f.folder {
		r.leaveFolder()
		if r.dir, err = openDir(f.folder.path); err != nil {
			return h, err
		}
		r.in = f.folder
	}
	return r.dir.open(f.name, false)
}

func (r *reader) leaveFolder() {
	if r.in != nil {
		r.dir.close()
		r.in = nil
	}
}
