package simd

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/x86"

	"github.com/throughput/throughput/asm/regalloc"
)

// A pool is the read-only data of one assembly file.
type pool struct {
	data    []byte
	offsets map[string]int
}

// poolRegister holds the address of the pool throughout an arm64 routine that has constants. Only calls need it
// otherwise, and a routine makes none.
const poolRegister = "R17"

// add returns the address of data, which is aligned to its length if that is a vector's.
func (p *pool) add(data []byte, align int) operand.Mem {
	offset, ok := p.offsets[string(data)]
	if !ok {
		offset = roundUp(len(p.data), align)
		p.data = append(p.data, make([]byte, offset-len(p.data))...)
		p.data = append(p.data, data...)
		p.offsets[string(data)] = offset
	}
	return operand.NewDataAddr(operand.NewStaticSymbol("constants"), offset)
}

func (p *pool) String() string {
	if len(p.data) == 0 {
		return ""
	}
	data := slices.Concat(p.data, make([]byte, roundUp(len(p.data), 64)-len(p.data)))
	var text strings.Builder
	for offset := 0; offset < len(data); offset += 8 {
		if word := binary.LittleEndian.Uint64(data[offset:]); word != 0 {
			fmt.Fprintf(&text, "DATA constants<>+%d(SB)/8, $0x%016x\n", offset, word)
		}
	}
	fmt.Fprintf(&text, "GLOBL constants<>(SB), RODATA|NOPTR, $%d\n", len(data))
	return text.String()
}

func (b *Builder) addData(e Elem, n int, bits func(i int) uint64) operand.Mem {
	var data []byte
	for i := range n {
		data = append(data, binary.LittleEndian.AppendUint64(nil, bits(i))[:e.Size()]...)
	}
	return b.pool.add(data, b.Target.Bytes())
}

// Table returns the address of n constant elements with the given bits.
func (b *Builder) Table(e Elem, n int, bits func(i int) uint64) Ptr {
	x := b.NewInt()
	b.emit(parse(b.byArch("LEAQ ", "MOVD $")+b.addData(e, n, bits).Asm()+", R%w", x))
	x.reloadable()
	return x.Ptr(e)
}

// Zero returns a vector of T that is all zeros.
func (b *Builder) Zero() Vec { return b.ZeroOf(b.T) }

// ZeroOf returns a vector of e that is all zeros.
func (b *Builder) ZeroOf(e Elem) Vec {
	v := b.NewVec(e)
	if b.Target == NEON {
		b.arm("VMOVI $0, V%w.B16", v)
		b.last().Shared = true
	} else {
		b.x86(x86.VXORPS(v.X(), v.X(), v.X()))
	}
	v.reloadable()
	return v
}

// Const returns x as a T in every lane.
func (b *Builder) Const(x float64) Vec { return b.ConstOf(b.T, x) }

// ConstOf returns x as an e in every lane.
func (b *Builder) ConstOf(e Elem, x float64) Vec { return b.Bits(e, e.Encode(x)) }

// Bits returns the vector of e that has the given bits in every lane.
func (b *Builder) Bits(e Elem, bits uint64) Vec {
	return b.Pattern(e, func(int) uint64 { return bits })
}

// Iota returns the vector 0, 1, 2, ….
func (b *Builder) Iota(e Elem) Vec {
	return b.Numbers(e, func(lane int) float64 { return float64(lane) })
}

// Numbers returns the constant vector whose lanes have the given values.
func (b *Builder) Numbers(e Elem, value func(lane int) float64) Vec {
	return b.Pattern(e, func(lane int) uint64 { return e.Encode(value(lane)) })
}

// Pattern returns the constant vector whose lanes have the given bits.
func (b *Builder) Pattern(e Elem, bits func(lane int) uint64) Vec {
	address := b.addData(e, b.LanesOf(e), bits)
	h := b.hoisted
	if h == nil {
		return b.loadConstant(e, address)
	}
	if _, ok := h.constants[address.Disp]; !ok {
		h.constants[address.Disp] = b.loadConstant(e, address)
		h.loads, b.code = append(h.loads, b.last()), b.code[:len(b.code)-1]
	}
	return h.constants[address.Disp].As(e)
}

type hoisted struct {
	constants map[int]Vec // by their places in the pool
	loads     []*regalloc.Instr
}

// HoistConstants emits body, and on AVX-512 loads each of its constants once, before it. They then stay in registers as
// far as those last. Otherwise each use reads memory, and a constant whose lanes differ may span two cache lines.
// The body must not change a constant in place.
func (b *Builder) HoistConstants(body func()) {
	if b.Target != AVX512 || b.hoisted != nil {
		body()
		return
	}
	start := len(b.code)
	b.hoisted = &hoisted{constants: map[int]Vec{}}
	body()
	b.code, b.hoisted = slices.Insert(b.code, start, b.hoisted.loads...), nil
}

func (b *Builder) loadConstant(e Elem, address operand.Mem) Vec {
	v := b.NewVec(e)
	if b.Target == NEON {
		b.arm(fmt.Sprintf("FMOVQ %d(%s), F%%w", address.Disp, poolRegister), v)
		b.last().Shared = true // x86 reads a constant as part of the instruction that uses it
	} else {
		b.x86(x86.VMOVUPS(address, v.Reg()))
	}
	v.reloadable()
	v.value().Address = address.Asm()
	return v
}
