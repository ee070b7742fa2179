// Command vortexstreet simulates the flow past a cylinder and draws its vorticity.
//
//	go run ./examples/vortexstreet -o street.png
//
// With -tags opencl it runs on the GPU.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"image/png"
	"io"
	"log"
	"math"
	"os"
	"os/signal"

	"github.com/throughput/throughput/examples/internal/output"
	"github.com/throughput/throughput/lbm"
)

// The channel, in diameters of the cylinder.
const (
	length   = 24
	height   = 7
	upstream = 3
)

func main() {
	log.SetFlags(0)
	picture := flag.String("o", "vortexstreet.png", "the PNG `file` to write")
	vtk := flag.String("vtk", "", "also write this .vti `file`, for ParaView")
	diameter := flag.Int("diameter", 48, "the `cells` across the cylinder")
	reynolds := flag.Float64("re", 160, "the Reynolds `number`")
	duration := flag.Float64("time", 80, "how many `diameters` the stream moves")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("%q is not a flag; -h lists them", flag.Arg(0))
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := run(ctx, *picture, *vtk, *diameter, *reynolds, *duration); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, picture, vtk string, diameter int, reynolds, duration float64) error {
	const maxDiameter = 1000 // 168 million cells
	if diameter < 4 || diameter > maxDiameter || !(duration >= 0 && duration <= 1e4) {
		return fmt.Errorf("-diameter is %d and -time is %v; use 4 to %d, and 0 to 10000", diameter, duration, maxDiameter)
	}
	if err := output.Check(picture, vtk); err != nil {
		return err
	}
	units, err := lbm.NewUnits(lbm.Flow{Length: 1, Speed: 1, Reynolds: reynolds, Cells: float64(diameter), LatticeSpeed: 0.1})
	if err != nil {
		return err
	}
	c := channel(diameter, units)
	c.Progress = func(done, total int64) { fmt.Fprintf(os.Stderr, "\rstep %d of %d", done, total) }
	sim, err := lbm.New[float32](c)
	if err != nil {
		return err
	}
	defer sim.Close()

	// Start with the stream flowing, and a sideways puff behind the cylinder to set off the shedding.
	velocity := make([]float32, 3*len(c.Cells))
	for i := range c.Cells {
		behind := float64(i%c.NX)/float64(diameter) - upstream - 1.5
		velocity[3*i] = float32(units.LatticeSpeed)
		velocity[3*i+1] = float32(units.LatticeSpeed * 0.4 * math.Exp(-behind*behind))
	}
	if err := sim.SetState(nil, velocity); err != nil {
		return err
	}
	err = sim.Run(ctx, int(duration/units.Time))
	fmt.Fprintln(os.Stderr)
	if err != nil {
		return err
	}

	if err := sim.Velocity(velocity); err != nil {
		return err
	}
	image := draw(c, velocity, units.Time)
	err = output.WriteFile(picture, func(w io.Writer) error { return png.Encode(w, image) })
	if vtk != "" {
		err = errors.Join(err, output.WriteFile(vtk, sim.WriteVTK))
	}
	return err
}

// channel has an inlet on the left and an outlet on the right. Its top and bottom are periodic.
func channel(diameter int, units lbm.Units) lbm.Config {
	c := lbm.Config{NX: length * diameter, NY: height * diameter, NZ: 1, Tau: units.Tau, Smagorinsky: 0.1}
	c.InletVelocity = func(_, _, _ float64) [3]float64 { return [3]float64{units.LatticeSpeed, 0, 0} }
	c.Cells = make([]lbm.Cell, c.NX*c.NY)
	for y := range c.NY {
		for x := range c.NX {
			if math.Hypot(float64(x-upstream*diameter), float64(y-c.NY/2)) < float64(diameter)/2 {
				c.Cells[c.Index(x, y, 0)] = lbm.Solid
			}
		}
		c.Cells[c.Index(0, y, 0)] = lbm.Inlet
		c.Cells[c.Index(c.NX-1, y, 0)] = lbm.Outlet
	}
	return c
}
