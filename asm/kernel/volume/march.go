package main

import (
	"math"

	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/asm/vmath/vec3"
	"github.com/throughput/throughput/internal/kernel/volume/raycast"
)

var composite = simd.Kernel{
	Name: "Composite",
	Doc: "adds count planes from first on, at most a batch, to the packet's colours.\n" +
		"It returns 0 if every ray has stopped.",
	Types: voxelTypes,
	Body: func(b *simd.Builder) {
		r, voxels, table := declare(b), b.Slice("voxels"), b.SliceOf("table", simd.F32)
		first, count := b.ScalarOf("first", simd.F32), b.Int("count")
		going := b.Number(0).Copy()
		r.across(func(r rays) {
			b.If(r.active(first).Any(), func() {
				r.locate(first, count)
				t := stencil{r, voxels}
				seen := r.absorb(t.classify(count), table)
				b.If(r.queue().Less(seen), func() {
					b.IfElse(r.integer(&frame.Shaded).LoadInt().Is(0),
						func() { r.eachQueued(seen, r.addUnshaded) },
						func() {
							b.If(r.confined(), func() { r.shadeFace(first, count) })
							t.shade(seen)
						})
				})
				going.Set(going.Add(r.active(first).Bits()))
			})
		})
		b.ReturnInt(going)
	},
}

var project = simd.Kernel{
	Name: "Project",
	Doc: "raises the packet's peaks to the finite values of count planes from first on, at most a batch.\n" +
		"It returns 0 if every peak is at the end of the table.",
	Types: voxelTypes,
	Body: func(b *simd.Builder) {
		r, voxels := declare(b), b.Slice("voxels")
		first, count := b.ScalarOf("first", simd.F32), b.Int("count")
		going := b.Number(0).Copy()
		r.across(func(r rays) {
			r.locate(first, count)
			t := stencil{r, voxels}
			peak, starts := r.at(&packet.Peak).Load(), t.starts(middle...)
			least := r.crosses().Select(r.number(0.5).Sub(r.all(&frame.Reach)), r.number(1)) // weight of a sample that counts
			r.eachPlane(count, func(s record) {
				value := s.bilinear(t.alongX(s, starts))
				inside := least.Less(s.at(&sample.Weight).Load())
				peak.Set(peak.Less(value).And(value.Less(r.number(math.Inf(1)))).And(inside).Select(value, peak))
			})
			r.at(&packet.Peak).Store(peak)
			going.Set(going.Add(r.entry(peak).Less(r.all(&frame.LastEntry)).Bits()))
		})
		b.ReturnInt(going)
	},
}

// active returns the rays that are neither opaque nor out of the volume at a plane.
func (r rays) active(plane simd.Vec) simd.Mask {
	inside := plane.Sub(r.number(0.5)).Less(r.at(&packet.Exit).Load())
	return inside.And(r.number(raycast.Opaque).Less(r.at(&packet.Clear).Load()))
}

func (r rays) entry(value simd.Vec) simd.Vec {
	return r.clamp(value.Sub(r.all(&frame.Zero)).Mul(r.all(&frame.PerValue)), r.all(&frame.LastEntry))
}

func (r rays) visible(value simd.Vec) simd.Mask {
	return r.all(&frame.Lowest).Less(value).And(value.Less(r.all(&frame.Highest)))
}

// queue returns the start of the list of samples that the next phase is to work on.
func (r rays) queue() simd.Ptr { return field(r.packet, &packet, &packet.Queue).As(simd.I64).Copy() }

// want marks a sample for the next phase, if any of its lanes needs that.
func (r rays) want(s record, lanes simd.Mask) { s.wanted().StoreInt(lanes.Bits().Min(r.Number(1))) }

// requeue lists the wanted samples among those that each visits, and returns the list's end. It has no branch, which
// would often be mispredicted, and a loop of its own, where no load waits behind a store whose address comes late.
func (r rays) requeue(each func(body func(s record))) (end simd.Ptr) {
	end = r.queue()
	each(func(s record) {
		step := end.Bytes(s.wanted().LoadInt())
		end.StoreInt(s.Address())
		end.AdvanceBytes(step)
	})
	return end
}

func (r rays) eachQueued(end simd.Ptr, body func(s record)) {
	next := r.queue()
	r.While(next.Less(end), func() {
		body(record{next.LoadInt().Ptr(simd.U8)})
		next.Advance(1)
	})
}

// classify finds the samples' entries in the table, and queues those that may be seen.
func (t stencil) classify(count simd.Int) (end simd.Ptr) {
	starts := t.starts(middle...)
	t.eachPlane(count, func(s record) {
		value, weight := t.value(s, starts), s.at(&sample.Weight).Load()
		visible := t.visible(value).And(t.number(0).Less(weight))
		s.at(&sample.Weight).Store(visible.Keep(weight))
		s.entries().Store(t.entry(value).RoundToInt().Shl(2)) // a NaN gives 0 on every target
		t.want(s, visible)
	})
	return t.requeue(func(body func(record)) { t.eachPlane(count, body) })
}

// absorb dims the rays by the queued samples, gives each its colour and share, and keeps those with a share queued.
func (r rays) absorb(end, table simd.Ptr) (seen simd.Ptr) {
	transmitted := r.at(&packet.Clear).Load()
	r.eachQueued(end, func(s record) {
		entry := simd.GatherRecords(s.entries(), 4, table)[0]
		for c := range sample.Color {
			s.at(&sample.Color[c]).Store(entry[c])
		}
		depth := entry[3].As(simd.F32).Mul(s.at(&sample.Weight).Load().Mul(r.at(&packet.Length).Load()))
		share := r.number(raycast.Opaque).Less(transmitted).Keep(transmitted.Mul(r.opacity(depth)))
		s.at(&sample.Weight).Store(share)
		transmitted.Set(transmitted.Sub(share))
		r.want(s, r.number(0).Less(share))
	})
	r.at(&packet.Clear).Store(transmitted)
	return r.requeue(func(body func(record)) { r.eachQueued(end, body) })
}

// opacity returns 1 - exp(-depth) to within 3e-5, as its portable twin explains.
func (r rays) opacity(depth simd.Vec) simd.Vec {
	x, series := depth.Min(r.number(32)), r.number(1.0/(24*8*8*8*8))
	for _, term := range []float64{1.0 / (6 * 8 * 8 * 8), 1.0 / (2 * 8 * 8), 1.0 / 8} {
		series = series.MulAdd(x, r.number(term))
	}
	excess := series.Mul(x)
	for range 3 {
		excess = excess.Mul(excess.Add(r.number(2)))
	}
	return excess.Div(excess.Add(r.number(1)))
}

// addUnshaded adds a sample's colour as it is.
func (r rays) addUnshaded(s record) {
	for c := range sample.Color {
		sum := r.at(&packet.Color[c])
		sum.Store(s.at(&sample.Color[c]).Load().MulAdd(s.at(&sample.Weight).Load(), sum.Load()))
	}
}

func (r rays) faceLight() simd.Vec {
	return r.at(&packet.Facing).Load().MulAdd(r.number(raycast.Diffuse), r.number(raycast.Ambient))
}

// shadeFace adds the colours of the samples in a cut face, and leaves them no share for shade to add.
func (r rays) shadeFace(first simd.Vec, count simd.Int) {
	r.If(first.Less(r.at(&packet.FaceEnd).Load()).Any(), func() {
		plane, light := first.Copy(), r.faceLight()
		r.eachPlane(count, func(s record) {
			share := s.at(&sample.Weight).Load()
			inFace := plane.Less(r.at(&packet.FaceEnd).Load()).And(r.number(0).Less(share))
			for c := range sample.Color {
				sum := r.at(&packet.Color[c])
				sum.Store(inFace.Keep(s.at(&sample.Color[c]).Load()).MulAdd(share.Mul(light), sum.Load()))
			}
			s.at(&sample.Weight).Store(inFace.Select(r.number(0), share))
			plane.Set(plane.Add(r.number(1)))
		})
	})
}

// shade adds the queued samples' colours as the light shows them.
func (t stencil) shade(end simd.Ptr) {
	t.differences(end)
	t.eachQueued(end, func(s record) {
		var g vec3.V
		for a := range g {
			g[a] = s.at(&sample.Gradient[a]).Load().Mul(t.all(&frame.Gain[a]))
		}
		diffuse, specular := t.light(g)
		share := s.at(&sample.Weight).Load()
		for c := range sample.Color {
			sum := t.at(&packet.Color[c])
			sum.Store(s.at(&sample.Color[c]).Load().MulAdd(diffuse, specular).MulAdd(share, sum.Load()))
		}
	})
}

// light returns the share of its own colour and of white that a sample with the gradient g shows.
func (r rays) light(g vec3.V) (diffuse, specular simd.Vec) {
	one, steepness := r.number(1), g.Dot(g)
	usable := steepness.Less(r.number(raycast.Steepest))
	along := usable.Keep(g.Dot(vec3.Load(r.at(&packet.Heading[0]), raycast.Width)))
	flatness := one.Div(usable.Keep(steepness).Add(one))
	facing := along.Mul(along).Mul(flatness).Min(one)
	diffuse = facing.Add(flatness).Sqrt().MulAdd(r.number(raycast.Diffuse), r.number(raycast.Ambient))
	specular = facing.Max(r.number(raycast.Dullest))
	for range 4 {
		specular = specular.Mul(specular)
	}
	return diffuse, specular.Mul(r.number(raycast.Specular))
}
