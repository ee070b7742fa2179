package simd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/throughput/throughput/asm/regalloc"
)

// A Target is an instruction set.
type Target int

// The targets.
const (
	AVX2 Target = iota
	AVX512
	NEON
)

var targets = []Target{AVX2, AVX512, NEON}

func (t Target) String() string { return [...]string{"AVX2", "AVX512", "NEON"}[t] }

// Bytes is the size of a vector.
func (t Target) Bytes() int { return [...]int{32, 64, 16}[t] }

// Registers is the number of vector registers.
func (t Target) Registers() int { return [...]int{16, 32, 32}[t] }

// HasMaskedMemory reports whether [Ptr.LoadWhere] and [Ptr.StoreWhere] touch only the chosen lanes.
// AVX2's masked stores do not count, as they are very slow on AMD's cores.
func (t Target) HasMaskedMemory() bool { return t == AVX512 }

func (t Target) arch() string { return [...]string{"amd64", "amd64", "arm64"}[t] }

// has reports whether t includes an x86 extension. The list is the one that
// package machine checks for at run time.
func (t Target) has(extension string) bool {
	base := []string{"MMX+", "CMOV", "SSE", "SSE2", "AVX", "AVX2", "FMA3", "F16C", "BMI", "BMI2", "POPCNT"}
	wide := []string{"AVX512F", "AVX512CD", "AVX512BW", "AVX512DQ", "AVX512VL"}
	return t != NEON && slices.Contains(base, extension) || t == AVX512 && slices.Contains(wide, extension)
}

// x86Names are the integer registers that have no number in Go's syntax.
var x86Names = strings.Fields("AX CX DX BX SP BP SI DI")

// machine describes t to the register allocator.
//
// On amd64, BP stays the frame pointer and R15 points at the aligned spill
// slots. On arm64, R16 is scratch within one operation, R17 points at the
// constants, and R18 and R27 to R30 belong to the platform, the assembler and the runtime.
func (t Target) machine() regalloc.Machine {
	var m regalloc.Machine
	m.Registers[regalloc.Vector] = span(0, t.Registers()-1)
	moves := []string{"MOVQ", "VMOVUPS", "KMOVQ"}
	prefixes := []string{"R", t.vectorPrefix(), "K"}
	m.Registers[regalloc.Integer] = append(span(0, 3), span(6, 14)...)
	m.Registers[regalloc.Predicate] = span(1, 7)
	m.Slot = func(slot int) string { return fmt.Sprintf("%d(R15)", slot*t.Bytes()) }
	if t == NEON {
		moves = []string{"MOVD", "FMOVQ"}
		m.Registers[regalloc.Integer] = append(span(0, 15), span(19, 26)...)
		m.Slot = func(slot int) string { return fmt.Sprintf("%d(RSP)", (slot+1)*t.Bytes()) }
	}
	m.Move = func(c regalloc.Class, dst, src int) string {
		if t == NEON && c == regalloc.Vector {
			return fmt.Sprintf("VMOV V%d.B16, V%d.B16", src, dst)
		}
		return fmt.Sprintf("%s %s%d, %[2]s%[4]d", moves[c], prefixes[c], src, dst)
	}
	m.Spill = func(c regalloc.Class, slot, src int) string {
		return fmt.Sprintf("%s %s%d, %s", moves[c], prefixes[c], src, m.Slot(slot))
	}
	m.Fill = func(c regalloc.Class, dst, slot int) string {
		return fmt.Sprintf("%s %s, %s%d", moves[c], m.Slot(slot), prefixes[c], dst)
	}
	return m
}

func (t Target) vectorPrefix() string { return [...]string{"Y", "Z", "F"}[t] }

func span(first, last int) []int {
	var numbers []int
	for n := first; n <= last; n++ {
		numbers = append(numbers, n)
	}
	return numbers
}
