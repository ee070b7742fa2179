//go:build opencl && (linux || darwin)

package cl

import (
	"os"
	"testing"
)

func TestDriverLeavesSignalHandlers(t *testing.T) {
	handlers := func() (all [len(signals.saved)][2]uint64) {
		keepSignalHandlers()()
		for sig, a := range signals.saved {
			all[sig] = [2]uint64(a[:])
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
