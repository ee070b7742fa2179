//go:build !opencl || !(linux || darwin || windows)

package cl

import (
	"errors"
	"runtime"
)

func openLibrary(string) (uintptr, error) {
	return 0, errors.New("this build for " + runtime.GOOS + " cannot load libraries")
}

func findSymbol(uintptr, string) uintptr { return 0 }

func callC(uintptr, []uintptr) uintptr { panic("cl: no driver is loaded") }

func keepSignalHandlers() (restore func()) { return func() {} }
