package main

import (
	"math"

	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/internal/kernel/volume/raycast"
)

var search = simd.Kernel{
	Name: "Search",
	Doc: "sets the Hit of each ray that has none to its first sample inside the isosurface, among count planes from\n" +
		"first on, at most a batch. It returns 0 if every ray has a hit or has left the volume.",
	Types: voxelTypes,
	Body: func(b *simd.Builder) {
		r, voxels := declare(b), b.Slice("voxels")
		first, count := b.ScalarOf("first", simd.F32), b.Int("count")
		going := b.Number(0).Copy()
		r.across(func(r rays) {
			none := r.number(math.Inf(1))
			searching := func(reached simd.Vec) simd.Mask {
				return r.at(&packet.Hit).Load().Equal(none).And(r.crosses()).And(reached.Less(r.at(&packet.Exit).Load()))
			}
			b.If(searching(first.Sub(r.number(1))).Any(), func() {
				hit, reached := r.at(&packet.Hit).Load(), first.Copy()
				stencil{r, voxels}.probe(first, r.number(1), count, func(s record, value simd.Vec) {
					reached.Set(s.at(&sample.Plane).Load())
					hit.Set(hit.Min(r.encloses(value).Select(reached, none)))
				})
				r.at(&packet.Hit).Store(r.crosses().Select(hit, none))
				going.Set(going.Add(searching(reached).Bits()))
			})
		})
		b.ReturnInt(going)
	},
}

var surface = simd.Kernel{
	Name:  "Surface",
	Doc:   "moves each Hit back to where its ray crosses the isosurface, and gives the ray the colour there.",
	Types: voxelTypes,
	Body: func(b *simd.Builder) {
		r, voxels, table := declare(b), b.Slice("voxels"), b.SliceOf("table", simd.F32)
		r.across(func(r rays) {
			found := func() simd.Mask { return r.at(&packet.Hit).Load().Less(r.number(math.Inf(1))) }
			b.If(found().Any(), func() {
				t := stencil{r, voxels}
				hit := t.refine(found().Select(r.at(&packet.Hit).Load(), r.at(&packet.Enter).Load()))
				r.at(&packet.Hit).Store(found().Select(hit, r.number(math.Inf(1))))
				r.at(&packet.Clear).Store(found().Select(r.number(0), r.number(1)))

				// A ray that is inside where it enters shows the flat face, and the others go on to be shaded.
				t.probe(hit, r.number(0), b.Number(1), func(s record, value simd.Vec) {
					curved := func() simd.Mask { return r.at(&packet.Enter).Load().Less(s.at(&sample.Plane).Load()) }
					entry := r.lookUp(s, lerp(value, r.all(&frame.Level), curved().Keep(r.all(&frame.Smooth))), table)
					flat := curved().Select(r.number(0), found().Keep(r.faceLight()))
					for c := range sample.Color {
						s.at(&sample.Color[c]).Store(entry[c])
						r.at(&packet.Color[c]).Store(entry[c].Mul(flat))
					}
					s.at(&sample.Weight).Store(curved().Keep(r.number(1)))
					r.want(s, curved())
				})
				t.shade(r.requeue(func(body func(record)) { r.eachPlane(b.Number(1), body) }))
			})
		})
	},
}

var section = simd.Kernel{
	Name:  "Section",
	Doc:   "gives each ray the table's premultiplied colour for its value on plane 0.",
	Types: voxelTypes,
	Body: func(b *simd.Builder) {
		r, voxels, table := declare(b), b.Slice("voxels"), b.SliceOf("table", simd.F32)
		r.across(func(r rays) {
			stencil{r, voxels}.probe(r.number(0), r.number(0), b.Number(1), func(s record, value simd.Vec) {
				entry, shown := r.lookUp(s, value, table), r.visible(value).And(r.crosses())
				for c := range sample.Color {
					r.at(&packet.Color[c]).Store(shown.Keep(entry[c]))
				}
				r.at(&packet.Clear).Store(r.number(1).Sub(shown.Keep(entry[3])))
			})
		})
	},
}

// crosses returns the rays that do not miss the volume.
func (r rays) crosses() simd.Mask { return r.at(&packet.Enter).Load().Less(r.at(&packet.Exit).Load()) }

func (r rays) encloses(value simd.Vec) simd.Mask {
	return r.all(&frame.Level).LessEqual(value).And(value.Less(r.number(math.Inf(1))))
}

// lookUp returns the table's entry for a value.
func (r rays) lookUp(s record, value simd.Vec, table simd.Ptr) (entry [4]simd.Vec) {
	s.entries().Store(r.entry(value).RoundToInt().Shl(2))
	for c, channel := range simd.GatherRecords(s.entries(), 4, table)[0] {
		entry[c] = channel.As(simd.F32)
	}
	return entry
}

// probe gives body the value on each of count planes that lie stride apart, and are confined to the rays.
func (t stencil) probe(first, stride simd.Vec, count simd.Int, body func(s record, value simd.Vec)) {
	plane := first.Copy()
	t.placeEach(count, func(s record) simd.Vec {
		confined := t.confine(plane)
		s.at(&sample.Plane).Store(confined)
		return confined
	}, func(record) { plane.Set(plane.Add(stride)) })
	starts := t.starts(middle...)
	t.eachPlane(count, func(s record) { body(s, t.value(s, starts)) })
}

// refine returns where the rays cross the isosurface, between a sample inside it and the plane before. It takes a
// batch of samples there, which unlike those of a bisection do not wait for one another, and interpolates.
func (t stencil) refine(inside simd.Vec) simd.Vec {
	from := t.number(-1).Sub(inside.Neg().Floor()).Max(t.at(&packet.Enter).Load())
	stride := inside.Sub(from).Mul(t.number(1.0 / (raycast.Batch - 1)))
	hit, before := inside.Copy(), t.number(math.Inf(1)).Copy()
	t.probe(from, stride, t.Number(raycast.Batch), func(s record, value simd.Vec) {
		overshoot := value.Sub(t.all(&frame.Level)).Div(value.Sub(before))
		overshoot = t.number(0).Less(overshoot).And(overshoot.LessEqual(t.number(1))).Keep(overshoot)
		crossing := overshoot.Mul(t.all(&frame.Smooth)).NegMulAdd(stride, s.at(&sample.Plane).Load())
		hit.Set(t.encloses(value).Select(crossing.Min(hit), hit))
		before.Set(value)
	})
	return hit
}
