//go:build opencl && windows

package native

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// Open looks only in the system folder, where drivers install the loader.
func Open(name string, _ Scope) (uintptr, error) {
	library, err := windows.LoadLibraryEx(name, 0, windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	return uintptr(library), err
}

func Close(library uintptr) error { return windows.FreeLibrary(windows.Handle(library)) }

// Symbol returns 0 for a symbol that the library lacks.
func Symbol(library uintptr, name string) uintptr {
	address, _ := windows.GetProcAddress(windows.Handle(library), name)
	return address
}

func Call(address uintptr, args []uintptr) uintptr {
	result, _, _ := syscall.SyscallN(address, args...)
	return result
}

// KeepSignalHandlers has nothing to do: Windows chains exception handlers.
func KeepSignalHandlers() (restore func()) { return func() {} }
