//go:build opencl

package cl

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// openLibrary looks only in the system folder, where drivers install the loader.
func openLibrary(name string) (uintptr, error) {
	library, err := windows.LoadLibraryEx(name, 0, windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	return uintptr(library), err
}

// findSymbol returns 0 for a symbol that the library lacks.
func findSymbol(library uintptr, name string) uintptr {
	address, _ := windows.GetProcAddress(windows.Handle(library), name)
	return address
}

func callC(address uintptr, args []uintptr) uintptr {
	result, _, _ := syscall.SyscallN(address, args...)
	return result
}

// keepSignalHandlers has nothing to do: Windows chains exception handlers.
func keepSignalHandlers() (restore func()) { return func() {} }
