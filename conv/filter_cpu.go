package conv

import (
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/conv"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

const (
	// pieceTaps is the most products that are summed in one run. A longer run of float32 additions
	// could drift by half a level of a uint16.
	pieceTaps = 128

	// maxStrip is the longest strip in elements. Long rows suit the prefetcher, and at this length
	// an assembly call still takes under 100 µs.
	maxStrip = 11 * stripUnit

	// edgeLen is the number of elements at each side of an image that go through a ring buffer when the interior is
	// read in place.
	edgeLen = 16
)

func filterCPU[D, S Pixel](cpu dev.CPU, dst checkedImage[D], src checkedImage[S], w Weights, border Border) {
	tiles := newTiling(cpu, src.shape, floatStrip(w.height), w.height-1, len(w.values))
	if j := (filterJob[D, S]{cpu.ISA, tiles, dst, src, w, border}); !filterByTransforms(cpu, j) {
		parallel.For(tiles.workers, tiles.tasks(), j)
	}
}

// floatStrip returns the length of a strip whose ring buffer of floats takes half the L2 cache.
func floatStrip(rows int) int { return stripWithin(min(maxStrip, machine.Caches().L2/2/4/(rows+1))) }

type filterJob[D, S Pixel] struct {
	isa    machine.ISA
	tiles  tiling
	dst    checkedImage[D]
	src    checkedImage[S]
	w      Weights
	border Border
}

func (j filterJob[D, S]) Run(_, task int) { j.filter(j.tiles.tile(task)) }

// filter reads float pixels in place where no border is involved, and all other pixels through a ring buffer.
func (j *filterJob[D, S]) filter(t tile) {
	margin := max(j.w.width/2, edgeLen/j.src.channels)
	in := tile{max(t.x0, margin), min(t.x1, j.src.width-margin), t.y0, t.y1}
	if j.border == Zero {
		in.y0, in.y1 = max(t.y0, j.w.height/2), min(t.y1, j.src.height-j.w.height/2)
	}
	if !isFloat[S]() || in.x0 >= in.x1 || in.y0 >= in.y1 {
		j.throughRing(t)
		return
	}
	j.throughRing(tile{t.x0, t.x1, t.y0, in.y0})
	j.throughRing(tile{t.x0, in.x0, in.y0, in.y1})
	j.direct(in)
	j.throughRing(tile{in.x1, t.x1, in.y0, in.y1})
	j.throughRing(tile{t.x0, t.x1, in.y1, t.y1})
}

func (j *filterJob[D, S]) throughRing(t tile) {
	if t.x0 == t.x1 || t.y0 == t.y1 {
		return
	}
	window, next := newRing[float32](j.w.height+1, (t.x1-t.x0+j.w.width-1)*j.src.channels), t.y0-j.w.height/2
	defer window.free()
	sweepPairs(j.isa, j.dst, t, &window, j.w, func() {
		loadRow(j.isa, window.push(), j.src, t.x0-j.w.width/2, next, j.border)
		next++
	})
}

// direct slides a window of offsets over the source itself.
func (j *filterJob[D, S]) direct(t tile) {
	window, next := newRing[float32](j.w.height+1, 0), t.y0-j.w.height/2
	defer window.free()
	window.data = mem.Cast[float32](j.src.Host)[(t.x0-j.w.width/2)*j.src.channels:]
	sweepPairs(j.isa, j.dst, t, &window, j.w, func() {
		window.pushAt(j.border.locate(next, j.src.height) * j.src.stride)
		next++
	})
}

// sweepPairs computes a tile of dst two rows at a time, from a window that has one row more than w.
// Each call of load pushes the next row into it.
func sweepPairs[D Pixel](isa machine.ISA, dst checkedImage[D], t tile, window *ring[float32], w Weights, load func()) {
	n := (t.x1 - t.x0) * dst.channels
	temp := scratch.Get[float32](2 * n)
	defer temp.Put()
	for range w.height - 1 {
		load()
	}
	for y := t.y0; y < t.y1; y += 2 {
		load()
		upper := dst.part(t, y)
		sums := sumsFor(upper, temp.S)
		if y+1 == t.y1 {
			correlate(isa, sums, nil, window.data, window.rows[1:], w, dst.channels)
		} else {
			load()
			lower := dst.part(t, y+1)
			below := sumsFor(lower, temp.S[n:])
			correlate(isa, sums, below, window.data, window.rows, w, dst.channels)
			finish(isa, lower, below)
		}
		finish(isa, upper, sums)
	}
}

// correlate slides w along the given rows of src, whose pixels lie step apart, into dst. If below
// is not nil, there is one more row, and below gets the result one row further down.
func correlate(isa machine.ISA, dst, below, src []float32, rows []int64, w Weights, step int) {
	pieceWidth := min(w.width, pieceTaps)
	pieceHeight := pieceTaps / pieceWidth
	add := 0
	for i := 0; i < w.height; i += pieceHeight {
		end := min(i+pieceHeight, w.height)
		for j := 0; j < w.width; j += pieceWidth {
			from, piece, width := src[j*step:], w.values[i*w.width+j:], min(pieceWidth, w.width-j)
			if below == nil {
				kernel.Correlate(isa, dst, from, rows[i:end], piece, width, w.width, step, add)
			} else {
				kernel.CorrelatePair(isa, dst, below, from, rows[i:end+1], piece, width, w.width, step, add)
			}
			add = 1
		}
	}
}
