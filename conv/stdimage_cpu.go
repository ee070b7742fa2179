package conv

import (
	"image"
	"image/color"

	"golang.org/x/sys/cpu"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/conv"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// hostFor returns what copies a standard image, which is on the host whatever the default backend is.
func hostFor(s shape) dev.CPU {
	isa, _ := dev.BestISA() // a bad THROUGHPUT_ISA gives Portable, and is the CPU backend's to report
	if s.rowLen()*s.height < 4*workGrain/moveCost {
		return dev.CPU{Workers: 1, ISA: isa}
	}
	return dev.CPU{Workers: parallel.Cores(), ISA: isa}
}

var (
	// bigEndian turns the 16-bit levels of package image into uint16, and back.
	bigEndian = kernel.NewShuffle(bigEndianOrder(), nil, 2)

	// byteTo16 multiplies a byte by 257.
	byteTo16 = kernel.NewShuffle([]int{0, 0}, nil, 1)
)

func bigEndianOrder() []int {
	if cpu.IsBigEndian {
		return []int{0, 1}
	}
	return []int{1, 0}
}

// A fromImageJob copies one of the types that Go's decoders return.
type fromImageJob[T Pixel] struct {
	isa   machine.ISA
	tiles tiling
	dst   checkedImage[T]

	pix      []uint8
	stride   int
	depth    int  // the bytes in a level
	straight bool // the colours are not premultiplied
	cmyk     bool

	palette *[paletteSize][4]T // for pix that holds indices
	ycbcr   *image.YCbCr       // in place of pix
}

// fromImageCPU fills dst from m, and reports whether it knows m's type.
func fromImageCPU[T Pixel](cpu dev.CPU, dst checkedImage[T], m image.Image) bool {
	j := fromImageJob[T]{isa: cpu.ISA, tiles: pointwiseTiling(cpu, dst.shape), dst: dst}
	switch m := m.(type) {
	case *image.Gray:
		j.pix, j.stride, j.depth = m.Pix, m.Stride, 1
	case *image.Gray16:
		j.pix, j.stride, j.depth = m.Pix, m.Stride, 2
	case *image.RGBA:
		j.pix, j.stride, j.depth = m.Pix, m.Stride, 1
	case *image.RGBA64:
		j.pix, j.stride, j.depth = m.Pix, m.Stride, 2
	case *image.NRGBA:
		j.pix, j.stride, j.depth, j.straight = m.Pix, m.Stride, 1, true
	case *image.NRGBA64:
		j.pix, j.stride, j.depth, j.straight = m.Pix, m.Stride, 2, true
	case *image.CMYK:
		j.pix, j.stride, j.depth, j.cmyk = m.Pix, m.Stride, 1, true
	case *image.Paletted:
		j.pix, j.stride, j.palette = m.Pix, m.Stride, paletteOf[T](m.Palette)
	case *image.YCbCr:
		if m.Rect.Min.X < 0 { // package image rounds toward zero to find a pixel's chroma, so the groups are uneven
			return false
		}
		j.ycbcr = m
	default:
		return false
	}
	parallel.For(j.tiles.workers, j.tiles.tasks(), j)
	return true
}

func (j fromImageJob[T]) Run(_, task int) {
	const size = maxChannels * (stagePixels + 2*kernel.MinConvert)
	temp := scratch.Get[float32](2 * size)
	defer temp.Put()
	wide, deep := temp.S[:size], mem.Cast[uint16](temp.S[size:])
	j.tiles.tile(task).pieces(func(p tile, y int) {
		out := j.dst.part(p, y)
		if j.ycbcr != nil && isFloat[T]() {
			fromYCbCr(j.isa, deep[:len(out)], j.ycbcr, p.x0, y)
			rescale(j.isa, out, deep[:len(out)], wide)
			return
		} else if j.ycbcr != nil && isByte[T]() {
			fromYCbCr(j.isa, mem.Cast[uint8](out), j.ycbcr, p.x0, y)
			return
		} else if j.ycbcr != nil {
			fromYCbCr(j.isa, mem.Cast[uint16](out), j.ycbcr, p.x0, y)
			return
		}
		if j.palette != nil {
			fromPalette(mem.Cast[[4]T](out), j.pix[y*j.stride+p.x0:], j.palette)
			return
		}
		in := j.pix[y*j.stride+p.x0*j.dst.channels*j.depth:][:len(out)*j.depth]
		switch levels := mem.Cast[uint8](deep[:len(out)]); {
		case j.depth == 2:
			bigEndian.Apply(j.isa, levels, in)
		case j.cmyk:
			fromCMYK(mem.Cast[[4]uint16](deep[:len(out)]), mem.Cast[color.CMYK](in))
		case j.straight:
			byteTo16.Apply(j.isa, levels, in)
		default:
			rescale(j.isa, out, in, wide)
			return
		}
		if j.straight {
			kernel.Premultiply(j.isa, deep[:roundUp(len(out), kernel.MinConvert)])
		}
		rescale(j.isa, out, deep[:len(out)], wide)
	})
}

// paletteSize is the number of colours that a byte can index.
const paletteSize = 256

func paletteOf[T Pixel](colours color.Palette) *[paletteSize][4]T {
	var table [paletteSize][4]T
	for i, c := range colours[:min(len(colours), paletteSize)] {
		if c != nil {
			p := color.RGBA64Model.Convert(c).(color.RGBA64)
			table[i] = [4]T{fromLevel[T](p.R), fromLevel[T](p.G), fromLevel[T](p.B), fromLevel[T](p.A)}
		}
	}
	return &table
}

func fromPalette[T Pixel](dst [][4]T, indices []uint8, palette *[paletteSize][4]T) {
	for i, index := range indices[:len(dst)] {
		dst[i] = palette[index]
	}
}

func fromCMYK(dst [][4]uint16, src []color.CMYK) {
	for i, c := range src[:len(dst)] {
		r, g, b, a := c.RGBA()
		p := &dst[i]
		p[0], p[1], p[2], p[3] = uint16(r), uint16(g), uint16(b), uint16(a)
	}
}

// rescale converts levels so that white stays white.
func rescale[D Pixel, S uint8 | uint16](isa machine.ISA, dst []D, src []S, temp []float32) {
	switch {
	case isFloat[D]():
		kernel.Normalize(converter(isa, len(src)), mem.Cast[float32](dst), src)
	case isByte[D]() == isByte[S]():
		copy(dst, mem.Cast[D](src))
	case isByte[S]():
		byteTo16.Apply(isa, mem.Cast[uint8](dst), mem.Cast[uint8](src))
	default:
		widen(isa, temp, src)
		scaleTo(isa, dst, temp[:len(src)], 1.0/0x101)
	}
}

// fromYCbCr fills dst with RGBA pixels from (x, y) on, counted from m's corner.
func fromYCbCr[T uint8 | uint16](isa machine.ISA, dst []T, m *image.YCbCr, x, y int) {
	shift := 0
	switch m.SubsampleRatio {
	case image.YCbCrSubsampleRatio422, image.YCbCrSubsampleRatio420:
		shift = 1
	case image.YCbCrSubsampleRatio411, image.YCbCrSubsampleRatio410:
		shift = 2
	}
	x, y = x+m.Rect.Min.X, y+m.Rect.Min.Y
	run := func(isa machine.ISA, from, to int) {
		if from < to {
			chroma := m.COffset(x+from, y)
			kernel.FromYCbCr(isa, dst[4*from:], m.Y[m.YOffset(x+from, y):][:to-from], m.Cb[chroma:], m.Cr[chroma:], shift)
		}
	}
	// Vectors take whole groups of the pixels that share their chroma. The last run goes back over the one before it.
	n, group := len(dst)/4, 1<<shift
	first := min(-x&(group-1), n)
	end := first + (n-first)&^(group-1)
	if end-first < kernel.MinConvert {
		end = first
	}
	whole := first + (end-first)/kernel.MinConvert*kernel.MinConvert
	run(machine.Portable, 0, first)
	run(isa, first, whole)
	if whole < end {
		run(isa, end-kernel.MinConvert, end)
	}
	run(machine.Portable, end, n)
}

// A toImageJob writes the pixels of a standard image, whose levels are of type L, without gaps.
type toImageJob[L uint8 | uint16, T Pixel] struct {
	isa      machine.ISA
	tiles    tiling
	pix      []uint8
	channels int // in pix
	src      checkedImage[T]
	shuffle  kernel.Shuffle
}

func toImageCPU[L uint8 | uint16, T Pixel](cpu dev.CPU, pix []uint8, channels int, src checkedImage[T]) {
	if len(pix) > 0 {
		j := toImageJob[L, T]{cpu.ISA, pointwiseTiling(cpu, src.shape), pix, channels, src, channelShuffle[L](channels, src.channels)}
		parallel.For(j.tiles.workers, j.tiles.tasks(), j)
	}
}

func (j toImageJob[L, T]) Run(_, task int) {
	const size = maxChannels * stagePixels
	temp := scratch.Get[L](2 * size)
	defer temp.Put()
	j.tiles.tile(task).pieces(func(p tile, y int) {
		in, n := j.src.part(p, y), (p.x1-p.x0)*j.channels
		levels := mem.Cast[L](in)
		if isFloat[T]() {
			levels = temp.S[size:][:len(in)]
			scaleTo(j.isa, levels, mem.Cast[float32](in), 0xffff)
		}
		if j.channels > 1 {
			j.shuffle.Apply(j.isa, mem.Cast[uint8](temp.S[:n]), mem.Cast[uint8](levels))
			levels = temp.S[:n]
		}
		if hasAlpha(j.src.channels) {
			kernel.LimitToAlpha(j.isa, temp.S[:roundUp(n, kernel.MinConvert)])
		}
		if out := j.pix[(y*j.src.width+p.x0)*j.channels*mem.SizeOf[L]():][:n*mem.SizeOf[L]()]; isByte[L]() {
			copy(out, mem.Cast[uint8](levels))
		} else {
			bigEndian.Apply(j.isa, out, mem.Cast[uint8](levels))
		}
	})
}
