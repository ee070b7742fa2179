package scratch

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// systemMemory returns the commit limit: physical memory and the page file.
func systemMemory() uint64 {
	var status struct { // MEMORYSTATUSEX
		length, _     uint32
		_, _          uint64
		totalPageFile uint64
		_             [4]uint64
	}
	status.length = uint32(unsafe.Sizeof(status))
	query := windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx")
	if ok, _, _ := query.Call(uintptr(unsafe.Pointer(&status))); ok == 0 {
		return unknownMemory
	}
	return status.totalPageFile
}

// canMap reports whether the system would commit so many more bytes, also under the limit of a job.
func canMap(size int) bool {
	p, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	return err == nil && windows.VirtualFree(p, 0, windows.MEM_RELEASE) == nil
}
