package simd

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/x86"
	"github.com/throughput/throughput/asm/regalloc"
)

// A Ptr is the address of an element. At, AtVector and Index give views that
// cost no instruction and move along with the pointer they came from.
type Ptr struct {
	variable
	Elem Elem

	offset int // in bytes
	index  *Int
	scale  int
	direct bool   // NEON adds the index as part of a vector's load or store, which cannot then be paired
	slice  string // the parameter that it stands for, if any
}

// Ptr returns x as the address of an e.
func (x Int) Ptr(e Elem) Ptr { return Ptr{variable: x.variable, Elem: e} }

// Address returns p as an Int, which [Int.Ptr] undoes. It must not outlive the kernel's call.
func (p Ptr) Address() Int { return p.plain().base() }

// As returns p as the address of an e.
func (p Ptr) As(e Elem) Ptr {
	p.Elem = e
	return p
}

// At returns the address n elements on.
func (p Ptr) At(n int) Ptr {
	p.offset += n * p.Elem.Size()
	return p
}

// AtVector returns the address n vectors on.
func (p Ptr) AtVector(n int) Ptr { return p.At(n * p.b.LanesOf(p.Elem)) }

// Index returns the address i elements on.
func (p Ptr) Index(i Int) Ptr { return p.indexed(i, p.Elem.Size()) }

// Skip returns the address that lies the given number of bytes on.
func (p Ptr) Skip(bytes Int) Ptr { return p.indexed(bytes, 1) }

func (p Ptr) indexed(i Int, scale int) Ptr {
	p = p.withoutIndex()
	p.index, p.scale, p.direct = &i, scale, false
	return p
}

// Bytes returns the size in bytes of n elements of p's type.
func (p Ptr) Bytes(n Int) Int { return n.Shl(p.Elem.log2Size()) }

// Copy returns a pointer to the same element that moves on its own.
func (p Ptr) Copy() Ptr {
	if p.b.Target != NEON {
		x := p.b.NewInt()
		p.b.x86(x86.LEAQ(p.Mem(), x.Reg()))
		return x.Ptr(p.Elem)
	}
	p = p.withoutIndex()
	if p.offset == 0 {
		return p.base().Copy().Ptr(p.Elem)
	}
	return p.base().Plus(p.offset).Ptr(p.Elem)
}

// Set moves p, which must be no view, to q.
func (p Ptr) Set(q Ptr) {
	if p.offset != 0 || p.index != nil {
		fail("Set on a view of a pointer")
	}
	p.base().Set(q.Copy().base())
}

// Advance moves p on by n elements.
func (p Ptr) Advance(n int) { p.base().Set(p.base().Plus(n * p.Elem.Size())) }

// AdvanceBytes moves p on by a number of bytes.
func (p Ptr) AdvanceBytes(bytes Int) { p.base().Set(p.base().Add(bytes)) }

// Less is the condition that p lies before q.
func (p Ptr) Less(q Ptr) Cond { return p.plain().base().Less(q.plain().base()) }

func (p Ptr) base() Int { return Int{p.variable} }

// Mem is p as an operand for [Builder.X86].
func (p Ptr) Mem() operand.Mem {
	m := operand.Mem{Base: p.base().Reg(), Disp: p.offset}
	if p.index != nil {
		m = m.Idx(p.index.Reg(), uint8(p.scale))
	}
	return m
}

// withoutIndex returns p as a register and a constant offset.
func (p Ptr) withoutIndex() Ptr {
	if p.index == nil {
		return p
	}
	if p.b.Target != NEON {
		return p.Copy()
	}
	sum := p.b.NewInt()
	p.b.arm(fmt.Sprintf("ADD R%%r<<%d, R%%r, R%%w", bits.TrailingZeros(uint(p.scale))), *p.index, p, sum)
	p.b.last().Shared = true
	return Ptr{variable: sum.variable, Elem: p.Elem, offset: p.offset}
}

// plain returns p as a register alone.
func (p Ptr) plain() Ptr {
	if p.offset == 0 && p.index == nil {
		return p
	}
	return p.Copy()
}

func (p Ptr) armLoad(op, register string, dst Value) {
	p = p.withoutIndex()
	p.b.arm(fmt.Sprintf("%s %d(R%%r), %s%%w", op, p.offset, register), p, dst)
}

func (p Ptr) armStore(op, register string, src Value) {
	p = p.withoutIndex()
	p.b.arm(fmt.Sprintf("%s %s%%r, %d(R%%r)", op, register, p.offset), src, p)
}

// Load returns the vector at p, which need not be aligned.
func (p Ptr) Load() Vec {
	v := p.b.NewVec(p.Elem)
	switch {
	case p.direct && p.offset == 0:
		p.b.arm("ldr q%w, [x%r, x%r]", v, p, *p.index)
	case p.b.Target == NEON:
		p.armLoad("FMOVQ", "F", v)
	default:
		p.b.x86(x86.VMOVUPS(p.Mem(), v.Reg()))
		load := p.b.last()
		load.Loads = strings.TrimSuffix(strings.TrimPrefix(load.Text, "VMOVUPS "), ", "+regalloc.Hole)
	}
	return v
}

// Store writes v at p, which need not be aligned.
func (p Ptr) Store(v Vec) {
	switch {
	case p.direct && p.offset == 0:
		p.b.arm("str q%r, [x%r, x%r]", v, p, *p.index)
	case p.b.Target == NEON:
		p.armStore("FMOVQ", "F", v)
	default:
		p.b.x86(x86.VMOVUPS(v.Reg(), p.Mem()))
	}
}

// LoadWhere returns the lanes at p where m holds, and those of other elsewhere, for lanes of 32 or 64 bits.
// Without [Target.HasMaskedMemory] it reads the whole vector.
func (p Ptr) LoadWhere(m Mask, other Vec) Vec {
	if !p.b.Target.HasMaskedMemory() {
		return m.Select(p.Load(), other)
	}
	v := other.Copy()
	p.b.x86(byWidth(p.Elem, x86.VMOVUPS, x86.VMOVUPD)(p.Mem(), m.Reg(), v.Reg()))
	return v
}

// StoreWhere writes the lanes of v where m holds, for lanes of 32 or 64 bits. Without [Target.HasMaskedMemory]
// it reads the others and writes them back.
func (p Ptr) StoreWhere(m Mask, v Vec) {
	if !p.b.Target.HasMaskedMemory() {
		p.Store(m.Select(v, p.Load()))
		return
	}
	p.b.x86(byWidth(p.Elem, x86.VMOVUPS, x86.VMOVUPD)(v.Reg(), m.Reg(), p.Mem()))
}

// Stream writes v at p, which must be aligned, past the caches. A kernel that
// streams ends with [Builder.Fence].
func (p Ptr) Stream(v Vec) {
	if p.b.Target == NEON {
		p.Store(v) // Arm cores notice runs of stores by themselves
	} else {
		p.b.x86(x86.VMOVNTPS(v.Reg(), p.Mem()))
	}
}

// Fence orders streamed stores before any later store.
func (b *Builder) Fence() {
	if b.Target != NEON {
		b.x86(x86.SFENCE())
	}
}

// Broadcast returns the element at p in every lane.
func (p Ptr) Broadcast() Vec {
	v := p.b.NewVec(p.Elem)
	if p.b.Target == NEON {
		p.b.arm("VLD1R (R%r), [V%w."+bySize(p.Elem, "B16", "H8", "S4", "D2")+"]", p.plain(), v)
	} else {
		p.b.x86(bySize(p.Elem, x86.VPBROADCASTB, x86.VPBROADCASTW, x86.VBROADCASTSS, x86.VBROADCASTSD)(p.Mem(), v.Reg()))
	}
	return v
}

// StoreFirst writes the first lane of v at p.
func (p Ptr) StoreFirst(v Vec) {
	if p.b.Target == NEON {
		p.armStore(byWidth(p.Elem, "FMOVS", "FMOVD"), "F", v)
	} else {
		p.b.x86(byWidth(p.Elem, x86.VMOVSS, x86.VMOVSD)(v.X(), p.Mem()))
	}
}

// LoadInt returns the integer at p.
func (p Ptr) LoadInt() Int {
	e, x := p.Elem, p.b.NewInt()
	switch {
	case p.b.Target == NEON && e.IsUnsigned():
		p.armLoad(bySize(e, "MOVBU", "MOVHU", "MOVWU", "MOVD"), "R", x)
	case p.b.Target == NEON:
		p.armLoad(bySize(e, "MOVB", "MOVH", "MOVW", "MOVD"), "R", x)
	case e.IsUnsigned():
		p.b.x86(bySize(e, x86.MOVBQZX, x86.MOVWQZX, x86.MOVLQZX, x86.MOVQ)(p.Mem(), x.Reg()))
	default:
		p.b.x86(bySize(e, x86.MOVBQSX, x86.MOVWQSX, x86.MOVLQSX, x86.MOVQ)(p.Mem(), x.Reg()))
	}
	return x
}

// StoreInt writes x at p, cut to the element's size.
func (p Ptr) StoreInt(x Int) {
	if p.b.Target == NEON {
		p.armStore(bySize(p.Elem, "MOVB", "MOVH", "MOVW", "MOVD"), "R", x)
	} else {
		p.b.x86(bySize(p.Elem, x86.MOVB, x86.MOVW, x86.MOVL, x86.MOVQ)(x.Low(p.Elem), p.Mem()))
	}
}

// AddInt adds x to the integer at p, which has 32 or 64 bits. It is not atomic.
func (p Ptr) AddInt(x Int) {
	if p.b.Target == NEON {
		p.StoreInt(p.LoadInt().Add(x))
	} else {
		p.b.x86(byWidth(p.Elem, x86.ADDL, x86.ADDQ)(x.Low(p.Elem), p.Mem()))
	}
}

// Increment is [Ptr.AddInt] of 1.
func (p Ptr) Increment() {
	if p.b.Target == NEON {
		p.StoreInt(p.LoadInt().Plus(1))
	} else {
		p.b.x86(byWidth(p.Elem, x86.ADDL, x86.ADDQ)(operand.U8(1), p.Mem()))
	}
}

// Prefetch asks for the cache line at p. It never faults.
func (p Ptr) Prefetch() { p.prefetch(x86.PREFETCHT0, "PLDL1KEEP") }

// PrefetchFar is Prefetch into the second-level cache only.
func (p Ptr) PrefetchFar() { p.prefetch(x86.PREFETCHT1, "PLDL2KEEP") }

func (p Ptr) prefetch(amd64 func(operand.Op) (*ir.Instruction, error), arm64 string) {
	if p.b.Target != NEON {
		p.b.x86(amd64(p.Mem()))
		return
	}
	if p = p.withoutIndex(); p.offset < 0 || p.offset%8 != 0 || p.offset >= 1<<15 {
		p = p.Copy()
	}
	p.b.arm(fmt.Sprintf("PRFM %d(R%%r), %s", p.offset, arm64), p)
}

// Rows are the starts of consecutive rows of a matrix, which advance together.
type Rows struct {
	bases   []Ptr
	perBase int
	stride  Int
}

// Rows returns n rows that start at p and lie strideBytes apart. On x86, three
// share one register.
func (p Ptr) Rows(n int, strideBytes Int) Rows {
	r := Rows{bases: []Ptr{p.Copy()}, perBase: 3, stride: strideBytes}
	if p.b.Target == NEON {
		r.perBase = 1
	}
	for i := r.perBase; i < n; i += r.perBase {
		r.bases = append(r.bases, r.At(i-1).Skip(strideBytes).Copy())
	}
	return r
}

// At returns the start of row i.
func (r Rows) At(i int) Ptr {
	if i%r.perBase == 0 {
		return r.bases[i/r.perBase]
	}
	return r.bases[i/r.perBase].indexed(r.stride, i%r.perBase)
}

// Advance moves every row on by n elements.
func (r Rows) Advance(n int) {
	for _, p := range r.bases {
		p.Advance(n)
	}
}
