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
	for a := range 3 {
		aside := u.MulAdd(r.all(&frame.Right[a]), v.Mul(r.all(&frame.Down[a])))
		origin := aside.MulAdd(r.all(&frame.Spread), r.all(&frame.Origin[a]))
		direction := aside.MulAdd(r.all(&frame.Widening), r.all(&frame.Forward[a]))
		r.at(&packet.Origin[a]).Store(origin)
		r.at(&packet.Direction[a]).Store(direction)
		r.at(&packet.Heading[a]).Store(direction.Mul(r.all(&frame.Stretch[a])).Mul(perLength))
		r.at(&packet.Color[a]).Store(r.Zero())

		tiny := r.number(raycast.Parallel)
		planesPerVoxel := r.number(1).Div(direction.Abs().Less(tiny).Select(tiny, direction))
		low := r.number(-0.5).Sub(origin).Mul(planesPerVoxel)
		high := r.all(&frame.Last[a]).Add(half).Sub(origin).Mul(planesPerVoxel)
		enter, exit = enter.Max(low.Min(high)), exit.Min(low.Max(high))
	}
	hit := enter.Less(exit)
	enter, exit = hit.Select(enter, r.all(&frame.Far)), hit.Select(exit, r.all(&frame.Near))
	r.at(&packet.Enter).Store(enter)
	r.at(&packet.Exit).Store(exit)
	r.at(&packet.Clear).Store(r.number(1))
	r.at(&packet.Peak).Store(r.number(math.Inf(-1)))
	return enter, exit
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
