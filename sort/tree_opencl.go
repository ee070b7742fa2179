package sort

import (
	_ "embed"
	"math"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

//go:embed tree.cl
var treeSource string

// launchQueries keeps a launch's work-items countable in 32 bits, and within a desktop's watchdog.
const launchQueries = 4 << 20

// launchTree runs a kernel of tree.cl on n work-items, which each read about so many keys.
func launchTree[K Key](call *dev.Call, name string, n, reads int, codec kernel.Codec, args ...opencl.Arg) {
	codec.Flip = 0 // a device compares without a sign
	k := buildFor[K](call, call.CL.Join(codecSource, treeSource), name)
	launch[K](call, k, opencl.Grid1(n, k.Group(wantGroup)).Costing(opencl.Cost{Bytes: float64(reads * mem.SizeOf[K]())}), codec, args...)
}

// firstDescentOpenCL returns the index of the first key that is below the one before it, or -1.
func firstDescentOpenCL[K Key](call *dev.Call, keys dev.View[K], codec kernel.Codec) int {
	first, result := dev.Temp[int32](call, 1), []int32{math.MaxInt32}
	dev.Fill(call, first, result[0])
	launchTree[K](call, "first_descent", keys.Len()-1, 2, codec, unsigned(keys.Len()), keys.Arg(), first.Arg())
	dev.Read(call, result, first, 0)
	if result[0] == math.MaxInt32 {
		return -1
	}
	return int(result[0])
}

func (t *Tree[K]) buildOpenCL(call *dev.Call, keys dev.View[K]) {
	s := &t.shape
	t.nodes = dev.New[K](call, call.Size("the tree", s.nodes(), kernel.NodeKeys))
	nodes := dev.Out(call, "the tree", t.nodes)
	for layer := range s.layers {
		words := s.offset(layer+1) - s.offset(layer)
		perNode, skip, stride := s.sources(layer)
		launchTree[K](call, "build_layer", words, 2, t.codec, unsigned(words), unsigned(perNode), unsigned(skip),
			unsigned(stride), unsigned(mem.CeilDiv(s.keys, stride)), keys.Arg(), nodes.ArgAt(s.offset(layer)))
	}
}

func (t *Tree[K]) searchOpenCL(call *dev.Call, q queryKind, dst dev.View[int32], nodes, lo, hi dev.View[K]) {
	s := &t.shape
	call.InChunks(dst.Len(), func() {
		for at := 0; at < dst.Len(); at += launchQueries {
			n := min(launchQueries, dst.Len()-at)
			launchTree[K](call, "search", n, s.layers*kernel.NodeKeys, t.codec,
				unsigned(n), opencl.Int(int(q)), unsigned(s.keys), opencl.Value(s.starts),
				unsigned(s.layers), opencl.Value(s.starts[s.layers-1]), nodes.Arg(), lo.ArgAt(at), hi.ArgAt(at), dst.ArgAt(at))
		}
	}, dst.Operand(), lo.Operand(), hi.Operand())
}
