// Command volume generates the inner loops of package volume.
//
// Each lane is a ray. A batch of planes goes through phases, each a loop of its own whose iterations do not wait for one
// another: locate the samples, interpolate them, absorb light in those that may be seen, and shade those that were.
package main

import (
	"unsafe"

	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/internal/kernel/volume/raycast"
)

//go:generate go run .

func main() {
	simd.Generate("../../../internal/kernel/volume", aim, finish, composite, project, search, surface, section, enclose, approach)
}

var voxelTypes = []simd.Elem{simd.U8, simd.I16, simd.U16, simd.F32}

// These variables exist so that a pointer to one of their fields can name its offset.
var (
	frame  raycast.Frame
	packet raycast.Packet
	sample raycast.Sample
)

// field returns the place of a field of the model record in the record at p.
func field[R, F any](p simd.Ptr, model *R, f *F) simd.Ptr {
	return p.As(simd.U8).At(int(uintptr(unsafe.Pointer(f)) - uintptr(unsafe.Pointer(model)))).As(simd.F32)
}

// rays is a cursor on one vector of a packet's rays.
type rays struct {
	*simd.Builder
	frame, packet simd.Ptr
	lanes         simd.Ptr // packet, moved on by the rays before the cursor's
}

// declare declares the parameters that every kernel on packets begins with.
func declare(b *simd.Builder) rays {
	b.AllowSpills()
	return rays{Builder: b, frame: b.Pointer("f", "*frame", simd.F32), packet: b.Pointer("p", "*packet", simd.F32)}
}

// across runs body on each vector of the packet.
func (r rays) across(body func(r rays)) {
	r.lanes = r.packet.Copy()
	r.Repeat(r.Number(raycast.Width/r.LanesOf(simd.F32)), func() {
		body(r)
		r.lanes.Advance(r.LanesOf(simd.F32))
	})
}

func (r rays) number(x float64) simd.Vec { return r.ConstOf(simd.F32, x) }

// all returns a field of frame in every lane.
func (r rays) all(f *float32) simd.Vec { return field(r.frame, &frame, f).Broadcast() }

func (r rays) integer(f *int32) simd.Ptr { return field(r.frame, &frame, f).As(simd.I32) }

// at returns the cursor's place in a field of packet.
func (r rays) at(f *raycast.Lanes) simd.Ptr { return field(r.lanes, &packet, f) }

func (r rays) clamp(x, last simd.Vec) simd.Vec { return x.Max(r.number(0)).Min(last) }

// confined holds if the frame is.
func (r rays) confined() simd.Cond { return r.integer(&frame.Confined).LoadInt().Above(0) }

func lerp(a, b, t simd.Vec) simd.Vec { return b.Sub(a).MulAdd(t, a) }
