package neon

import "strings"

// A size is the base-2 logarithm of an element's bytes.
type size int

const (
	b size = iota
	h
	s
	d
)

func (z size) bits() int { return 8 << z }

// spell fills in a pattern: T is a whole vector of the size, H its lower half,
// W a whole vector of the next size, and E one element.
func (z size) spell(pattern string) string {
	whole := []string{"16b", "8h", "4s", "2d", "1q"}
	half := []string{"8b", "4h", "2s", "1d"}
	return strings.NewReplacer("T", whole[z], "W", whole[z+1], "H", half[z], "E", "bhsd"[z:z+1]).Replace(pattern)
}

func register(shift int) field {
	return field{0, 31, func(r int) int { return r << shift }}
}

func general(shift int) field {
	return field{0, 30, func(r int) int { return r << shift }}
}

var (
	vd, vn, vm = register(0), register(5), register(16)
	rd, rn, rm = general(0), general(5), general(16)
)

// lane is an element's index in the imm5 field, which also carries its size.
func (z size) lane() field {
	return field{0, 16>>z - 1, func(i int) int { return (2*i + 1) << z << 16 }}
}

// sourceLane is an element's index in the imm4 field.
func (z size) sourceLane() field {
	return field{0, 16>>z - 1, func(i int) int { return i << z << 11 }}
}

// factorLane is the index of a multiplication by element, in the H and L bits.
func (z size) factorLane() field {
	return field{0, 16>>z - 1, func(i int) int {
		i <<= z - s
		return i>>1<<11 | i&1<<21
	}}
}

func (z size) leftShift() field {
	return field{0, z.bits() - 1, func(n int) int { return (z.bits() + n) << 16 }}
}

func (z size) rightShift() field {
	return field{1, z.bits(), func(n int) int { return (2*z.bits() - n) << 16 }}
}

type opcodes map[string]int

var forms = map[string]form{}

func add(operands string, z size, sizeBits int, ops opcodes, fields ...field) {
	for name, opcode := range ops {
		forms[name+" "+z.spell(operands)] = form{opcode | sizeBits, fields}
	}
}

func init() {
	addBitwise()
	for _, z := range []size{s, d} {
		addFloat(z)
	}
	for _, z := range []size{b, h, s, d} {
		addInteger(z)
		addMoves(z)
	}
	for _, z := range []size{b, h, s} {
		addNarrow(z)
	}
	for _, z := range []size{h, s} {
		add("v_.T, v_.T, v_.T", z, int(z)<<22, opcodes{"sqrdmulh": 0x6e20b400}, vd, vn, vm)
		add("v_.W, v_.H", z, int(z-h)<<22, opcodes{"fcvtl": 0x0e217800}, vd, vn)
		add("v_.H, v_.W", z, int(z-h)<<22, opcodes{"fcvtn": 0x0e216800}, vd, vn)
	}
	add("q_, [x_, x_]", b, 0, opcodes{"ldr": 0x3ce06800, "str": 0x3ca06800}, vd, rn, rm)
}

func addBitwise() {
	add("v_.T, v_.T, v_.T", b, 0, opcodes{
		"and": 0x4e201c00, "bic": 0x4e601c00, "orr": 0x4ea01c00, "eor": 0x6e201c00,
		"bsl": 0x6e601c00, "bit": 0x6ea01c00, "bif": 0x6ee01c00,
	}, vd, vn, vm)
	add("v_.T, v_.T", b, 0, opcodes{"not": 0x6e205800}, vd, vn)
	add("v_.T, {v_.T}, v_.T", b, 0, opcodes{"tbl": 0x4e000000, "tbx": 0x4e001000}, vd, vn, vm)
	add("v_.T, v_.T, v_.T, #_", b, 0, opcodes{"ext": 0x6e000000}, vd, vn, vm, b.sourceLane())
}

func addFloat(z size) {
	double := int(z-s) << 22
	add("v_.T, v_.T, v_.T", z, double, opcodes{
		"fadd": 0x4e20d400, "fsub": 0x4ea0d400, "fmul": 0x6e20dc00, "fdiv": 0x6e20fc00,
		"fmla": 0x4e20cc00, "fmls": 0x4ea0cc00, "fmin": 0x4ea0f400, "fmax": 0x4e20f400,
		"fcmeq": 0x4e20e400, "fcmge": 0x6e20e400, "fcmgt": 0x6ea0e400,
	}, vd, vn, vm)
	add("v_.T, v_.T", z, double, opcodes{
		"fabs": 0x4ea0f800, "fneg": 0x6ea0f800, "fsqrt": 0x6ea1f800,
		"frintm": 0x4e219800,
		"fcvtns": 0x4e21a800, "fcvtzs": 0x4ea1b800, "scvtf": 0x4e21d800,
	}, vd, vn)
	add("v_.T, v_.T, v_.E[_]", z, double, opcodes{
		"fmla": 0x4f801000, "fmls": 0x4f805000, "fmul": 0x4f809000,
	}, vd, vn, vm, z.factorLane())
}

func addInteger(z size) {
	sizeBits := int(z) << 22
	add("v_.T, v_.T, v_.T", z, sizeBits, opcodes{
		"add": 0x4e208400, "sub": 0x6e208400,
		"cmeq": 0x6e208c00, "cmgt": 0x4e203400, "cmhi": 0x6e203400, "cmtst": 0x4e208c00,
		"sqadd": 0x4e200c00, "uqadd": 0x6e200c00, "sqsub": 0x4e202c00, "uqsub": 0x6e202c00,
		"sshl": 0x4e204400, "ushl": 0x6e204400, "addp": 0x4e20bc00,
	}, vd, vn, vm)
	add("v_.T, v_.T", z, sizeBits, opcodes{"neg": 0x6e20b800}, vd, vn)
	add("v_.T, v_.T, #_", z, 0, opcodes{"shl": 0x4f005400}, vd, vn, z.leftShift())
	add("v_.T, v_.T, #_", z, 0, opcodes{"sshr": 0x4f000400, "ushr": 0x6f000400}, vd, vn, z.rightShift())
}

func addMoves(z size) {
	add("v_.T, v_.T, v_.T", z, int(z)<<22, opcodes{
		"zip1": 0x4e003800, "zip2": 0x4e007800, "uzp1": 0x4e001800, "uzp2": 0x4e005800,
		"trn1": 0x4e002800, "trn2": 0x4e006800,
	}, vd, vn, vm)
	add("v_.T, v_.E[_]", z, 0, opcodes{"dup": 0x4e000400}, vd, vn, z.lane())
	add("v_.E[_], v_.E[_]", z, 0, opcodes{"ins": 0x6e000400}, vd, z.lane(), vn, z.sourceLane())
	gp, wide := "w_", 0
	if z == d {
		gp, wide = "x_", 1<<30
	}
	add("v_.T, "+gp, z, 1<<z<<16, opcodes{"dup": 0x4e000c00}, vd, rn)
	add(gp+", v_.E[_]", z, wide, opcodes{"umov": 0x0e003c00}, rd, vn, z.lane())
}

// addNarrow adds the integer forms that have no 64-bit variant.
func addNarrow(z size) {
	sizeBits := int(z) << 22
	add("v_.T, v_.T, v_.T", z, sizeBits, opcodes{
		"mul": 0x4e209c00, "smin": 0x4e206c00, "smax": 0x4e206400, "umin": 0x6e206c00, "umax": 0x6e206400,
	}, vd, vn, vm)
	add("v_.T, v_.T", z, sizeBits, opcodes{"rev64": 0x4e200800}, vd, vn)
	add("E_, v_.T", z, sizeBits, opcodes{"addv": 0x4e31b800, "umaxv": 0x6e30a800, "uminv": 0x6e31a800}, vd, vn)
	add("v_.W, v_.H", z, 1<<z<<19, opcodes{"uxtl": 0x2f00a400, "sxtl": 0x0f00a400}, vd, vn)
	add("v_.H, v_.W", z, sizeBits, opcodes{"sqxtn": 0x0e214800, "sqxtun": 0x2e212800}, vd, vn)
	add("v_.W, v_.T", z, sizeBits, opcodes{"uaddlp": 0x6e202800}, vd, vn)
	add("v_.W, v_.H, v_.H", z, sizeBits, opcodes{"smull": 0x0e20c000, "umull": 0x2e20c000}, vd, vn, vm)
	add("v_.W, v_.T, v_.T", z, sizeBits, opcodes{"smull2": 0x4e20c000, "umull2": 0x6e20c000}, vd, vn, vm)
	wholeWidth := field{z.bits(), z.bits(), func(int) int { return 0 }}
	add("v_.W, v_.H, #_", z, sizeBits, opcodes{"shll": 0x2e213800}, vd, vn, wholeWidth)
}
