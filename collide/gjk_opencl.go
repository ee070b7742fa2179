package collide

import (
	_ "embed"
	"math"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/clgeom"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

var (
	//go:embed vertices.cl
	verticesSource string
	//go:embed gjk.cl
	gjkSource string
	//go:embed epa.cl
	epaSource string
)

const (
	deviceLanes   = 4       // vertices in a block: one float4 for each coordinate
	deviceMapFrom = 17      // points in a hull; up to four blocks are scanned as fast as a cell is fetched
	groupSize     = 64      // small, since a group lasts as long as its slowest pair
	checkGroup    = 256     // for the check, whose items all take as long
	imageWidth    = 2048    // the smallest limit that OpenCL's embedded profile allows
	launchPairs   = 1 << 22 // bounds the list of overlaps
)

// vertexImage returns the vertices as an image on a GPU whose images have a cache that its buffers lack.
func vertexImage(call *dev.Call, vertices []float32) opencl.Image {
	if call.CL.Info().Vendor != opencl.Qualcomm {
		return opencl.Image{}
	}
	rows := mem.CeilDiv(len(vertices), deviceLanes*imageWidth)
	padded := append(vertices, make([]float32, rows*imageWidth*deviceLanes-len(vertices))...)
	return opencl.NewImage2D(call.CL, padded, deviceLanes, imageWidth, rows)
}

func build(call *dev.Call, name string, image opencl.Image) *opencl.Kernel {
	program := call.CL.Join(clgeom.Source, verticesSource, gjkSource, epaSource)
	return opencl.Build[float32](call.CL, program, name, opencl.DefineBool("IMAGE", image.Exists()), opencl.Define("IMAGE_WIDTH", imageWidth))
}

func (q *query) runOpenCL(call *dev.Call, image opencl.Image, numbers int) {
	q.checkOpenCL(call, image)
	vertices := q.vertices.Arg()
	if image.Exists() {
		vertices = image.Arg()
	}
	// Some eight steps, each with the simplex's arithmetic and a scan of two cells of average length.
	gapOps := 8 * (500 + 2*16*float64(numbers/q.cells.Len()))
	overlaps := dev.Temp[int32](call, 1+min(q.pairs.Len(), launchPairs))
	for first := 0; first < q.pairs.Len() && call.OK(); first += launchPairs {
		measure := func(name string, n int, ops float64, list opencl.Arg) {
			k := build(call, name, image)
			call.CL.Launch(k, opencl.Grid1(n, k.Group(groupSize)).Costing(opencl.Cost{Ops: ops}),
				vertices, q.records.Arg(), q.cells.Arg(), q.objects.Arg(), q.pairs.ArgAt(first), q.dst.ArgAt(first), opencl.Int(n), list)
		}
		count := []int32{0}
		dev.Write(call, overlaps, 0, count)
		measure("measure_gaps", min(launchPairs, q.pairs.Len()-first), gapOps, overlaps.Arg())
		dev.Read(call, count, overlaps, 0)
		measure("measure_depths", int(count[0]), 10*gapOps, overlaps.ArgAt(1))
	}
}

func (q *query) checkOpenCL(call *dev.Call, image opencl.Image) {
	const none = math.MaxInt32
	shapes, objects, pairs := q.records.Len(), q.objects.Len(), q.pairs.Len()
	faults, first := dev.Temp[int32](call, 2), []int32{none, none}
	dev.Fill(call, faults, none)
	k := build(call, "check", image)
	call.CL.Launch(k, opencl.Grid1(max(objects, pairs), k.Group(checkGroup)),
		opencl.Int(shapes), opencl.Int(objects), opencl.Int(pairs), q.objects.Arg(), q.pairs.Arg(), faults.Arg())
	dev.Read(call, first, faults, 0)
	if i := int(first[0]); i != none {
		var bad [1]Object
		dev.Read(call, bad[:], q.objects, i)
		bad[0].refuse(call, i, shapes)
	}
	if i := int(first[1]); i != none {
		var bad [1]Pair
		dev.Read(call, bad[:], q.pairs, i)
		bad[0].refuse(call, i, objects)
	}
}
