package lbm_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/lbm"
	"github.com/throughput/throughput/vec"
)

// A force drives fluid between two plates, until their drag balances it.
func Example() {
	c := lbm.Config{NX: 1, NY: 11, NZ: 1, Tau: 0.8, Collision: lbm.TRT, Force: [3]float64{1e-4, 0, 0}}
	c.Cells = make([]lbm.Cell, c.NX*c.NY*c.NZ)
	c.Cells[c.Index(0, 0, 0)] = lbm.Solid
	c.Cells[c.Index(0, 10, 0)] = lbm.Solid

	sim, err := lbm.New[float32](c)
	if err != nil {
		log.Fatal(err)
	}
	defer sim.Close()
	if err := sim.Run(context.Background(), 1000); err != nil {
		log.Fatal(err)
	}

	velocity := make([]float32, 3*len(c.Cells))
	if err := sim.Velocity(velocity); err != nil {
		log.Fatal(err)
	}
	drag, err := sim.Force(nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("speed in the middle %.4f, drag %.4f\n", velocity[3*c.Index(0, 5, 0)], drag[0])
	// Output: speed in the middle 0.0101, drag 0.0009
}

// Water passes a rod 1 cm thick at 2 cm/s.
func ExampleNewUnits() {
	units, err := lbm.NewUnits(lbm.Flow{Length: 0.01, Speed: 0.02, Viscosity: 1e-6, Density: 1000, Cells: 40})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("Re %.0f, Tau %.2f, %.0f steps a second\n", units.Reynolds, units.Tau, 1/units.Time)
	// Output: Re 200, Tau 0.53, 1600 steps a second
}

// A stream meets a tetrahedron between walls without friction.
func ExampleVoxelize() {
	a, b, c, d := geom.V(0, 0, 0), geom.V(1, 0.6, 0), geom.V(1, -0.3, 0.5), geom.V(1, -0.3, -0.5)
	mesh := lbm.Surface{{a, b, c}, {a, c, d}, {a, d, b}, {b, d, c}} // or from ReadSTL
	const spacing, speed = 0.25, 0.05
	body, err := lbm.Voxelize(mesh, [3]float64{-1.1, -1.1, -1.1}, spacing)
	if err != nil {
		log.Fatal(err)
	}

	config := lbm.Config{NX: 20, NY: 10, NZ: 10, Tau: 0.7, InletRamp: 80, OutletLayer: 6, WallDistance: body.Distance}
	config.InletVelocity = func(_, _, _ float64) [3]float64 { return [3]float64{speed, 0, 0} }
	config.Cells = make([]lbm.Cell, config.NX*config.NY*config.NZ)
	for i := range config.Cells {
		switch x, y, z := i%config.NX, i/config.NX%config.NY, i/config.NX/config.NY; {
		case y == 0 || z == 0: // the grid is periodic, so these are all four walls
			config.Cells[i] = lbm.Slip
		case x == 0:
			config.Cells[i] = lbm.Inlet
		case x == config.NX-1:
			config.Cells[i] = lbm.Outlet
		case body.Contains(x, y, z):
			config.Cells[i] = lbm.Solid
		}
	}
	sim, err := lbm.New[float32](config)
	if err != nil {
		log.Fatal(err)
	}
	defer sim.Close()

	ctx := context.Background()
	if err := sim.Run(ctx, 200); err != nil {
		log.Fatal(err)
	}
	if err := sim.StartAveraging(lbm.AverageOptions{}); err != nil {
		log.Fatal(err)
	}
	if err := sim.Run(ctx, 50); err != nil {
		log.Fatal(err)
	}
	force, err := sim.MeanForce(body.Contains)
	if err != nil {
		log.Fatal(err)
	}
	area := mesh.FrontalArea() / (spacing * spacing)
	fmt.Printf("drag coefficient %.0f\n", force[0]/(0.5*speed*speed*area))
	// Output: drag coefficient 16
}

// The mean flow between two plates, in slices and in a file for ParaView.
func ExampleSimulation_StartAveraging() {
	c := lbm.Config{NX: 1, NY: 11, NZ: 1, Tau: 0.8, Collision: lbm.TRT, Force: [3]float64{1e-4, 0, 0}}
	c.Cells = make([]lbm.Cell, c.NY)
	c.Cells[0], c.Cells[10] = lbm.Solid, lbm.Solid
	sim, err := lbm.New[float32](c)
	if err != nil {
		log.Fatal(err)
	}
	defer sim.Close()

	var file bytes.Buffer
	ctx, density, velocity := context.Background(), make([]float32, c.NY), make([]float32, 3*c.NY)
	err = errors.Join(
		sim.Run(ctx, 1000),
		sim.StartAveraging(lbm.AverageOptions{FieldInterval: 5}),
		sim.Run(ctx, 50),
		sim.MeanDensity(density),
		sim.MeanVelocity(velocity),
		sim.WriteVTKWith(&file, lbm.VTKOptions{Mean: true, Base64: true}))
	fmt.Printf("%.2f %.4f %v\n", density[5], velocity[3*5], err)
	// Output: 1.00 0.0101 <nil>
}

// The fastest mean flow along any axis. On a GPU the field stays on the device, and one number comes back.
func ExampleSimulation_MeanVelocityBuffer() {
	be := backend.Default()
	c := lbm.Config{NX: 1, NY: 10, NZ: 1, Tau: 0.8, Collision: lbm.TRT, Force: [3]float64{1e-4, 0, 0}}
	c.Cells = make([]lbm.Cell, c.NY)
	c.Cells[0] = lbm.Solid // the grid is periodic, so this is both plates
	sim, err := lbm.NewOn[float32](be, c)
	if err != nil {
		log.Fatal(err)
	}
	defer sim.Close()
	velocity, err := backend.Alloc[float32](be, 3*c.NY)
	if err != nil {
		log.Fatal(err)
	}
	defer velocity.Close()

	ctx, fastest := context.Background(), make([]float32, 1)
	err = errors.Join(
		sim.Run(ctx, 1000),
		sim.StartAveraging(lbm.AverageOptions{FieldInterval: 5}),
		sim.Run(ctx, 50),
		sim.MeanVelocityBuffer(velocity),
		vec.ReduceOn(be, backend.Wrap(fastest), velocity, vec.Greatest))
	fmt.Printf("%.4f %v\n", fastest[0], err)
	// Output: 0.0101 <nil>
}
