package blas

import (
	_ "embed"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

var (
	//go:embed common.cl
	commonSource string
	//go:embed merge.cl
	mergeSource string
)

const (
	vecBytes  = 16  // the size of a vec in common.cl
	wantGroup = 256 // work-items in a group, where the device allows it
	minDepth  = 64  // a sum is cut into parts of a multiple of this many terms, which keeps them aligned
	maxParts  = 256 // the merge adds a sum's parts one after another

	// maxRun is the most terms that a work-item adds one after another, since their rounding error grows with their
	// number. It is above 4096 so that a k of a little more than that is not split.
	maxRun = 4608
)

// A subview is the part of a view from a given element on.
type subview[T Float] struct {
	view dev.View[T]
	skip int
}

func whole[T Float](v dev.View[T]) subview[T] { return subview[T]{view: v} }

func (w subview[T]) from(i int) subview[T] { return subview[T]{w.view, w.skip + i} }
func (w subview[T]) Arg() opencl.Arg       { return w.view.ArgAt(w.skip) }
func (w subview[T]) Offset() int           { return w.view.Offset() + w.skip }
func (w subview[T]) Len() int              { return w.view.Len() - w.skip }

// quiet keeps PoCL from telling the user's terminal about each loop that it declines to unroll.
func quiet() opencl.Option { return opencl.Flag("-w") }

// build returns a kernel of the text, and the size of the groups that it is built for: the
// largest that the device allows it, up to wantGroup.
func build[T Float](call *dev.Call, text, name string, aligned bool) (*opencl.Kernel, int) {
	info := call.CL.Info()
	group := wantGroup
	for group > 1 && (group > min(info.MaxGroup, info.MaxGroupDims[0]) || group*vecBytes > info.LocalMemory) {
		group /= 2
	}
	for {
		k := opencl.Build[T](call.CL, text, name, opencl.Define("GROUP", group), opencl.DefineBool("ALIGNED", aligned), quiet())
		if k.MaxGroup >= group {
			return k, group
		}
		group = k.Group(group)
	}
}

// bytesOf returns the size of n elements, for a cost.
func bytesOf[T Float](n int) float64 { return float64(n) * float64(mem.SizeOf[T]()) }

// lanes returns the number of elements in a vec.
func lanes[T Float]() int { return vecBytes / mem.SizeOf[T]() }

// wholeVecs reports whether each of the offsets and sizes is a whole number of vecs.
func wholeVecs[T Float](counts ...int) bool {
	for _, n := range counts {
		if n%lanes[T]() != 0 {
			return false
		}
	}
	return true
}

// partDepth returns the number of terms in a part, when a sum of n is cut into about that many.
func partDepth(n, parts int) int {
	return min(mem.CeilDiv(mem.CeilDiv(n, parts), minDepth)*minDepth, n)
}

// merge sets the m×n matrix C to alpha·S + beta·C, where S is the sum of the matrices in sums.
func merge[T Float](call *dev.Call, m, n, parts int, alpha T, sums dev.View[T], beta T, c subview[T], ldc int) {
	k, group := build[T](call, call.CL.Join(commonSource, mergeSource), "merge", false)
	call.CL.Launch(k, opencl.Grid1(m*n, group).Costing(opencl.Cost{Bytes: bytesOf[T](parts + 2)}), opencl.Index(m), opencl.Index(n), opencl.Index(parts),
		opencl.Value(alpha), sums.Arg(), opencl.Value(beta), c.Arg(), opencl.Index(ldc))
}
