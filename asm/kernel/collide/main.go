// Command collide generates the inner loops of package collide: those of package contact, for SIMD and OpenCL,
// and GJK.
//
// A step of GJK has three phases. The first sets the support queries and the last advances the simplex, each with a pair
// in each lane. The search between them spends a whole vector on each pair's vertices, which need no gather that way,
// and whose number may differ from pair to pair.
package main

import (
	"unsafe"

	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/asm/spmd"
	"github.com/throughput/throughput/asm/vmath/vec3"
	"github.com/throughput/throughput/internal/kernel/collide/convex"
)

//go:generate go run .

func main() {
	p := spmd.NewProgram(spmd.Load("internal/kernel/collide/contact"))
	p.Kernels("CheckObject", "PlaceObject", "FindCentre", "FitLeaves", "FitNodes", "KeepPairs", "FindPairs", "AddUp", "Spread", "ListPairs", "Collide",
		"CountCouple", "WriteCouple", "CountReport", "WriteReport", "CheckRay", "CastRay")
	for _, test := range []string{"RoundRound", "BoxRound", "BoxBox"} {
		p.Vectorize(test, "Slot."+test, false)
	}
	p.Write("internal/kernel/collide", step, farthest, alone)
}

var step = simd.Kernel{
	Name:  "Step",
	Doc:   "takes one step of GJK in every lane of w, and returns a bit for each lane that has finished.",
	Types: []simd.Elem{simd.F32},
	Body: func(b *simd.Builder) {
		b.AllowSpills()
		start := b.Pointer("w", "*wave", simd.F32)
		cells, vertices := b.SliceOf("cells", simd.I32), b.Slice("vertices")
		// across visits the lanes from the last to the first.
		across := func(stride int, body func(w wave)) {
			w := wave{b, start.At(convex.Width - stride).Copy()}
			b.Repeat(b.Number(convex.Width/stride), func() {
				body(w)
				w.lanes.Advance(-stride)
			})
		}
		across(b.Lanes(), wave.setQueries)
		across(1, func(w wave) {
			w.prefetch(&layout.A, cells, vertices)
			w.prefetch(&layout.B, cells, vertices)
		})
		across(1, func(w wave) {
			w.search(&layout.A, cells, vertices)
			w.search(&layout.B, cells, vertices)
		})
		done := b.Number(0).Copy()
		across(b.Lanes(), func(w wave) {
			finished := w.advance().Bits()
			done.Set(done.Shl(b.Lanes()).Add(finished))
		})
		b.ReturnInt(done)
	},
}

// layout exists so that a pointer to one of its fields can name that field's offset.
var layout convex.Wave

// A wave is a cursor on some lanes of a convex.Wave.
type wave struct {
	*simd.Builder
	lanes simd.Ptr
}

// field returns the cursor's place in a field of layout.
func field[T any](w wave, f *T) simd.Ptr {
	return w.lanes.At(int(uintptr(unsafe.Pointer(f))-uintptr(unsafe.Pointer(&layout))) / 4)
}

func (w wave) get(f *convex.Vectors) vec3.V    { return vec3.Load(field(w, f), convex.Width) }
func (w wave) set(f *convex.Vectors, v vec3.V) { v.Store(field(w, f), convex.Width) }
