package main

import (
	"math"

	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/asm/vmath/vec3"
	"github.com/throughput/throughput/internal/kernel/volume/raycast"
)

var aim = simd.Kernel{
	Name:  "Aim",
	Doc:   "starts the rays of the packet whose first pixel lies (u, v) from the image's middle.",
	Types: []simd.Elem{simd.F32},
	Body: func(b *simd.Builder) {
		r := declare(b)
		left, top := b.Scalar("u"), b.Scalar("v")
		lane, first, last := b.Iota(simd.I32).Copy(), r.all(&frame.Far), r.all(&frame.Near)
		r.across(func(r rays) {
			u := left.Add(lane.And(b.ConstOf(simd.I32, raycast.Side-1)).ToFloat())
			v := top.Add(lane.ToFloat().Mul(b.Const(1.0 / raycast.Side)).Floor())
			enter, exit := r.start(u, v)
			first.Set(first.Min(enter))
			last.Set(last.Max(exit))
			lane.Set(lane.Add(b.ConstOf(simd.I32, float64(b.Lanes()))))
		})
		field(r.packet, &packet, &packet.First).StoreFirst(first.Reduce(simd.Vec.Min))
		field(r.packet, &packet, &packet.Last).StoreFirst(last.Reduce(simd.Vec.Max))
	},
}

// start stores the rays of the pixels (u, v). Those that miss the volume enter at Far and leave at Near.
func (r rays) start(u, v simd.Vec) (enter, exit simd.Vec) {
	across, down, step := u.Mul(r.all(&frame.Slant)), v.Mul(r.all(&frame.Slant)), r.all(&frame.Step)
	slanted := vec3.V{across, down, step}
	length := slanted.Dot(slanted).Sqrt()
	r.at(&packet.Length).Store(length)
	perLength, half := r.number(1).Div(length), r.number(0.5)

	enter, exit = r.all(&frame.Near), r.all(&frame.Far)
	var entries vec3.V // the planes at which the rays come between each pair of the box's faces
	for a := range 3 {
		aside := u.MulAdd(r.all(&frame.Right[a]), v.Mul(r.all(&frame.Down[a])))
		origin := aside.MulAdd(r.all(&frame.Spread), r.all(&frame.Origin[a]))
		direction := aside.MulAdd(r.all(&frame.Widening), r.all(&frame.Forward[a]))
		r.at(&packet.Origin[a]).Store(origin)
		r.at(&packet.Direction[a]).Store(direction)
		r.at(&packet.Heading[a]).Store(direction.Mul(r.all(&frame.Stretch[a])).Mul(perLength))
		r.at(&packet.Color[a]).Store(r.Zero())

		planesPerVoxel := r.number(1).Div(r.divisor(direction))
		low := r.number(-0.5).Sub(origin).Mul(planesPerVoxel)
		high := r.all(&frame.Last[a]).Add(half).Sub(origin).Mul(planesPerVoxel)
		entries[a] = low.Min(high)
		enter, exit = enter.Max(entries[a]), exit.Min(low.Max(high))
	}
	r.If(r.confined(), func() { r.clip(enter, exit, entries, perLength) })
	hit := enter.Less(exit)
	enter, exit = hit.Select(enter, r.all(&frame.Far)), hit.Select(exit, r.all(&frame.Near))
	r.at(&packet.Enter).Store(enter)
	r.at(&packet.Exit).Store(exit)
	r.at(&packet.Clear).Store(r.number(1))
	r.at(&packet.Peak).Store(r.number(math.Inf(-1)))
	return enter, exit
}

func (r rays) divisor(speed simd.Vec) simd.Vec {
	tiny := r.number(raycast.Parallel)
	return speed.Abs().Less(tiny).Select(tiny, speed)
}

// clip cuts the stored rays by the clipping planes, as raycast.Frame.Ray does. It changes enter and exit in place.
func (r rays) clip(enter, exit simd.Vec, entries vec3.V, perLength simd.Vec) {
	facing, uncut := r.number(1).Copy(), enter.Copy()
	for a, entry := range entries {
		facing.Set(entry.Equal(enter).Select(r.at(&packet.Heading[a]).Load().Abs(), facing))
	}
	model := &frame.Clips[0]
	h := field(r.frame, &frame, model).Copy()
	r.Repeat(r.integer(&frame.ClipCount).LoadInt(), func() {
		var normal vec3.V
		for a := range normal {
			normal[a] = field(h, model, &model.Normal[a]).Broadcast()
		}
		speed := r.divisor(normal.Dot(vec3.Load(r.at(&packet.Direction[0]), raycast.Width)))
		plane := field(h, model, &model.Limit).Broadcast().Sub(normal.Dot(vec3.Load(r.at(&packet.Origin[0]), raycast.Width))).Div(speed)
		inward := speed.Less(r.number(0))
		later := inward.And(enter.Less(plane))
		facing.Set(later.Select(speed.Abs().Mul(perLength), facing))
		enter.Set(later.Select(plane, enter))
		exit.Set(inward.Select(exit, exit.Min(plane)))
		h.Advance(len(model.Normal) + 1)
	})
	r.at(&packet.Facing).Store(facing.Min(r.number(1)))
	r.at(&packet.Hit).Store(r.number(math.Inf(1)))

	layer := r.all(&frame.FaceLayer)
	cut := r.number(0).Less(layer).And(uncut.Less(enter)).And(enter.Less(exit))
	aligned := cut.Select(enter.Floor().Add(r.number(0.5)), enter)
	shift := cut.Keep(enter.Sub(aligned))
	r.at(&packet.FaceEnd).Store(cut.Select(aligned.Add(layer), r.number(-math.MaxFloat32)))
	enter.Set(aligned)
	exit.Set(exit.Sub(shift))
	for a := range 3 {
		origin := r.at(&packet.Origin[a])
		origin.Store(shift.MulAdd(r.at(&packet.Direction[a]).Load(), origin.Load()))
	}
}

var finish = simd.Kernel{
	Name:  "Finish",
	Doc:   "lays the packet's colours over the background, and leaves its pixels in Color and Bytes.",
	Types: []simd.Elem{simd.F32},
	Body: func(b *simd.Builder) {
		declare(b).across(func(r rays) {
			transmitted := r.at(&packet.Clear).Load()
			alpha, bytes := r.number(1).Sub(transmitted), b.ZeroOf(simd.I32)
			for c := range 4 {
				own := alpha
				if c < 3 {
					own = r.at(&packet.Color[c]).Load().Min(alpha)
				}
				channel := transmitted.MulAdd(r.all(&frame.Background[c]), own)
				r.at(&packet.Color[c]).Store(channel)
				bytes = bytes.Or(channel.MulAdd(r.number(255), r.number(0.5)).TruncateToInt().Shl(8 * c))
			}
			field(r.lanes, &packet, &packet.Bytes).Store(bytes)
		})
	},
}
