package conv

import (
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
)

const (
	// workGrain is the number of multiply-adds, about 10 µs of work, that justifies one more worker.
	workGrain = 1 << 17

	// moveCost is about what loading and storing an element cost, in multiply-adds.
	moveCost = 8

	// tilesPerWorker is more than one so that work stealing can make up for a worker that starts late or runs
	// slowly.
	tilesPerWorker = 4

	// bandHalos is the least height of a band, as a multiple of the halo. It bounds the share of rows that are
	// loaded twice.
	bandHalos = 4

	// stripUnit is a number of elements that is a multiple of every kernel's register tile, and of every number of
	// channels.
	stripUnit = 384

	// longStrip is the longest strip of a filter with few taps. Memory bounds those, and is fastest along whole rows.
	longStrip = 43 * stripUnit
)

// A tile is the pixels from (x0, y0) up to (x1, y1). One task computes it, top to bottom.
type tile struct{ x0, x1, y0, y1 int }

// A tiling cuts an image into bands of rows, and those into strips whose rows stay in cache.
type tiling struct {
	width, height int
	strip, band   int // a tile's size in pixels
	strips        int
	workers       int
}

// newTiling cuts s into strips of at most stripLen elements, for a filter that costs so many
// multiply-adds an element and reads halo more rows than it writes.
func newTiling(cpu dev.CPU, s shape, stripLen, halo, cost int) tiling {
	t := tiling{width: s.width, height: s.height, band: s.height}
	t.strip = min(s.width, stripLen/s.channels)
	t.strips = mem.CeilDiv(s.width, t.strip)
	t.workers = parallel.ManyWorkers(cpu.Workers, int64(s.rowLen())*int64(s.height)*int64(cost+moveCost), workGrain, workGrain)
	if t.workers > 1 {
		bands := mem.CeilDiv(t.workers*tilesPerWorker, t.strips)
		fewest := mem.CeilDiv(t.workers, t.strips)
		bands = max(fewest, min(bands, s.height/max(bandHalos*halo, 1)))
		t.band = mem.CeilDiv(s.height, bands)
	}
	return t
}

// stripWithin returns the length of a strip that is at most limit, if any is.
func stripWithin(limit int) int { return max(limit/stripUnit, 1) * stripUnit }

func (t tiling) tasks() int { return t.strips * mem.CeilDiv(t.height, t.band) }

func (t tiling) tile(task int) tile {
	x, y := task%t.strips*t.strip, task/t.strips*t.band
	return tile{x, x + min(t.strip, t.width-x), y, y + min(t.band, t.height-y)}
}

func roundUp(n, multiple int) int { return mem.CeilDiv(n, multiple) * multiple }

// pointwiseTiling cuts s for work that needs no neighbours.
func pointwiseTiling(cpu dev.CPU, s shape) tiling {
	const strip = 1 << 16 // elements, which keeps an assembly call under 100 µs
	return newTiling(cpu, s, strip, 0, 0)
}
