package conv

import (
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

func nearestCPU[T Pixel](cpu dev.CPU, dst, src checkedImage[T], across, down scaling) {
	sources := scratch.Get[int64](dst.width + dst.height)
	defer sources.Put()
	j := nearestJob[T]{pointwiseTiling(cpu, dst.shape), dst, src, sources.S[:dst.width], sources.S[dst.width:]}
	across.fillNearest(j.columns)
	down.fillNearest(j.rows)
	parallel.For(j.tiles.workers, j.tiles.tasks(), j)
}

type nearestJob[T Pixel] struct {
	tiles         tiling
	dst, src      checkedImage[T]
	columns, rows []int64
}

func (j nearestJob[T]) Run(_, task int) {
	t := j.tiles.tile(task)
	columns := j.columns[t.x0:t.x1]
	for y := t.y0; y < t.y1; y++ {
		switch out, in := j.dst.part(t, y), j.src.row(int(j.rows[y])); {
		case y > t.y0 && j.rows[y] == j.rows[y-1]:
			copy(out, j.dst.part(t, y-1))
		case j.dst.channels == 1:
			pick(out, in, columns)
		case j.dst.channels == 2:
			pick(mem.Cast[[2]T](out), mem.Cast[[2]T](in), columns)
		case j.dst.channels == 3:
			pick(mem.Cast[[3]T](out), mem.Cast[[3]T](in), columns)
		default:
			pick(mem.Cast[[4]T](out), mem.Cast[[4]T](in), columns)
		}
	}
}

// pick is not inlined, because its loop would then spill registers.
//
//go:noinline
func pick[P any](dst, src []P, sources []int64) {
	dst = dst[:len(sources)]
	for i, at := range sources {
		dst[i] = src[at]
	}
}
