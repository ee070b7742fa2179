// Package machine reports what this processor offers: instruction sets and cache sizes.
package machine

import (
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sys/cpu"
)

// An ISA is an instruction set that the kernels are generated for.
type ISA uint8

// The instruction sets. Portable is plain Go and runs everywhere.
const (
	Portable ISA = iota
	AVX2         // with FMA, F16C, BMI1, BMI2 and POPCNT
	AVX512       // AVX2's, with the F, CD, BW, DQ and VL subsets
	NEON
)

// String returns the lower-case name, as THROUGHPUT_ISA spells it.
func (i ISA) String() string {
	switch i {
	case Portable:
		return "portable"
	case AVX2:
		return "avx2"
	case AVX512:
		return "avx512"
	case NEON:
		return "neon"
	}
	return "ISA(" + strconv.Itoa(int(i)) + ")"
}

// ParseISA is the inverse of [ISA.String]. It ignores case and hyphens.
func ParseISA(name string) (ISA, bool) {
	name = strings.ReplaceAll(strings.TrimSpace(name), "-", "")
	for i := Portable; i <= NEON; i++ {
		if strings.EqualFold(name, i.String()) {
			return i, true
		}
	}
	return Portable, false
}

// Has reports whether this build can run the instruction set on this processor.
func Has(i ISA) bool {
	switch i {
	case Portable:
		return true
	case AVX2:
		x := &cpu.X86
		return assembly && runtime.GOARCH == "amd64" &&
			x.HasAVX && x.HasAVX2 && x.HasFMA && x.HasF16C && x.HasBMI1 && x.HasBMI2 && x.HasPOPCNT
	case AVX512:
		// macOS enables AVX-512 lazily, and some versions lose the mask registers in a signal handler.
		x := &cpu.X86
		return Has(AVX2) && runtime.GOOS != "darwin" &&
			x.HasAVX512F && x.HasAVX512CD && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL
	case NEON:
		return assembly && runtime.GOARCH == "arm64" // every processor that Go's arm64 port runs on has it
	}
	return false
}

// Available lists the instruction sets that [Has] accepts, from Portable up to the best.
func Available() []ISA {
	var all []ISA
	for i := Portable; i <= NEON; i++ {
		if Has(i) {
			all = append(all, i)
		}
	}
	return all
}

// Best returns the widest available instruction set.
func Best() ISA {
	i := NEON
	for !Has(i) {
		i--
	}
	return i
}
