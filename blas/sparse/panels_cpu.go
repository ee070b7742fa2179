package sparse

import (
	"slices"
	"unsafe"

	kernel "github.com/throughput/throughput/internal/kernel/sparse"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

const (
	// blockRows is the number of rows that are sorted together, and the most lanes in a block.
	blockRows = 512

	// blockValues is the number of values that ends a block. A block is one assembly call, of tens of microseconds
	// if x misses the cache.
	blockValues = 8 << 10

	// panelBytes caps the part of x that a panel reads, since a large L3 cache is shared among many cores.
	panelBytes = 8 << 20

	// panelEntries is the mean number of entries in a panel's row that justifies the panel's pass over y.
	panelEntries = 4
)

// A cpuForm is a sum of panels, each of which holds a range of the columns.
type cpuForm[T Float] struct {
	panels []panel[T]
	pieces []piece // of the whole matrix, for MulMat
}

type panel[T Float] struct {
	layout[T]
	steps  []int32 // the runs and the gathers of each slice
	blocks []int   // block i is the slices from blocks[i] up to blocks[i+1], all of one kind
}

// panelColumns returns the width of a's panels. There are several only if x outgrows the cache and
// most entries lie far from the diagonal.
func panelColumns[T Float](a *CSR[T]) int {
	width := min(machine.Caches().L3/2, panelBytes) / int(unsafe.Sizeof(T(0)))
	panels := min(mem.CeilDiv(a.Cols, width), len(a.Values)/panelEntries/max(a.Rows, 1))
	if panels < 2 {
		return MaxDim
	}
	far := 0
	for i := range a.Rows {
		diagonal := int(int64(i) * int64(a.Cols) / int64(a.Rows))
		columns, _ := a.row(i)
		for _, j := range columns {
			if max(int(j)-diagonal, diagonal-int(j)) > width/4 {
				far++
			}
		}
	}
	if far < len(a.Values)/2 {
		return MaxDim
	}
	return mem.CeilDiv(a.Cols, panels)
}

func newCPUForm[T Float](a *CSR[T], width int) cpuForm[T] {
	f := cpuForm[T]{pieces: a.pieces()}
	if a.Cols <= width {
		f.panels = []panel[T]{newPanel(a)}
		return f
	}
	for left := 0; left < a.Cols; left += width {
		f.panels = append(f.panels, newPanel(a.within(left, left+width)))
	}
	return f
}

// within returns the entries of a canonical matrix that are in the columns [left, right).
func (a *CSR[T]) within(left, right int) *CSR[T] {
	part := &CSR[T]{Rows: a.Rows, Cols: a.Cols, RowPtr: scratch.Slice[int32](a.Rows + 1)}
	for i := range a.Rows {
		columns, values := a.row(i)
		lo, _ := slices.BinarySearch(columns, int32(left))
		hi, _ := slices.BinarySearch(columns, int32(right))
		part.ColIdx, part.Values = scratch.Append(part.ColIdx, columns[lo:hi]...), scratch.Append(part.Values, values[lo:hi]...)
		part.RowPtr[i+1] = int32(len(part.Values))
	}
	return part
}

func newPanel[T Float](a *CSR[T]) panel[T] {
	p := panel[T]{layout: newLayout(a, kernel.Height[T](), blockRows), blocks: []int{0}}
	for i, row := range p.order {
		if row < 0 { // the kernel stores every lane, so an unused one names a row that an earlier lane then overwrites
			p.order[i] = p.order[i-1]
		}
	}
	first := 0
	for i, next := range p.slices[1:] {
		this, head := p.slices[i], p.slices[first]
		p.steps = scratch.Append(p.steps, next.run-this.run, next.gather-this.gather)
		full := (i+1-first)*p.height == blockRows || p.firstValue(next)-p.firstValue(head) >= blockValues
		if full || next.kind != head.kind || i+2 == len(p.slices) {
			first = i + 1
			p.blocks = append(p.blocks, first)
		}
	}
	return p
}

func (p *panel[T]) firstValue(s slice) int { return (int(s.run) + int(s.gather)) * p.height }
