package collide

import (
	"math"
	"slices"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/collide"
	"github.com/throughput/throughput/internal/kernel/collide/convex"
	"github.com/throughput/throughput/internal/kernel/collide/shape"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
)

const (
	mapFrom = 33 // points in a hull; fewer are scanned as fast as a cell is fetched

	// A support map is made as coarse as possible while most cells still hold a single block of vertices, so that it
	// takes little cache. Each face then has one cell for as many vertices as a block holds, but for at least
	// finestGrain.
	finestGrain = 3
)

// A record describes a registered shape. Its vertices are stored relative to its centre.
type record struct {
	centre     geom.Vec3 // the mean of the points, which lies in their hull
	reach      float32   // from the centre to the furthest point
	radius     float32
	resolution float32 // of the support map; 0 gives one cell, with every vertex
	firstCell  int32
}

// A table holds every shape's vertices, as package internal/kernel/collide lays them out.
type table struct {
	lanes    int
	mapFrom  int  // points that a hull needs for a support map
	grain    int  // the most vertices for each cell of a map's face
	skewed   bool // cells are an odd number of vectors long, to avoid bank conflicts between those read together
	records  []record
	cells    []int32
	vertices []float32
}

func newTable(call *dev.Call, shapes []Shape, o Options, isa machine.ISA) table {
	lanes := kernel.Lanes(isa)
	t := table{lanes: lanes, mapFrom: mapFrom, grain: max(lanes, finestGrain), cells: []int32{0}}
	if call.Kind == dev.Device {
		t.lanes, t.mapFrom, t.grain, t.skewed = deviceLanes, deviceMapFrom, finestGrain, true
	}
	for i := 0; i < len(shapes) && call.OK(); i++ {
		t.add(shapes[i], o.SupportMap && call.Kind != dev.Naive)
		if len(t.vertices) > math.MaxInt32/4 {
			call.Failf(dev.ErrOutOfMemory, "the first %d shapes take more than 2 GiB", i+1)
		}
	}
	return t
}

func (t *table) blocks(cell int32) []float32 { return t.vertices[t.cells[cell]:t.cells[cell+1]] }

func (t *table) add(s Shape, mapped bool) {
	given, radius := shape.Shape(s).Core()
	r := record{centre: mean(given), radius: radius, firstCell: int32(len(t.cells) - 1)}
	var points []geom.Vec3
	seen := make(map[geom.Vec3]bool, len(given))
	for _, p := range given {
		if p = p.Sub(r.centre); !seen[p] {
			seen[p] = true
			points = append(points, p)
			r.reach = max(r.reach, p.Len())
		}
	}
	cells := [][]geom.Vec3{points}
	if mapped && len(points) >= t.mapFrom {
		resolution := 2
		for t.grain*resolution*resolution < len(points) {
			resolution *= 2
		}
		r.resolution, cells = float32(resolution), supportMap(points, resolution)
	}
	for _, cell := range cells {
		t.addCell(cell)
	}
	t.records = append(t.records, r)
}

// addCell fills up the last block by repeating a point.
func (t *table) addCell(points []geom.Vec3) {
	for chunk := range slices.Chunk(points, t.lanes) {
		t.vertices = append(t.vertices, make([]float32, 3*t.lanes)...)
		block := t.vertices[len(t.vertices)-3*t.lanes:]
		for lane := range t.lanes {
			p := chunk[min(lane, len(chunk)-1)]
			block[lane], block[t.lanes+lane], block[2*t.lanes+lane] = p.X, p.Y, p.Z
		}
	}
	if t.skewed && mem.CeilDiv(len(points), t.lanes)%2 == 0 {
		t.vertices = append(t.vertices, make([]float32, t.lanes)...)
	}
	t.cells = append(t.cells, int32(len(t.vertices)))
}

func mean(points []geom.Vec3) geom.Vec3 {
	var x, y, z float64
	for _, p := range points {
		x, y, z = x+float64(p.X), y+float64(p.Y), z+float64(p.Z)
	}
	n := float64(len(points))
	return geom.V(float32(x/n), float32(y/n), float32(z/n))
}

// supportMap lists, for each cell of a cube map of directions, every point that may be the support point for a
// direction in that cell. A table that keeps one point for a cell only approximates; this one is exact.
func supportMap(points []geom.Vec3, resolution int) [][]geom.Vec3 {
	cells := make([][]geom.Vec3, 6*resolution*resolution)
	var divide func(points []geom.Vec3, face, column, row, span int)
	divide = func(points []geom.Vec3, face, column, row, span int) {
		n := float64(resolution)
		points = candidates(points, face, float64(column)/n, float64(row)/n, float64(span)/n)
		if span == 1 {
			cells[(face*resolution+row)*resolution+column] = points
			return
		}
		for quarter := range 4 {
			divide(points, face, column+quarter%2*span/2, row+quarter/2*span/2, span/2)
		}
	}
	for face := range 6 {
		divide(points, face, 0, 0, resolution)
	}
	return cells
}

// candidates drops the points that cannot be the support point for any direction in a square. If one other point is
// further along all four corner directions, it is further throughout. The other points tried are the support points
// of a 3×3 grid of directions.
func candidates(points []geom.Vec3, face int, u, v, span float64) []geom.Vec3 {
	var grid [9][3]float64
	var extremes [9]geom.Vec3
	along := func(p geom.Vec3, i int) float64 {
		return float64(p.X)*grid[i][0] + float64(p.Y)*grid[i][1] + float64(p.Z)*grid[i][2]
	}
	for i := range grid {
		grid[i] = convex.Direction(face, u+span*float64(i%3)/2, v+span*float64(i/3)/2)
		best := math.Inf(-1)
		for _, p := range points {
			if reach := along(p, i); reach > best {
				best, extremes[i] = reach, p
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(points), func(p geom.Vec3) bool {
		return slices.ContainsFunc(extremes[:], func(r geom.Vec3) bool {
			return along(r, 0) > along(p, 0) && along(r, 2) > along(p, 2) && along(r, 6) > along(p, 6) && along(r, 8) > along(p, 8)
		})
	})
}
