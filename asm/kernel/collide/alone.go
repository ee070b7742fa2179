package main

import (
	"unsafe"

	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/asm/vmath/vec3"
	"github.com/throughput/throughput/internal/kernel/collide/convex"
)

// alone is wave.advance for one pair. Each of the first three lanes has a corner of the simplex, and the side that
// begins there. Every other value is the same in all lanes.
var alone = simd.Kernel{
	Name:  "Alone",
	Doc:   "runs GJK on one pair, whose hulls have the blocks a and b. It returns 0 unless it has run out of steps.",
	Types: []simd.Elem{simd.F32},
	Body: func(b *simd.Builder) {
		b.AllowSpills()
		var s convex.Solo
		start, hullA, hullB := b.Pointer("s", "*solo", simd.F32), b.Slice("a"), b.Slice("b")
		endA, endB := hullA.Index(hullA.Len()).Copy(), hullB.Index(hullB.Len()).Copy()
		at := func(offset uintptr) simd.Ptr { return start.At(int(offset / 4)) }
		read := func(p simd.Ptr, stride int) vec3.V {
			return vec3.V{p.Broadcast(), p.At(stride).Broadcast(), p.At(2 * stride).Broadcast()}
		}
		set := func(v, to vec3.V) {
			for i := range v {
				v[i].Set(to[i])
			}
		}
		variable := func(v vec3.V) vec3.V { return vec3.V{v[0].Copy(), v[1].Copy(), v[2].Copy()} }
		turn := func(x simd.Vec) simd.Vec { return x.Permute(func(lane int) int { return lane&^3 | (lane&3+1)%3 }) }
		next := func(v vec3.V) vec3.V { return vec3.V{turn(v[0]), turn(v[1]), turn(v[2])} }
		turnBack := func(x simd.Vec) simd.Vec { return x.Permute(func(lane int) int { return lane&^3 | (lane&3+2)%3 }) }
		least := func(x simd.Vec) simd.Vec { return x.Min(turn(x)).Min(turnBack(x)) }
		axis := func(i int) vec3.V { return read(at(unsafe.Offsetof(s.Axes)).At(3*i), 1) }
		lane, zero := b.Numbers(simd.F32, func(lane int) float64 { return float64(lane) }), b.Zero()
		sides := func(m simd.Mask) simd.Mask { return m.And(lane.Less(b.Const(3))) }

		// The lanes pass through memory, from where one can be read by its number.
		const row = convex.SoloLanes
		rows := at(unsafe.Offsetof(s.Rows))
		corners, cornersOnA, offers := rows, rows.At(3*row), rows.At(6*row)
		store := func(p simd.Ptr, rows ...simd.Vec) {
			for i, x := range rows {
				p.At(i*row).StoreBlock(x, 0)
			}
		}
		shift, scale := at(unsafe.Offsetof(s.Shift)), at(unsafe.Offsetof(s.Scale))
		v, nearestOnA := variable(read(shift, 1).Scale(scale.Broadcast())), variable(vec3.V{zero, zero, zero})
		store(corners, v[:]...)
		store(cornersOnA, nearestOnA[:]...)

		left, running := b.Number(convex.MaxSteps).Copy(), b.Number(1).Copy()
		b.DoWhile(func() simd.Cond {
			back := vec3.V{v.Dot(axis(0)).Neg(), v.Dot(axis(1)).Neg(), v.Dot(axis(2)).Neg()}
			indexA, indexB := scan(b, hullA, endA, v), scan(b, hullB, endB, back)
			onA, onB := read(hullA.Index(indexA), b.Lanes()), read(hullB.Index(indexB), b.Lanes())
			w := read(shift, 1).Sub(onA)
			for i := range onB {
				w = w.AddScaled(axis(i), onB[i])
			}
			w = w.Scale(scale.Broadcast())
			running.Set(b.Number(0))
			b.If(v.Dot(v).Sqrt().Mul(b.Const(convex.Tolerance)).Less(v.Dot(v.Sub(w))).Any(), func() {
				e := vec3.V{corners.BroadcastBlock(), corners.At(row).BroadcastBlock(), corners.At(2 * row).BroadcastBlock()}.Sub(w)
				side := wave{Builder: b}.nearestOnSide(w, e, next(e), vec3.V{turnBack(e[0]), turnBack(e[1]), turnBack(e[2])})
				excess := least(side.excess)
				enclosed := v.Dot(w).Less(zero).And(zero.Less(least(side.inside))).And(zero.Less(excess))
				nearest := vec3.Keep(enclosed.Not(), side.nearest)
				store(offers, nearest[0], nearest[1], nearest[2], side.s, side.t)
				best := sides(side.excess.Equal(excess)).Last()
				set(v, read(offers.Index(best), row))

				replace := func(corners simd.Ptr, fresh vec3.V) (p, q vec3.V) {
					p, q = read(corners.Index(best), row), read(corners.Index(best).At(1), row)
					all := vec3.Select(lane.Equal(b.Const(1)), p, vec3.Select(lane.Equal(b.Const(2)), q, fresh))
					store(corners, all[:]...)
					return p, q
				}
				replace(corners, w)
				p, q := replace(cornersOnA, onA)
				weights := offers.Index(best)
				set(nearestOnA, onA.AddScaled(p.Sub(onA), weights.At(3*row).Broadcast()).AddScaled(q.Sub(onA), weights.At(4*row).Broadcast()))
				b.If(b.Const(convex.Tolerance*convex.Tolerance).Less(v.Dot(v)).Any(), func() { running.Set(b.Number(1)) })
			})
			left.Set(left.Plus(-1))
			return left.Min(running).Above(0)
		})
		for i := range v {
			at(unsafe.Offsetof(s.Nearest)).At(i).StoreFirst(v[i])
			at(unsafe.Offsetof(s.Nearest)).At(3 + i).StoreFirst(nearestOnA[i])
		}
		b.ReturnInt(running)
	},
}
