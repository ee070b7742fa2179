// Command rigid generates the inner loops of package rigid: package impulse's arithmetic, with a constraint in each lane.
package main

import (
	"unsafe"

	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/asm/vmath/vec3"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/rigid/impulse"
)

//go:generate go run .

func main() {
	simd.Generate("../../../internal/kernel/rigid", fetch, prepare, warm, relax, relaxBack, totals)
}

var float32s = []simd.Elem{simd.F32}

// These variables exist so that a pointer to one of their fields can name its offset.
var (
	constraint impulse.Constraint
	contact    impulse.Contact
	frame      impulse.Frame
	motion     impulse.Motion
	rules      impulse.Rules
)

// words returns the size of a value in 32-bit words.
func words[T any](value T) int { return int(unsafe.Sizeof(value)) / 4 }

// wordOf returns how many words into a struct one of its fields lies.
func wordOf[S, F any](whole *S, field *F) int {
	return int(uintptr(unsafe.Pointer(field))-uintptr(unsafe.Pointer(whole))) / 4
}

// A bundle is a cursor on transposed constraints.
type bundle struct {
	*simd.Builder
	start simd.Ptr
}

func field[F any](c bundle, f *F) simd.Ptr { return c.start.AtVector(wordOf(&constraint, f)) }

func (c bundle) get(f *geom.Vec3) vec3.V    { return vec3.Load(field(c, f), c.Lanes()) }
func (c bundle) set(f *geom.Vec3, v vec3.V) { v.Store(field(c, f), c.Lanes()) }

// prefetchBytes is how far ahead the bundles are fetched. Those of a large scene come from the last cache or beyond,
// and half this distance does not cover a busy memory's latency.
const prefetchBytes = 12 << 10

// prefetcher returns a function that fetches a bundle's worth of what lies ahead, over the given number of calls.
// All at once, the lines would fill the queue of misses and hold up the arithmetic.
func (c bundle) prefetcher(direction, calls int) func() {
	const lineWords = 16
	lines, line, call := words(constraint)*c.Lanes()/lineWords, 0, 0
	return func() {
		for call++; line < call*lines/calls; line++ {
			c.start.At(direction*prefetchBytes/4 + line*lineWords).Prefetch()
		}
	}
}

// The directions of a sweep.
const (
	forward  = 1
	backward = -1
)

func eachBundle(b *simd.Builder, bundles simd.Ptr, direction int, body func(c bundle)) {
	b.AllowSpills()
	size, c, left := words(constraint)*b.Lanes(), bundle{b, bundles.Copy()}, bundles.Len().Copy()
	if direction == backward {
		c.start.AdvanceBytes(bundles.Bytes(left.Plus(-size)))
	}
	b.Blocks(left, size, func() {
		body(c)
		c.start.Advance(direction * size)
	})
}
