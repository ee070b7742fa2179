package vec

import (
	_ "embed"
	"math"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

//go:embed gather.cl
var gatherSource string

// gatherLoads is the number of loads that a work-item has in flight.
const gatherLoads = 4

// buildGather returns a kernel of gather.cl for elements of the given size, and the words in one of those.
func buildGather(call *dev.Call, name string, size int) (k *opencl.Kernel, words int) {
	word := min(size&-size, loadBytes)
	words = size / word
	perElement, loads := opencl.Define("WORDS", words), opencl.Define("LOADS", gatherLoads)
	if word < 4 {
		return opencl.Build[uint8](call.CL, gatherSource, name, opencl.Define("WORD_LANES", word), perElement, loads), words
	}
	return opencl.Build[uint32](call.CL, gatherSource, name, opencl.Define("WORD_LANES", word/4), perElement, loads), words
}

func gatherGrid(k *opencl.Kernel, n int) opencl.Grid {
	const lineBytes = 64 // what a load from anywhere costs
	return opencl.Grid1(mem.CeilDiv(n, gatherLoads), k.Group(wantGroup)).Costing(opencl.Cost{Bytes: gatherLoads * lineBytes})
}

func gatherOpenCL[V any](call *dev.Call, dst, src dev.View[V], index dev.View[int32]) {
	if size := mem.SizeOf[V](); size > 0 {
		k, words := buildGather(call, "gather", size)
		words *= index.Len()
		call.CL.Launch(k, gatherGrid(k, words), opencl.Index(words), dst.Arg(), src.Arg(), index.Arg())
	}
}

// checkIndicesOpenCL is checkIndices on a device. It waits for the answer.
func checkIndicesOpenCL(call *dev.Call, index dev.View[int32], n int) {
	const run = 1 << 30 // the kernel counts in 32 bits
	k, _ := buildGather(call, "first_outside", 4)
	position, limit := dev.Temp[int32](call, 1), uint32(min(int64(n), math.MaxInt32+1))
	for first := 0; first < index.Len() && call.OK(); {
		count := min(run, index.Len()-first)
		found := []int32{int32(count)}
		dev.Write(call, position, 0, found)
		call.CL.Launch(k, gatherGrid(k, count), opencl.Int(count), opencl.Value(limit), index.ArgAt(first), position.Arg())
		dev.Read(call, found, position, 0)
		if at := first + int(found[0]); at < first+count {
			dev.Read(call, found, index, at)
			checkIndices(call, found, at, n)
		}
		first += count
	}
}
