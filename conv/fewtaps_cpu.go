package conv

import (
	"unsafe"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/conv"
	vector "github.com/throughput/throughput/internal/kernel/vec"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// maxFewTaps is the most weights in each direction for which reading the rows in place beats a ring buffer.
const maxFewTaps = 15

func asFloats[T Pixel](m checkedImage[T]) checkedImage[float32] {
	return checkedImage[float32]{dev.View[float32]{Host: mem.Cast[float32](m.Host)}, m.shape}
}

// fewTapsCPU is a separable filter of floats, over a divisor. It goes down the columns first, so it copies no rows.
func fewTapsCPU(cpu dev.CPU, dst, src checkedImage[float32], row, column []float32, divisor float32, border Border) {
	j := fewTapsJob{rowWriter: newRowWriter(cpu.ISA, dst), src: src, divisor: divisor, border: border}
	j.width, j.height = copy(j.row[:], row), copy(j.column[:], column)
	j.tiles = lineTiling(cpu, src.shape, border, longStrip, j.width, 0, j.width+j.height)
	parallel.For(j.tiles.workers, j.tiles.tasks(), j)
}

type fewTapsJob struct {
	rowWriter
	tiles         tiling
	src           checkedImage[float32]
	row, column   [maxFewTaps]float32
	width, height int
	divisor       float32
	border        Border
}

func (j fewTapsJob) Run(_, task int) {
	t := j.tiles.tile(task)
	layout := newLineLayout(j.src.shape, t, j.width, j.border)
	defer layout.free()
	const align = scratch.Align / 4
	block := scratch.Get[float32](layout.len + align)
	defer block.Put()
	defer j.fence()
	line := block.S[roundUp(layout.at, align)-layout.at:]
	columns, src := line[layout.at:][:layout.inside()], j.src.Host[layout.from:]

	var across, down [maxFewTaps]int64
	for i := range across {
		across[i] = int64(i * j.src.channels)
	}
	for y := t.y0; y < t.y1; y++ {
		top, first, end := y-j.height/2, 0, j.height
		if j.border == Zero {
			first, end = max(-top, 0), min(j.src.height-top, j.height)
		}
		for i := first; i < end; i++ {
			down[i] = int64(j.border.locate(top+i, j.src.height) * j.src.stride)
		}
		sumTaps(j.isa, columns, src, down[first:end], j.column[first:], 1, columns, 0)
		extend(line, &layout)
		j.write(j.dst.part(t, y), line, across[:j.width], j.row[:], j.divisor, src[min(top+j.height, j.src.height-1)*j.src.stride:])
	}
}

// sumTaps is the kernel of that name, in calls that are short enough to preempt between.
func sumTaps(isa machine.ISA, dst, src []float32, taps []int64, weights []float32, divisor float32, ahead []float32, streaming int) {
	const piece = callLen / 4
	for x := 0; x < len(dst); x += piece {
		kernel.SumTaps(isa, dst[x:min(x+piece, len(dst))], src[x:], taps, weights, divisor, ahead[x:], streaming)
	}
}

// A rowWriter makes the rows of an image of floats. If that would not stay in the cache beside its source, it is
// written with streaming stores, which do not first read each line.
type rowWriter struct {
	isa       machine.ISA
	dst       checkedImage[float32]
	streaming bool
}

func newRowWriter(isa machine.ISA, dst checkedImage[float32]) rowWriter {
	large := dst.rowLen()*dst.height > min(machine.Caches().L3/2, 32<<20)/4
	return rowWriter{isa, dst, large && (isa == machine.AVX2 || isa == machine.AVX512)}
}

// write is sumTaps into a part of a row.
func (w *rowWriter) write(dst, src []float32, taps []int64, weights []float32, divisor float32, ahead []float32) {
	head := len(dst)
	if w.streaming {
		head = min(int(-uintptr(unsafe.Pointer(&dst[0]))%scratch.Align/4), head)
	}
	sumTaps(w.isa, dst[:head], src, taps, weights, divisor, ahead, 0)
	sumTaps(w.isa, dst[head:], src[head:], taps, weights, divisor, ahead[head:], 1)
}

// fence must follow a task's last write.
func (w *rowWriter) fence() {
	if w.streaming {
		vector.Fence(w.isa)
	}
}
