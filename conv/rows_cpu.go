package conv

import (
	"unsafe"

	kernel "github.com/throughput/throughput/internal/kernel/conv"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// A sample is a pixel's channel as the inner loops hold it: a float, or a byte in fixed point.
type sample interface{ float32 | int16 }

func isFixed[W sample]() bool { return unsafe.Sizeof(W(0)) == 2 }

// A ring is a ring buffer of the last few rows that a tile has loaded.
type ring[W sample] struct {
	data   []W
	rows   []int64 // where each row starts in data, oldest first
	rowLen int

	dataBlock scratch.Block[W]
	rowsBlock scratch.Block[int64]
}

func newRing[W sample](rows, rowLen int) ring[W] {
	// Rows an odd number of cache lines apart fall in different sets of the cache.
	line := scratch.Align / int(unsafe.Sizeof(W(0)))
	pitch := roundUp(rowLen, line) | line
	r := ring[W]{rowLen: rowLen, dataBlock: scratch.Get[W](rows * pitch), rowsBlock: scratch.Get[int64](rows)}
	r.data, r.rows = r.dataBlock.S, r.rowsBlock.S
	for i := range r.rows {
		r.rows[i] = int64(i * pitch)
	}
	return r
}

// push drops the oldest row, and returns its memory as the newest.
func (r *ring[W]) push() []W {
	oldest := r.rows[0]
	r.pushAt(int(oldest))
	return r.data[oldest:][:r.rowLen]
}

// pushAt drops the oldest row, and adds the one that starts at data[start].
func (r *ring[W]) pushAt(start int) {
	copy(r.rows, r.rows[1:])
	r.rows[len(r.rows)-1] = int64(start)
}

func (r *ring[W]) free() {
	r.dataBlock.Put()
	r.rowsBlock.Put()
}

// loadRow fills line with the pixels of src from (x0, y) on, applying the border to those outside the image.
func loadRow[W sample, S Pixel](isa machine.ISA, line []W, src checkedImage[S], x0, y int, border Border) {
	if y = border.locate(y, src.height); y < 0 {
		clear(line)
		return
	}
	row, channels := src.row(y), src.channels
	x1 := x0 + len(line)/channels
	from, to := max(x0, 0), min(x1, src.width)
	widen(isa, line[(from-x0)*channels:], row[from*channels:to*channels])

	unit := W(1)
	if isFixed[W]() {
		unit = 1 << kernel.FractionBits
	}
	for _, outside := range [...][2]int{{x0, from}, {to, x1}} {
		for x := outside[0]; x < outside[1]; x++ {
			pixel, at := line[(x-x0)*channels:][:channels], border.beyond(x, src.width)
			for c := range pixel {
				pixel[c] = 0
				if at >= 0 {
					pixel[c] = unit * W(row[at*channels+c])
				}
			}
		}
	}
}

// converter returns the instruction set that converts n elements. All give the same result.
func converter(isa machine.ISA, n int) machine.ISA {
	if n < kernel.MinConvert {
		return machine.Portable
	}
	return isa
}

func widen[W sample, S Pixel](isa machine.ISA, dst []W, src []S) {
	switch isa := converter(isa, len(src)); {
	case isFixed[W]():
		kernel.ToFixed(isa, mem.Cast[int16](dst), mem.Cast[uint8](src))
	case isFloat[S]():
		copy(mem.Cast[S](dst), src)
	case isByte[S]():
		kernel.Widen(isa, mem.Cast[float32](dst), mem.Cast[uint8](src))
	default:
		kernel.Widen(isa, mem.Cast[float32](dst), mem.Cast[uint16](src))
	}
}

// sumsFor returns where to compute the floats for dst: in dst itself if it holds floats, else in temp.
func sumsFor[D Pixel](dst []D, temp []float32) []float32 {
	if isFloat[D]() {
		return mem.Cast[float32](dst)
	}
	return temp[:len(dst)]
}

// finish completes dst from what [sumsFor] returned.
func finish[D Pixel](isa machine.ISA, dst []D, sums []float32) {
	switch isa := converter(isa, len(dst)); {
	case isFloat[D]():
	case isByte[D]():
		kernel.Narrow(isa, mem.Cast[uint8](dst), sums)
	default:
		kernel.Narrow(isa, mem.Cast[uint16](dst), sums)
	}
}

// part returns the elements of row y that lie in the tile's columns.
func (p checkedImage[T]) part(t tile, y int) []T { return p.row(y)[t.x0*p.channels : t.x1*p.channels] }
