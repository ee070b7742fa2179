package main

import "github.com/throughput/throughput/asm/simd"

var toPlanes = simd.Kernel{
	Name: "ToPlanes",
	Doc: "copies n pixels of 2 to 4 channels into planes that start pitch apart. It may take up to PlaneSlack pixels more,\n" +
		"in both.",
	Types: []simd.Elem{simd.F32},
	Body: func(b *simd.Builder) {
		planes, pixels, pitch := b.Slice("planes"), b.Slice("pixels"), b.Int("pitch")
		eachPixels(b, planes, pixels, pitch, func(planes simd.Rows, channels int) {
			var split []simd.Vec
			if channels == 2 {
				even, odd := simd.Deinterleave(pixels.Load(), pixels.AtVector(1).Load())
				split = []simd.Vec{even, odd}
			} else {
				split = loadPlanes(pixels, channels)
			}
			for c, v := range split[:channels] {
				planes.At(c).Store(v)
			}
		})
	},
}

var fromPlanes = simd.Kernel{
	Name:  "FromPlanes",
	Doc:   "undoes ToPlanes.",
	Types: []simd.Elem{simd.F32},
	Body: func(b *simd.Builder) {
		pixels, planes, pitch := b.Slice("pixels"), b.Slice("planes"), b.Int("pitch")
		eachPixels(b, planes, pixels, pitch, func(planes simd.Rows, channels int) {
			if channels == 2 {
				lo, hi := simd.Interleave(planes.At(0).Load(), planes.At(1).Load())
				pixels.Store(lo)
				pixels.AtVector(1).Store(hi)
				return
			}
			// With three channels, each pixel overwrites the spare lane of the one before.
			joined := simd.TransposeInBlocks(times(4, func(c int) simd.Vec { return planes.At(min(c, channels-1)).Load() }))
			for x := range b.Lanes() {
				pixels.At(x*channels).StoreBlock(joined[x%4], x/4)
			}
		})
	},
}

// eachPixels declares the last two parameters, and runs body for each vector's worth of pixels.
func eachPixels(b *simd.Builder, planes, pixels simd.Ptr, pitch simd.Int, body func(planes simd.Rows, channels int)) {
	left, channels := b.Int("n").Plus(b.Lanes()-1), b.Int("channels")
	b.Switch(channels, 2, 4, func(channels int) {
		rows := planes.Rows(channels, planes.Bytes(pitch))
		b.Blocks(left, b.Lanes(), func() {
			body(rows, channels)
			rows.Advance(b.Lanes())
			pixels.Advance(channels * b.Lanes())
		})
	})
}

// loadPlanes returns the first four elements of a vector's worth of pixels, each in a vector of its own.
func loadPlanes(pixels simd.Ptr, channels int) []simd.Vec {
	return simd.TransposeInBlocks(times(4, func(i int) simd.Vec {
		return simd.LoadBlocks(func(block int) simd.Ptr { return pixels.At((4*block + i) * channels) })
	}))
}

var widenRanges = simd.Kernel{
	Name: "WidenRanges",
	Doc: "raises each of peaks to the magnitude of the float whose bits are in row; a NaN's is above all others. Unless\n" +
		"that is 0, it also lowers each of floors to just below it.",
	Types: []simd.Elem{simd.I32},
	Body: func(b *simd.Builder) {
		peaks, floors, row := b.Slice("peaks"), b.Slice("floors"), b.Slice("row")
		b.Sweep(peaks.Len(), 4, simd.Along(peaks, floors, row), func(at simd.Cursor) {
			unsigned := b.Bits(simd.I32, 1<<31-1)
			magnitude := at.Load(row).And(unsigned)
			at.Store(peaks, magnitude.Max(at.Load(peaks)))
			at.Store(floors, magnitude.Add(unsigned).And(unsigned).Min(at.Load(floors)))
		})
	},
}

var excess = simd.Kernel{
	Name:  "Excess",
	Doc:   "returns the most by which one of values, which are finite, exceeds its limit, or 0.",
	Types: []simd.Elem{simd.F32},
	Body: func(b *simd.Builder) {
		values, limits := b.Slice("values"), b.Slice("limits")
		most := times(4, func(int) simd.Vec { return b.Zero().Copy() })
		b.Sweep(values.Len(), len(most), simd.Along(values, limits), func(at simd.Cursor) {
			most[at.Slot].Set(most[at.Slot].Max(at.Load(values).Sub(at.Load(limits))))
		})
		b.ReturnScalar(simd.Fold(most, simd.Vec.Max).Reduce(simd.Vec.Max))
	},
}
