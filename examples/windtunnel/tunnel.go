package main

import (
	"context"
	"fmt"
	"io"
	"math"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/cluster"
	"github.com/throughput/throughput/lbm"
)

const (
	// The tunnel's length, in sizes of the shape: before it, behind it, and in the absorbing layer after that.
	upstream, downstream, layer = 3, 4, 1

	latticeSpeed = 0.08

	// Above this Reynolds number for each cell across the shape, eddies are too small for the grid.
	maxCellReynolds = 12

	maxCells = math.MaxInt32 // for each rank
)

// A tunnel is a shape in a duct whose walls have no friction.
type tunnel struct {
	config lbm.Config
	units  lbm.Units
	origin [3]float64 // of the grid, in metres
	body   *lbm.Body
	world  *cluster.World
	sim    *lbm.Distributed[float32]

	area     float64 // the shape's, in m²
	blockage float64 // its share of the duct's
	batch    int     // steps

	progress io.Writer
	percent  int64
}

// newTunnel returns a tunnel at rest, with so many cells across the shape.
func newTunnel(w *cluster.World, device *backend.Backend, mesh lbm.Surface, o options, cells float64, progress io.Writer) (t *tunnel, err error) {
	t = &tunnel{world: w, area: mesh.FrontalArea(), progress: progress, percent: -1}
	if !(t.area > 0) {
		return nil, fmt.Errorf("the shape has a frontal area of %v", t.area)
	}
	lo, hi := mesh.Bounds()
	size := max(hi[1]-lo[1], hi[2]-lo[2])
	speed := min(latticeSpeed, o.reynolds/cells/6) // keeps Tau at most 1, beyond which walls are inaccurate
	t.units, err = lbm.NewUnits(lbm.Flow{
		Length: size, Speed: o.speed, Reynolds: o.reynolds, Density: o.density, Cells: cells, LatticeSpeed: speed,
	})
	if err != nil {
		return nil, err
	}
	spacing := t.units.Length
	length, side := math.Ceil(((hi[0]-lo[0])/size+upstream+downstream+layer)*cells), math.Ceil(o.width*cells)
	if total := length * (side + 2) * (side + 2); total > maxCells*float64(w.Size()) {
		return nil, fmt.Errorf("the tunnel would have %.3g cells; lower -cells or -width", total)
	}
	t.origin = [3]float64{lo[0] - upstream*size, (lo[1] + hi[1] - (side+1)*spacing) / 2, (lo[2] + hi[2] - (side+1)*spacing) / 2}
	t.blockage = t.area / (side * side * spacing * spacing)
	t.batch = 2 * int(math.Ceil(o.duration*cells/speed/(4*batches)))

	if t.body, err = lbm.Voxelize(mesh, t.origin, spacing); err != nil {
		return nil, err
	}
	t.config = lbm.Config{
		NX: int(length), NY: int(side) + 2, NZ: int(side) + 2, Tau: t.units.Tau, Collision: lbm.TRT, HalfStorage: o.half,
		InletVelocity: func(_, _, _ float64) [3]float64 { return [3]float64{speed, 0, 0} },
		InletRamp:     min(4*int(length), batches*t.batch/2),
		OutletLayer:   int(layer * cells),
		WallDistance:  t.body.Distance,
		Progress:      t.showProgress,
	}
	t.config.Magic = min(3.0/16, (t.units.Tau-0.5)/2) // the odd relaxation time is then at most 1, which is stable
	if o.reynolds > maxCellReynolds*o.cells {
		t.config.Collision, t.config.Magic, t.config.Smagorinsky = lbm.BGK, 0, 0.12
	}
	if !t.holdsCell(lo, hi) {
		return nil, fmt.Errorf("the shape is too thin to hold a cell of %.3g m; raise -cells", spacing)
	}
	t.sim, err = lbm.NewDistributed[float32](w, device, t.config, t.cell)
	return t, err
}

func (t *tunnel) cell(x, y, z int) lbm.Cell {
	switch c := &t.config; {
	case y == 0 || y == c.NY-1 || z == 0 || z == c.NZ-1:
		return lbm.Slip
	case x == 0:
		return lbm.Inlet
	case x == c.NX-1:
		return lbm.Outlet
	case t.body.Contains(x, y, z):
		return lbm.Solid
	}
	return lbm.Fluid
}

// holdsCell reports whether the shape, whose bounds are given, contains the centre of any cell.
func (t *tunnel) holdsCell(lo, hi [3]float64) bool {
	index := func(point [3]float64, axis int) int { return int((point[axis] - t.origin[axis]) / t.units.Length) }
	for z := index(lo, 2); z <= index(hi, 2); z++ {
		for y := index(lo, 1); y <= index(hi, 1); y++ {
			for x := index(lo, 0); x <= index(hi, 0); x++ {
				if t.body.Contains(x, y, z) {
					return true
				}
			}
		}
	}
	return false
}

func (t *tunnel) showProgress(_, _ int64) {
	total := int64(2 * batches * t.batch)
	if percent := 100 * t.sim.Steps() / total; percent != t.percent {
		t.percent = percent
		fmt.Fprintf(t.progress, "\r%d×%d×%d cells, %d steps: %d%%", t.config.NX, t.config.NY, t.config.NZ, total, percent)
	}
}

// The measured steps are cut into batches, whose means show how far the whole mean can be trusted.
const (
	batches  = 6
	studentT = 2.571 // for 95%, with one degree of freedom less than batches
)

// A measurement is the coefficients of the mean force, and the uncertainty that changes in time leave in the first.
type measurement struct {
	coefficients [3]float64
	noise        float64
}

// measure lets the flow settle, and then averages it for as long again.
func (t *tunnel) measure(ctx context.Context) (m measurement, err error) {
	defer fmt.Fprintln(t.progress)
	if err := t.sim.Run(ctx, batches*t.batch); err != nil {
		return m, err
	}
	if err := t.sim.StartAveraging(lbm.AverageOptions{FieldInterval: t.batch/4 | 1}); err != nil {
		return m, err
	}
	// The stream must speed up to pass the shape, and the coefficients refer to that speed.
	speed := t.units.LatticeSpeed * t.units.Velocity / (1 - t.blockage)
	scale := t.units.Force / (0.5 * t.units.Density * speed * speed * t.area)

	var drags [batches]float64
	for n := range drags {
		if err := t.sim.Run(ctx, t.batch); err != nil {
			return m, err
		}
		force, err := t.sim.MeanForce(nil)
		if err != nil {
			return m, err
		}
		drags[n] = float64(n+1)*scale*force[0] - float64(n)*m.coefficients[0]
		m.coefficients = [3]float64{scale * force[0], scale * force[1], scale * force[2]}
	}
	squares := 0.0
	for _, drag := range drags {
		squares += math.Pow(drag-m.coefficients[0], 2)
	}
	m.noise = studentT * math.Sqrt(squares/(batches-1)/batches)
	return m, nil
}
