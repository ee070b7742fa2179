package simd

import (
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/x86"
)

// A Tail is the first few lanes of a vector. Loads and stores through it touch
// no other memory.
type Tail struct {
	n    Int
	mask Mask
}

// Tail returns the first n lanes of type e, for n from 0 to a whole vector.
// AVX2 and NEON have it for 32- and 64-bit lanes only.
func (b *Builder) Tail(e Elem, n Int) Tail {
	switch b.Target {
	case AVX2:
		return Tail{mask: b.Iota(e.Signed()).Less(n.Splat(e.Signed()))}
	case AVX512:
		bits, mask := b.NewInt(), b.NewMask(e)
		b.x86(x86.BZHIQ(n.Reg(), b.Number(-1).Reg(), bits.Reg()))
		b.x86(x86.KMOVQ(bits.Reg(), mask.Reg()))
		return Tail{mask: mask}
	}
	return Tail{n: n.Copy()}
}

// LoadTail returns the lanes of t from p, and zeros after them.
func (p Ptr) LoadTail(t Tail) Vec {
	b, e := p.b, p.Elem
	if b.Target == NEON {
		v := b.ZeroOf(e)
		p.laneByLane(t, v, "VLD1.P %d(R16), V%%m.%s[%d]")
		return v
	}
	v := b.NewVec(e)
	if b.Target == AVX2 {
		b.x86(byWidth(e, x86.VMASKMOVPS, x86.VMASKMOVPD)(p.Mem(), t.mask.Reg(), v.Reg()))
	} else {
		b.x86(bySize(e, x86.VMOVDQU8_Z, x86.VMOVDQU16_Z, x86.VMOVUPS_Z, x86.VMOVUPD_Z)(p.Mem(), t.mask.Reg(), v.Reg()))
	}
	return v
}

// StoreTail writes the lanes of t from v to p.
func (p Ptr) StoreTail(t Tail, v Vec) {
	b, e := p.b, p.Elem
	switch b.Target {
	case AVX2:
		b.x86(byWidth(e, x86.VMASKMOVPS, x86.VMASKMOVPD)(v.Reg(), t.mask.Reg(), p.Mem()))
	case AVX512:
		b.x86(bySize(e, x86.VMOVDQU8, x86.VMOVDQU16, x86.VMOVUPS, x86.VMOVUPD)(v.Reg(), t.mask.Reg(), p.Mem()))
	case NEON:
		p.laneByLane(t, v, "VST1.P V%%r.%[2]s[%[3]d], %[1]d(R16)")
	}
}

// laneByLane emits move for each lane of t. It is a format that takes the
// element's size, its letter and the lane.
func (p Ptr) laneByLane(t Tail, v Vec, move string) {
	lanes := p.b.LanesOf(p.Elem)
	lines, values := []string{"MOVD R%r, R16"}, []Value{p.plain()}
	for lane := range lanes {
		lines = append(lines,
			fmt.Sprintf("CMP $%d, R%%r", lane),
			fmt.Sprintf("BLE %d(PC)", 3*(lanes-lane)-1),
			fmt.Sprintf(move, p.Elem.Size(), byWidth(p.Elem, "S", "D"), lane))
		values = append(values, t.n, v)
	}
	p.b.arm(strings.Join(lines, "\n"), values...)
}

// A Cursor is one vector's place in a sweep.
type Cursor struct {
	Slot int // counts the vectors of one unrolled step, to keep their sums apart
	tail *Tail
}

// TailCursor returns a cursor that reaches the lanes of t alone.
func TailCursor(slot int, t Tail) Cursor { return Cursor{slot, &t} }

// Whole reports whether the cursor reaches every lane.
func (c Cursor) Whole() bool { return c.tail == nil }

// Load returns the cursor's vector of p. Lanes past the end are zero.
func (c Cursor) Load(p Ptr) Vec {
	if c.tail != nil {
		return p.AtVector(c.Slot).LoadTail(*c.tail)
	}
	return p.AtVector(c.Slot).Load()
}

// Store writes the cursor's vector of p.
func (c Cursor) Store(p Ptr, v Vec) {
	if c.tail != nil {
		p.AtVector(c.Slot).StoreTail(*c.tail, v)
	} else {
		p.AtVector(c.Slot).Store(v)
	}
}

// An Advancer is a [Ptr] or [Rows].
type Advancer interface{ Advance(elements int) }

// Sweep runs body over n elements of type T, a vector at a time: unroll vectors
// a step, then single ones, then a partial one. It advances moving as it goes.
func (b *Builder) Sweep(n Int, unroll int, moving []Advancer, body func(at Cursor)) {
	left := n.Copy()
	steps := func(vectors int) {
		b.Blocks(left, vectors*b.Lanes(), func() {
			for slot := range vectors {
				body(Cursor{Slot: slot})
			}
			for _, p := range moving {
				p.Advance(vectors * b.Lanes())
			}
		})
	}
	if unroll > 1 {
		steps(unroll)
	}
	steps(1)
	b.If(left.Above(0), func() { body(TailCursor(0, b.Tail(b.T, left))) })
}

// Along lists what a sweep advances.
func Along(moving ...Advancer) []Advancer { return moving }
