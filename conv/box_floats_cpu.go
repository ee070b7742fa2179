package conv

import (
	"math/bits"

	"github.com/throughput/throughput/internal/dev"
	vector "github.com/throughput/throughput/internal/kernel/blas"
	kernel "github.com/throughput/throughput/internal/kernel/conv"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
)

const (
	// directBox is the greatest size whose rows are simply added up.
	directBox = 7

	// floatBoxStrip is the length of a line. It and its partial sums stay in the L1 cache.
	floatBoxStrip = 3 * stripUnit
)

// boxFloatsCPU subtracts nothing, so that a value affects only the squares that hold it. Each direction first scales its
// terms by a power of two, which is exact, so that no sum overflows.
func boxFloatsCPU(cpu dev.CPU, dst, src checkedImage[float32], size int, border Border) {
	scale := 1 / float32(int(1)<<bits.Len(uint(size-1)))
	divisor := float32(size) * scale * float32(size) * scale
	if size <= directBox {
		var weights [maxFewTaps]float32
		mem.Fill(weights[:], scale)
		fewTapsCPU(cpu, dst, src, weights[:size], weights[:size], divisor, border)
		return
	}
	// The bands do not depend on the workers, since the order of the additions depends on where a band starts.
	tiles := lineTiling(cpu, src.shape, border, floatBoxStrip, size, 0, 3*boxCost)
	tiles.band = min(roundUp(64, size), max(pieceTaps, size/2))
	parallel.For(tiles.workers, tiles.tasks(), floatBoxJob{newRowWriter(cpu.ISA, dst), tiles, src, size, border, scale, divisor})
}

// A floatBoxJob goes down the columns by suffixes and prefixes, as [windowSums] explains.
type floatBoxJob struct {
	rowWriter
	tiles          tiling
	src            checkedImage[float32]
	size           int
	border         Border
	scale, divisor float32
}

func (j floatBoxJob) Run(_, task int) {
	t, r := j.tiles.tile(task), j.size/2
	layout := newLineLayout(j.src.shape, t, j.size, j.border)
	defer layout.free()
	rows := newRowSource(j.src, &layout, j.border)
	defer rows.free()
	n := layout.inside()
	kept := newRing[float32](min(j.size, t.y1-t.y0)+2, n)
	defer kept.free()
	suffix := func(i int) []float32 { return kept.data[kept.rows[i+2]:][:n] }
	sum := runningSum{isa: j.isa, scale: j.scale, recent: kept.data[kept.rows[0]:][:n], earlier: kept.data[kept.rows[1]:][:n]}
	across := newLineSums(&layout, j.size, j.src.channels, j.scale)
	defer across.free()
	defer j.fence()

	line := across.line()
	for first := t.y0; first < t.y1; first += j.size {
		run := min(j.size, t.y1-first)
		sum.reset()
		for i, below := j.size-1, rows.zeros.S; i >= 0; i-- {
			dst, row, next := suffix(min(i, run-1)), rows.row(first+i-r), rows.row(first+i-r-1)
			if j.size <= pieceTaps && n <= callLen { // one run, whose sums are the suffixes themselves
				kernel.AddScaled(j.isa, dst, below, row, next, j.scale)
			} else {
				sum.add(dst, row, rows.zeros.S, next)
			}
			below = dst
		}
		sum.reset()
		for i, entering := 0, rows.zeros.S; i < run; i++ {
			sum.add(line[layout.at:][:n], entering, suffix(i), suffix(min(i+1, run-1)))
			entering = rows.row(first + i + r + 1)
			extend(line, &layout)
			across.sumLevels(j.isa, entering)
			j.write(j.dst.part(t, first+i), across.levels.S, across.taps[:across.count], across.weights[:], j.divisor, entering)
		}
	}
}

// A runningSum adds up scaled rows, in runs of pieceTaps.
type runningSum struct {
	isa             machine.ISA
	scale           float32
	count           int
	recent, earlier []float32 // the sums of this run, and of those before it
}

func (s *runningSum) reset() { s.count = 0 }

// add takes one more row, and sets dst to the sum plus other. It prefetches ahead.
func (s *runningSum) add(dst, row, other, ahead []float32) {
	for x := 0; x < len(dst); x += callLen {
		end := min(x+callLen, len(dst))
		if s.count%pieceTaps == 0 {
			if s.count == pieceTaps {
				copy(s.earlier[x:end], s.recent[x:])
			} else if s.count > 0 {
				vector.Axpy(s.isa, 1, s.recent[x:end], s.earlier[x:end])
			}
			clear(s.recent[x:end])
		}
		kernel.Accumulate(s.isa, dst[x:end], s.recent[x:], row[x:], other[x:], ahead[x:], s.scale)
		if s.count >= pieceTaps {
			vector.Axpy(s.isa, 1, s.earlier[x:end], dst[x:end])
		}
	}
	s.count++
}
