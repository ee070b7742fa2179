package conv

import (
	"github.com/throughput/throughput/internal/dev"
	vector "github.com/throughput/throughput/internal/kernel/blas"
	kernel "github.com/throughput/throughput/internal/kernel/conv"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// stagePixels is the number of pixels that pass through the stages of a conversion together, in the L1 cache.
const stagePixels = 512

// pieces calls f for each run of at most stagePixels in the tile. They are of even length, so that none is too short
// for vectors.
func (t tile) pieces(f func(piece tile, y int)) {
	length := mem.CeilDiv(t.x1-t.x0, mem.CeilDiv(t.x1-t.x0, stagePixels))
	length = roundUp(length, kernel.MinConvert)
	for y := t.y0; y < t.y1; y++ {
		for x := t.x0; x < t.x1; x += length {
			f(tile{x0: x, x1: min(x+length, t.x1)}, y)
		}
	}
}

// joinRows makes two images one row each if neither has gaps, so that narrow ones fill vectors too.
func joinRows(a, b *shape) {
	if a.stride == a.rowLen() && b.stride == b.rowLen() {
		a.width, a.height = a.width*a.height, 1
		b.width, b.height = a.width, 1
	}
}

// channelShuffle returns the shuffle between two numbers of channels, other than from colour to grey.
func channelShuffle[T Pixel](to, from int) kernel.Shuffle {
	var order [4 * maxChannels]int
	opaque, size := T(white[T]()), mem.SizeOf[T]()
	fill := [...]T{opaque, opaque, opaque, opaque}
	for i := range to * size {
		switch c, part := i/size, i%size; {
		case hasAlpha(to) && c == to-1 && hasAlpha(from):
			order[i] = (from-1)*size + part
		case hasAlpha(to) && c == to-1:
			order[i] = -1
		case hasColour(from):
			order[i] = i
		default:
			order[i] = part
		}
	}
	return kernel.NewShuffle(order[:to*size], mem.Cast[uint8](fill[:]), from*size)
}

func convertCPU[D, S Pixel](cpu dev.CPU, dst checkedImage[D], src checkedImage[S], scale float32) {
	joinRows(&dst.shape, &src.shape)
	j := convertJob[D, S]{isa: cpu.ISA, tiles: pointwiseTiling(cpu, src.shape), dst: dst, src: src, scale: scale, channels: src.channels}
	if hasColour(src.channels) && !hasColour(dst.channels) {
		j.channels = 1
		if hasAlpha(src.channels) {
			j.channels = dst.channels
		}
	}
	if j.channels != dst.channels {
		j.shuffle = channelShuffle[D](dst.channels, j.channels)
	}
	parallel.For(j.tiles.workers, j.tiles.tasks(), j)
}

// A convertJob has up to four stages: to floats, to grey, to the scale and type of dst, and to its channels.
type convertJob[D, S Pixel] struct {
	isa      machine.ISA
	tiles    tiling
	dst      checkedImage[D]
	src      checkedImage[S]
	scale    float32
	channels int // before the last stage
	shuffle  kernel.Shuffle
}

func (j convertJob[D, S]) Run(_, task int) {
	const size = maxChannels*stagePixels + kernel.MinConvert
	temp := scratch.Get[float32](3 * size)
	defer temp.Put()
	wide, grey, scaled := temp.S[:size], temp.S[size:2*size], mem.Cast[D](temp.S[2*size:])
	j.tiles.tile(task).pieces(func(p tile, y int) {
		out, in, n := j.dst.part(p, y), j.src.part(p, y), p.x1-p.x0
		levels := out
		if j.channels != j.dst.channels {
			levels = scaled[:n*j.channels]
		}
		switch {
		case j.channels != j.src.channels:
			padded := roundUp(n, kernel.MinConvert)
			widen(j.isa, wide, in)
			clear(wide[len(in) : padded*j.src.channels+1]) // stale values could be slow subnormals
			kernel.ToGrey(j.isa, grey, wide, padded, j.channels, j.src.channels)
			scaleTo(j.isa, levels, grey[:len(levels)], j.scale)
		case j.scale == 1 && mem.SizeOf[D]() == mem.SizeOf[S]() && j.channels != j.dst.channels:
			levels = mem.Cast[D](in)
		case j.scale == 1 && mem.SizeOf[D]() == mem.SizeOf[S]():
			copy(levels, mem.Cast[D](in))
		case isFloat[S]():
			scaleTo(j.isa, levels, mem.Cast[float32](in), j.scale)
		default:
			widen(j.isa, wide, in)
			scaleTo(j.isa, levels, wide[:len(in)], j.scale)
		}
		if j.channels != j.dst.channels {
			j.shuffle.Apply(j.isa, mem.Cast[uint8](out), mem.Cast[uint8](levels))
		}
	})
}

// scaleTo sets dst to scale times src, rounded once.
func scaleTo[D Pixel](isa machine.ISA, dst []D, src []float32, scale float32) {
	switch isa := converter(isa, len(src)); {
	case isFloat[D]():
		vector.Scale(isa, scale, src, mem.Cast[float32](dst))
	case isByte[D]():
		kernel.Quantize(isa, mem.Cast[uint8](dst), src, scale)
	default:
		kernel.Quantize(isa, mem.Cast[uint16](dst), src, scale)
	}
}
