//go:build !((opencl || mpi) && (linux || darwin)) && !(opencl && windows)

package native

import (
	"errors"
	"runtime"
)

func Open(string, Scope) (uintptr, error) {
	return 0, errors.New("this build for " + runtime.GOOS + " cannot load libraries")
}

func Close(uintptr) error { return nil }

func Symbol(uintptr, string) uintptr { return 0 }

func Call(uintptr, []uintptr) uintptr { panic("native: no library is loaded") }

func KeepSignalHandlers() (restore func()) { return func() {} }
