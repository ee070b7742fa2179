// Package rigid holds the inner loops of the public package of that name:
// assembly generated from asm/kernel/rigid, and its portable twin.
//
// A bundle is Lanes constraints, transposed: the first word of each, then the second of each, and so on. No two of
// them share a body that can move. In portable code a bundle is simply one constraint.
package rigid

import (
	"unsafe"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/rigid/impulse"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
)

type (
	contact = impulse.Contact
	frame   = impulse.Frame
	motion  = impulse.Motion
	rules   = impulse.Rules
)

// Words is the size of a constraint.
const Words = int(unsafe.Sizeof(impulse.Constraint{}) / 4)

const lanesGo = 1

// Put writes a constraint at a place among the bundles.
func Put(isa machine.ISA, bundles []float32, place int, c *impulse.Constraint) {
	lanes := Lanes(isa)
	words := mem.Cast[uint32](bundles[place/lanes*lanes*Words+place%lanes:])
	for i, word := range (*[Words]uint32)(unsafe.Pointer(c)) {
		words[i*lanes] = word
	}
}

// nth indexes an array that the assembly knows only by its start.
func nth[T any](first *T, i int32) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(first), uintptr(i)*unsafe.Sizeof(*first)))
}

// fetchGo does nothing, since Go has no such hint.
func fetchGo([]int32, *contact, int) {}

func prepareGo(bundles []float32, order []int32, contacts *contact, last int, frames *frame, rules *rules, spare int) {
	constraints := mem.Cast[impulse.Constraint](bundles)
	for i, id := range order {
		c, k := &constraints[i], nth(contacts, min(id, int32(last)))
		a, b := nth(frames, k.A), nth(frames, k.B)
		c.SetContact(k, a, b, rules)
		c.A, c.B = a.Slot(k.A, spare), b.Slot(k.B, spare)
	}
}

func warmGo(bundles []float32, motions *motion) {
	constraints := mem.Cast[impulse.Constraint](bundles)
	for i := range constraints {
		c := &constraints[i]
		c.Warm(nth(motions, c.A), nth(motions, c.B))
	}
}

func relaxGo(bundles []float32, motions *motion) {
	constraints := mem.Cast[impulse.Constraint](bundles)
	for i := range constraints {
		c := &constraints[i]
		c.Relax(nth(motions, c.A), nth(motions, c.B))
	}
}

func relaxBackGo(bundles []float32, motions *motion) {
	constraints := mem.Cast[impulse.Constraint](bundles)
	for i := len(constraints) - 1; i >= 0; i-- {
		c := &constraints[i]
		c.Relax(nth(motions, c.A), nth(motions, c.B))
	}
}

func totalsGo(dst *Total, bundles []float32) {
	constraints := mem.Cast[impulse.Constraint](bundles)
	for i := range constraints {
		*nth(dst, int32(i)) = Total{Vec3: constraints[i].Total()}
	}
}

// A Total is a constraint's whole impulse, padded to a quarter of a cache line.
type Total struct {
	geom.Vec3
	_ float32
}
