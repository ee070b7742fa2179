package main

import (
	"math/bits"
	"unsafe"

	"github.com/throughput/throughput/asm/simd"
	"github.com/throughput/throughput/internal/kernel/volume/raycast"
)

// A record is the address of a raycast.Sample. One vector of rays is in flight at a time, in its first lanes.
type record struct{ simd.Ptr }

func (s record) at(f *raycast.Lanes) simd.Ptr { return field(s.Ptr, &sample, f) }
func (s record) offsets() simd.Ptr            { return field(s.Ptr, &sample, &sample.Offset).As(simd.I64) }
func (s record) entries() simd.Ptr            { return field(s.Ptr, &sample, &sample.Entry).As(simd.I32) }
func (s record) wanted() simd.Ptr             { return field(s.Ptr, &sample, &sample.Wanted).As(simd.I32) }
func (s record) fraction(axis int) simd.Vec   { return s.at(&sample.Fraction[axis]).Load() }

// eachPlane runs body on the first count samples.
func (r rays) eachPlane(count simd.Int, body func(s record)) {
	s := field(r.packet, &packet, &packet.Samples).As(simd.U8).Copy()
	r.Repeat(count, func() {
		body(record{s})
		s.Advance(int(unsafe.Sizeof(sample)))
	})
}

// locate fills in the offsets, fractions and weights of count planes from first on.
func (r rays) locate(first simd.Vec, count simd.Int) {
	each := func(sampled func(plane simd.Vec) simd.Vec) {
		plane, half := first.Copy(), r.number(0.5)
		r.placeEach(count, func(s record) simd.Vec { return sampled(plane) }, func(s record) {
			from, to := plane.Sub(half).Max(r.at(&packet.Enter).Load()), plane.Add(half).Min(r.at(&packet.Exit).Load())
			s.at(&sample.Weight).Store(to.Sub(from))
			plane.Set(plane.Add(r.number(1)))
		})
	}
	r.IfElse(r.confined(), func() { each(r.confine) }, func() { each(func(plane simd.Vec) simd.Vec { return plane }) })
}

// confine returns the nearest planes at which the rays are in the volume.
func (r rays) confine(plane simd.Vec) simd.Vec {
	return plane.Max(r.at(&packet.Enter).Load()).Min(r.at(&packet.Exit).Load())
}

// placeEach places each of count samples on the plane that where returns, and then runs after on it.
func (r rays) placeEach(count simd.Int, where func(s record) simd.Vec, after func(s record)) {
	r.Switch(r.integer(&frame.Nearest).LoadInt(), 0, 1, func(nearest int) {
		r.eachPlane(count, func(s record) {
			r.place(s, where(s), nearest == 1)
			after(s)
		})
	})
}

// place fills in the offsets and fractions of a sample.
func (r rays) place(s record, plane simd.Vec, nearest bool) {
	var brick, within simd.Vec // whole numbers, which floats hold exactly
	for a := range 3 {
		position := plane.MulAdd(r.at(&packet.Direction[a]).Load(), r.at(&packet.Origin[a]).Load())
		position = r.clamp(position, r.all(&frame.Last[a]))
		if nearest {
			position = position.Add(r.number(0.5)).Floor()
		}
		voxel := position.Floor()
		s.at(&sample.Fraction[a]).Store(position.Sub(voxel))
		index := voxel.MulAdd(r.all(&frame.PerSide[a]), r.all(&frame.HalfPerSide[a])).Floor()
		rest := index.NegMulAdd(r.all(&frame.Side[a]), voxel)
		if a == 0 {
			brick, within = index, rest
		} else {
			brick, within = index.MulAdd(r.all(&frame.Order[a]), brick), rest.MulAdd(r.all(&frame.Pitch[a]), within)
		}
	}
	r.storeOffsets(s, brick.TruncateToInt(), within.TruncateToInt())
}

// storeOffsets stores the 64-bit offsets of elements within bricks.
func (r rays) storeOffsets(s record, brick, within simd.Vec) {
	shift := bits.TrailingZeros(raycast.BrickUnit)
	units := brick.Mul(r.integer(&frame.Units).Broadcast())
	low, high := units.Shl(shift).Add(within), units.Add(within.Shr(shift)).Shr(32-shift)
	front, back := simd.Interleave(low, high)
	s.offsets().Store(front)
	s.offsets().AtVector(1).Store(back)
}

// A stencil reads the 4×4×4 voxels around samples, whose own cell is from 1 to 2 along each axis.
type stencil struct {
	rays
	voxels simd.Ptr
}

// A row names a run of the stencil along x.
type row struct{ y, z int }

var middle = []row{{1, 1}, {2, 1}, {1, 2}, {2, 2}}

// starts returns the addresses that a sample's offset counts from, for some rows.
func (t stencil) starts(rows ...row) []simd.Ptr {
	var starts []simd.Ptr
	for _, at := range rows {
		starts = append(starts, t.voxels.Index(t.integer(&frame.Rows[at.z][at.y]).LoadInt()).Copy())
	}
	return starts
}

// read gives combine the n voxels from x on of each row, and returns what it makes of them.
func (t stencil) read(s record, starts []simd.Ptr, x, n int, combine func(v []simd.Vec) simd.Vec) []simd.Vec {
	size := t.T.Size()
	words, together := (n*size+3)/4, len(starts)
	if t.Target.Registers() <= 16 && words > 1 {
		together = 2 // more would not fit in the registers
	}
	var results []simd.Vec
	for i := 0; i < len(starts); i += together {
		var bases []simd.Ptr
		for _, start := range starts[i : i+together] {
			bases = append(bases, start.At(x))
		}
		for _, packed := range simd.GatherRecords(s.offsets(), words, bases...) {
			values := make([]simd.Vec, n)
			for j := range values {
				values[j] = t.unpack(packed[j*size/4], j%(4/size))
			}
			results = append(results, combine(values))
		}
	}
	return results
}

// unpack returns voxel i of each word as a float.
func (t stencil) unpack(word simd.Vec, i int) simd.Vec {
	switch {
	case t.T == simd.F32:
		return word.As(simd.F32)
	case t.T == simd.U8:
		word = word.Byte(i)
	case t.T == simd.U16 && i == 0:
		word = word.And(t.Bits(simd.U32, 0xffff))
	case t.T == simd.U16:
		word = word.Shr(16)
	case i == 0:
		word = word.As(simd.I32).Shl(16).Shr(16)
	default:
		word = word.As(simd.I32).Shr(16)
	}
	return word.As(simd.I32).ToFloat()
}

// alongX interpolates rows at the samples' x.
func (t stencil) alongX(s record, starts []simd.Ptr) []simd.Vec {
	return t.read(s, starts, 1, 2, func(v []simd.Vec) simd.Vec { return lerp(v[0], v[1], s.fraction(0)) })
}

// value interpolates a sample from the rows of middle, which it keeps for the gradient.
func (t stencil) value(s record, starts []simd.Ptr) simd.Vec {
	rows := t.alongX(s, starts)
	for i, value := range rows {
		s.at(&sample.Middle[i]).Store(value)
	}
	return s.bilinear(rows)
}

// bilinear interpolates among four values in the order of middle.
func (s record) bilinear(v []simd.Vec) simd.Vec {
	y := s.fraction(1)
	return lerp(lerp(v[0], v[1], y), lerp(v[2], v[3], y), s.fraction(2))
}

// differences stores the central differences of the queued samples: the values one voxel after them less those one
// before. Differences commute with interpolation, so these six samples need only 32 voxels. Each axis has a loop of
// its own, as x86 has too few registers for twelve rows.
func (t stencil) differences(end simd.Ptr) {
	inner := t.starts(middle...)
	t.eachQueued(end, func(s record) {
		across := func(v []simd.Vec) simd.Vec { return difference(v[0], v[1], v[2], v[3], s.fraction(0)) }
		s.at(&sample.Gradient[0]).Store(s.bilinear(t.read(s, inner, 0, 4, across)))
	})
	for _, axis := range []struct {
		along, other int
		outer        []row  // before and after each of two lines of voxels along the axis
		inner        [4]int // the rows of middle between those
	}{
		{1, 2, []row{{0, 1}, {3, 1}, {0, 2}, {3, 2}}, [4]int{0, 1, 2, 3}},
		{2, 1, []row{{1, 0}, {1, 3}, {2, 0}, {2, 3}}, [4]int{0, 2, 1, 3}},
	} {
		starts := t.starts(axis.outer...)
		t.eachQueued(end, func(s record) {
			outer := t.alongX(s, starts)
			inner := func(i int) simd.Vec { return s.at(&sample.Middle[axis.inner[i]]).Load() }
			line := func(i int) simd.Vec {
				return difference(outer[i], inner(i), inner(i+1), outer[i+1], s.fraction(axis.along))
			}
			s.at(&sample.Gradient[axis.along]).Store(lerp(line(0), line(2), s.fraction(axis.other)))
		})
	}
}

// difference returns the central difference at the fraction t of the way from b to c.
func difference(a, b, c, d, t simd.Vec) simd.Vec { return lerp(c.Sub(a), d.Sub(b), t) }
