package conv

import (
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/conv"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
)

// minShuffledLookup is the number of elements from which rearranging a table for byte shuffles pays.
const minShuffledLookup = 1024

func lookupCPU[D Pixel, S ~uint8 | ~uint16](cpu dev.CPU, dst checkedImage[D], src checkedImage[S], table []D, apart int) {
	joinRows(&dst.shape, &src.shape)
	j := lookupJob[D, S]{isa: cpu.ISA, tiles: pointwiseTiling(cpu, src.shape), dst: dst, src: src, table: table, apart: apart}
	j.shuffled = isByte[D]() && isByte[S]() && apart == 0 && kernel.HasLookupBytes(cpu.ISA) && len(src.Host) >= minShuffledLookup
	if j.shuffled {
		j.differences = kernel.Differences(mem.Cast[uint8](table))
	}
	parallel.For(j.tiles.workers, j.tiles.tasks(), j)
}

type lookupJob[D Pixel, S ~uint8 | ~uint16] struct {
	isa         machine.ISA
	tiles       tiling
	dst         checkedImage[D]
	src         checkedImage[S]
	table       []D
	apart       int
	shuffled    bool
	differences [256]uint8
}

func (j lookupJob[D, S]) Run(_, task int) {
	t := j.tiles.tile(task)
	for y := t.y0; y < t.y1; y++ {
		switch out, in := j.dst.part(t, y), j.src.part(t, y); {
		case j.shuffled && len(in) >= kernel.MinConvert:
			kernel.LookupBytes(j.isa, mem.Cast[uint8](out), mem.Cast[uint8](in), j.differences[:])
		case j.src.channels == 3:
			lookupThrees(out, in, j.table, j.apart)
		default:
			lookupFours(out, in, j.table, j.apart, j.src.channels)
		}
	}
}

// tableOf returns the table at start. Its length is a constant, so that indexing it with an S needs no check.
func tableOf[S ~uint8 | ~uint16, D Pixel](tables []D, start int) []D {
	return tables[start:][:int(^S(0))+1]
}

func lookupThrees[D Pixel, S ~uint8 | ~uint16](dst []D, src []S, tables []D, apart int) {
	a, b, c := tableOf[S](tables, 0), tableOf[S](tables, apart), tableOf[S](tables, 2*apart)
	from := mem.Cast[[3]S](src)
	to := mem.Cast[[3]D](dst)[:len(from)]
	for i := range from {
		out, in := &to[i], &from[i]
		out[0] = a[in[0]]
		out[1] = b[in[1]]
		out[2] = c[in[2]]
	}
}

// lookupFours is for a number of channels that divides 4.
func lookupFours[D Pixel, S ~uint8 | ~uint16](dst []D, src []S, tables []D, apart, channels int) {
	last := channels - 1
	a, b := tableOf[S](tables, 0), tableOf[S](tables, 1&last*apart)
	c, d := tableOf[S](tables, 2&last*apart), tableOf[S](tables, last*apart)
	from := mem.Cast[[4]S](src)
	to := mem.Cast[[4]D](dst)[:len(from)]
	for i := range from {
		out, in := &to[i], &from[i]
		out[0] = a[in[0]]
		out[1] = b[in[1]]
		out[2] = c[in[2]]
		out[3] = d[in[3]]
	}
	for i := 4 * len(from); i < len(src); i++ {
		dst[i] = tables[i&last*apart+int(src[i])]
	}
}
