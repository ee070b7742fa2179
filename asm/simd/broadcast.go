package simd

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
)

// The linker aligns data to only 32 bytes, so in half of all builds each AVX-512 constant spans two cache lines, and
// reading it takes twice as long. Most constants are the same in every lane, and are read as one element instead.

var (
	readsConstant = regexp.MustCompile(`^(\w+) (?:\$\w+, )?constants<>(?:\+(\d+))?\(SB\), Z\d+(,|$)`)

	// broadcasts matches the instructions that can broadcast an element from memory. The element has eight bytes if
	// the expression captures the ending PD or Q, and otherwise four.
	broadcasts = regexp.MustCompile(`^V(?:(?:ADD|SUB|MUL|DIV|MIN|MAX|AND|OR|XOR|CMP|FN?M(?:ADD|SUB)\d{3})(?:PS|(PD))|` +
		`P(?:ADD|SUB|MULL|MINS|MAXS|CMP|BLENDM)(?:D|(Q)))$`)

	// bitwise matches the instructions that, without a mask, give the same result on elements of either size.
	bitwise = regexp.MustCompile(`^V(AND|OR|XOR)PS$`)
)

// broadcast rewrites an AVX-512 instruction to read one element of its constant, if that gives the same result.
func (p *pool) broadcast(line string) string {
	match := readsConstant.FindStringSubmatch(line)
	if match == nil {
		return line
	}
	opcode, operands := match[1], line[len(match[1]):]
	offset, _ := strconv.Atoi(match[2]) // none is 0
	data := p.data[offset:][:AVX512.Bytes()]
	repeats := func(size int) bool { return bytes.Equal(data[size:], data[:len(data)-size]) }
	kind := broadcasts.FindStringSubmatch(opcode)
	switch {
	case !repeats(8):
		return line
	case opcode == "VMOVUPS" && match[3] == "":
		return "VBROADCASTSD" + operands
	case kind != nil && (repeats(4) || kind[1]+kind[2] != ""):
		return opcode + ".BCST" + operands
	case bitwise.MatchString(opcode) && !strings.Contains(operands, "K"):
		return strings.TrimSuffix(opcode, "S") + "D.BCST" + operands
	}
	return line
}
