package backend

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// sharedMemory is a section of the paging file, mapped by both processes.
type sharedMemory struct {
	bytes   []byte
	address uintptr
	section windows.Handle
}

// secReserve makes a section whose pages count against the system's limit only once they are committed.
const secReserve = 0x4000000

func createSharedMemory(size int) (*sharedMemory, error) {
	section, err := windows.CreateFileMapping(windows.InvalidHandle, nil, windows.PAGE_READWRITE|secReserve, uint32(size>>32), uint32(size), nil)
	if err != nil {
		return nil, err
	}
	m, err := mapSharedMemory(uintptr(section), size)
	if err != nil {
		_ = windows.CloseHandle(section)
	}
	return m, err
}

func mapSharedMemory(handle uintptr, size int) (*sharedMemory, error) {
	address, err := windows.MapViewOfFile(windows.Handle(handle), windows.FILE_MAP_WRITE, 0, 0, uintptr(size))
	if err != nil {
		return nil, err
	}
	return &sharedMemory{unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), size), address, windows.Handle(handle)}, nil
}

// commit makes pages usable in every view of the section.
func (m *sharedMemory) commit(e extent) error {
	_, err := windows.VirtualAlloc(m.address+uintptr(e.Offset), uintptr(e.Size), windows.MEM_COMMIT, windows.PAGE_READWRITE)
	return err
}

func (m *sharedMemory) unmap() {
	// Both fail only for what the calls above did not give.
	_ = windows.UnmapViewOfFile(m.address)
	_ = windows.CloseHandle(m.section)
}
