package cl

import (
	"fmt"
	"path"
	"runtime"
	"sync"
	"unsafe"

	"github.com/throughput/throughput/internal/native"
)

func load() error {
	if err := check(LoadLibrary, injected(LoadLibrary)); err != nil {
		return err
	}
	loading.Do(func() { loadErr = loadFirst(libraryNames(runtime.GOOS), &addresses) })
	return loadErr
}

var (
	loading sync.Once
	loadErr error
)

// loadFirst fills table from the first library that opens and has every entry point of OpenCL 1.1.
func loadFirst(names []string, table *[funcCount]uintptr) error {
	defer native.KeepSignalHandlers()()
	var first error
	for _, name := range names {
		err := loadLibrary(name, table)
		if err == nil {
			return nil
		}
		if first == nil {
			first = err
		}
	}
	return fmt.Errorf("%v: %w", LoadLibrary, first)
}

func loadLibrary(name string, table *[funcCount]uintptr) error {
	library, err := native.Open(name, native.Local)
	if err != nil {
		return err
	}
	for f := LoadLibrary + 1; f < funcCount; f++ {
		table[f] = native.Symbol(library, f.String())
		if table[f] == 0 && !funcs[f].optional {
			return fmt.Errorf("%s lacks %v", name, f)
		}
	}
	return nil
}

func libraryNames(goos string) []string {
	switch goos {
	case "windows":
		return []string{"OpenCL.dll"}
	case "darwin":
		return []string{"/System/Library/Frameworks/OpenCL.framework/OpenCL"}
	case "android":
		lib := "/lib"
		if unsafe.Sizeof(uintptr(0)) == 8 {
			lib = "/lib64"
		}
		// Mali's driver is a part of its graphics library, and PowerVR's has its own name.
		var names []string
		for _, name := range []string{"libOpenCL.so", "egl/libGLES_mali.so", "libGLES_mali.so", "libPVROCL.so"} {
			if path.Base(name) == name {
				names = append(names, name)
			}
			for _, root := range []string{"/vendor", "/system/vendor", "/system"} {
				names = append(names, path.Join(root, lib, name))
			}
		}
		return names
	}
	return []string{"libOpenCL.so.1", "libOpenCL.so"}
}
