package sparse

import (
	_ "embed"
	"errors"
	"slices"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/scratch"
)

//go:embed sparse.cl
var source string

const (
	deviceHeight = 32   // a warp: a step's values are one coalesced read
	deviceWindow = 4096 // rows sorted together; tall slices need many to find rows of one length
	deviceGroup  = 128  // four slices, few enough that a group seldom waits for a long one
	longSteps    = 32   // a shorter slice finishes soon enough whenever it starts
)

// An extent is a slice, and the one after it in the layout, where it ends. It matches sparse.cl.
type extent struct{ slice, next slice }

func (e extent) steps() int {
	return int(e.next.run-e.slice.run) + int(e.next.gather-e.slice.gather)
}

// schedule returns the order in which a device begins the slices. The unusually long ones go first, or they would
// still be running when all else is done. The rest keep their order, since neighbours share parts of x.
func schedule(all []slice) []extent {
	last := len(all) - 1
	extents := scratch.Slice[extent](len(all))
	for i, s := range all {
		extents[i] = extent{s, all[min(i+1, last)]}
	}
	usual := max(longSteps, 2*(extent{all[0], all[last]}.steps()/len(all)))
	slices.SortStableFunc(extents, func(a, b extent) int { return max(b.steps(), usual) - max(a.steps(), usual) })
	return extents
}

// A deviceForm holds a layout for MulVec, and plain rows for MulMat.
type deviceForm[T Float] struct {
	slices                 dev.Span[extent]
	starts, columns, order dev.Span[int32]
	values                 dev.Span[T]
	pieces                 dev.Span[piece]

	rowPtr, colIdx dev.Span[int32]
	entries        dev.Span[T]
}

func newDeviceForm[T Float](c *dev.Call, a *CSR[T]) deviceForm[T] {
	if build[T](c, "mul_slices"); !c.OK() {
		return deviceForm[T]{}
	}
	l := newLayout(a, deviceHeight, deviceWindow)
	return deviceForm[T]{
		slices:  dev.NewFrom(c, schedule(l.slices)),
		starts:  dev.NewFrom(c, l.starts),
		columns: dev.NewFrom(c, l.columns),
		order:   dev.NewFrom(c, l.order),
		values:  dev.NewFrom(c, l.values),
		pieces:  dev.NewFrom(c, l.pieces),
		rowPtr:  dev.NewFrom(c, a.RowPtr),
		colIdx:  dev.NewFrom(c, a.ColIdx),
		entries: dev.NewFrom(c, a.Values),
	}
}

func (d *deviceForm[T]) close() error {
	return errors.Join(d.slices.Close(), d.starts.Close(), d.columns.Close(), d.order.Close(), d.values.Close(),
		d.pieces.Close(), d.rowPtr.Close(), d.colIdx.Close(), d.entries.Close())
}

// build returns a kernel and the size of its groups.
func build[T Float](c *dev.Call, name string) (*opencl.Kernel, int) {
	return opencl.BuildGroup[T](c.CL, source, name, deviceGroup,
		opencl.Define("HEIGHT", deviceHeight), opencl.Define("PIECE_LEN", pieceLen), opencl.Flag("-w"))
}

// entriesCost returns the cost of a work-item, if so many share the entries: each is a value, its column and its
// operand, which is seldom in a cache.
func (d *deviceForm[T]) entriesCost(items int) opencl.Cost {
	const entryBytes = 24
	return opencl.Cost{Bytes: entryBytes * (1 + float64(d.entries.Len())/float64(max(items, 1)))}
}

// part passes one of a matrix's own arrays.
func part[E any](c *dev.Call, s dev.Span[E]) opencl.Arg { return dev.In(c, "the matrix", s).Arg() }

// addPieces adds the n sums of each piece to its row of out.
func (d *deviceForm[T]) addPieces(c *dev.Call, pieces opencl.Arg, n int, partials, out dev.View[T], ld int) {
	if count := d.pieces.Len(); count > 0 {
		k, group := build[T](c, "add_pieces")
		c.CL.Launch(k, opencl.Grid1(count*n, group), opencl.Index(count), opencl.Index(n),
			pieces, part(c, d.rowPtr), partials.Arg(), out.Arg(), opencl.Index(ld))
	}
}
