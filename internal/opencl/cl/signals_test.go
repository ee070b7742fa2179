//go:build opencl && (linux || darwin)

package cl

import (
	"os"
	"testing"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/throughput/throughput/internal/native"
)

func TestDriverLeavesSignalHandlers(t *testing.T) {
	handlers := func() (all [32][2]uint64) {
		sigaction := native.Symbol(purego.RTLD_DEFAULT, "sigaction")
		for sig := range all {
			action := new([32]uint64) // holds any C library's struct, whose first two words have the handler
			purego.SyscallN(sigaction, uintptr(sig), 0, uintptr(unsafe.Pointer(action)))
			all[sig] = [2]uint64(action[:])
		}
		return all
	}
	before := handlers()
	if before == [len(before)][2]uint64{} {
		t.Fatal("no handler could be read")
	}
	devices, err := Devices()
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	context, err := NewContext(&devices[0])
	if err != nil {
		t.Fatal(err)
	}
	defer context.Release()
	program, err := context.Build("__kernel void nothing() {}", "")
	if err != nil {
		t.Fatal(err)
	}
	defer program.Release()
	if after := handlers(); after != before {
		t.Errorf("handlers were\n%x\nand are\n%x", before, after)
	}
}
