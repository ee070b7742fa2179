// Command windtunnel finds the drag of a shape in a stream along +x, draws the flow, and writes it for ParaView.
//
//	go run ./examples/windtunnel -re 100 shape.stl
//
// Without a file it takes a sphere. With -tags opencl it runs on the GPU. With -tags mpi it runs on many machines:
//
//	mpirun -n 4 --bind-to none ./windtunnel shape.stl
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
	"path/filepath"
	"strings"

	"github.com/throughput/throughput/cluster"
	"github.com/throughput/throughput/examples/internal/output"
	"github.com/throughput/throughput/lbm"
)

type options struct {
	shape, picture, vtk string
	base64, half        bool

	reynolds, speed, density float64
	unit, yaw, pitch         float64
	cells, width, duration   float64
}

func parse(args []string) (o options, err error) {
	flags := flag.NewFlagSet("windtunnel [flags] shape.stl", flag.ExitOnError)
	flags.StringVar(&o.picture, "o", "windtunnel.png", "the PNG `file` to write")
	flags.StringVar(&o.vtk, "vtk", "windtunnel.vti", "the `file` of the mean flow for ParaView, or \"\" for none; several ranks write a .pvti")
	flags.BoolVar(&o.base64, "base64", false, "write that file as text, for a ParaView that refuses raw data")
	flags.BoolVar(&o.half, "half", false, "store the fluid in 16 bits")
	flags.Float64Var(&o.reynolds, "re", 100, "the Reynolds `number`, of the shape's larger size across the stream")
	flags.Float64Var(&o.speed, "speed", 1, "the stream's speed in `m/s`")
	flags.Float64Var(&o.density, "density", 1.2, "the fluid's density in `kg/m³`")
	flags.Float64Var(&o.unit, "unit", 1, "the file's unit of length in `metres`")
	flags.Float64Var(&o.yaw, "yaw", 0, "turn the shape about z by so many `degrees`")
	flags.Float64Var(&o.pitch, "pitch", 0, "and then about y by so many `degrees`")
	flags.Float64Var(&o.cells, "cells", 18, "the `number` of cells across the shape")
	flags.Float64Var(&o.width, "width", 6, "the tunnel's width, in `sizes` of the shape")
	flags.Float64Var(&o.duration, "time", 30, "how many `sizes` the stream moves; the second half is measured")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	if flags.NArg() > 0 { // flags may follow the file too
		o.shape = flags.Arg(0)
		err = flags.Parse(flags.Args()[1:])
	}
	if flags.NArg() > 0 {
		return o, fmt.Errorf("%q is a second shape; give one", flags.Arg(0))
	}
	return o, errors.Join(err, o.check())
}

func (o *options) check() error {
	for _, f := range []struct {
		name          string
		value, lo, hi float64
	}{
		{"cells", o.cells, 6, 400}, {"width", o.width, 2, 50}, {"time", o.duration, 1, 1e4}, {"re", o.reynolds, 1, 1e8},
		{"unit", o.unit, 1e-12, 1e12}, {"yaw", o.yaw, -360, 360}, {"pitch", o.pitch, -360, 360},
	} {
		if !(f.lo <= f.value && f.value <= f.hi) {
			return fmt.Errorf("-%s is %v; use %v to %v", f.name, f.value, f.lo, f.hi)
		}
	}
	if shape := filepath.Clean(o.shape); o.shape != "" && (shape == filepath.Clean(o.picture) || shape == filepath.Clean(o.vtk)) {
		return fmt.Errorf("%s is both the shape and an output", o.shape)
	}
	return output.Check(o.picture, o.vtk)
}

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	err := cluster.Run(func(w *cluster.World) error {
		o, err := parse(os.Args[1:])
		if err == nil {
			_, err = run(ctx, w, o, os.Stdout, os.Stderr)
		}
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
}

// coarser is the ratio of the two grids whose difference estimates the error of the finer one.
const coarser = 1.5

type estimate struct{ value, uncertainty float64 }

// run returns the drag coefficient.
func run(ctx context.Context, w *cluster.World, o options, report, progress io.Writer) (estimate, error) {
	if w.Rank() > 0 {
		report, progress = io.Discard, io.Discard
	}
	mesh, err := loadShape(o)
	if err != nil {
		return estimate{}, err
	}
	device, err := openDevice(w)
	if err != nil {
		return estimate{}, err
	}
	defer device.Close()
	t, err := newTunnel(w, device, mesh, o, o.cells, progress)
	if err != nil {
		return estimate{}, err
	}
	defer t.sim.Close()
	fmt.Fprintf(report, "%d triangles, with a frontal area of %.4g m², at Re %.4g\n", len(mesh), t.area, o.reynolds)
	fine, err := t.measure(ctx)
	if err == nil {
		err = t.write(o)
	}
	if err = errors.Join(err, t.sim.Close()); err != nil {
		return estimate{}, err
	}

	var coarse measurement
	check, err := newTunnel(w, device, mesh, o, o.cells/coarser, progress)
	if err == nil {
		defer check.sim.Close()
		coarse, err = check.measure(ctx)
	}
	if err != nil {
		return estimate{}, fmt.Errorf("the drag coefficient is %.3f, but its uncertainty is unknown, as a coarser grid failed: %w",
			fine.coefficients[0], err)
	}

	drag := fine.coefficients[0]
	grid, walls := math.Abs(drag-coarse.coefficients[0]), math.Abs(drag)*t.blockage
	result := estimate{drag, math.Hypot(math.Hypot(fine.noise, grid), walls)}
	fmt.Fprintf(report, "drag coefficient %.3f ± %.3f\n", drag, result.uncertainty)
	fmt.Fprintf(report, "  ± %.3f from changes in time, at 95%% (raise -time)\n", fine.noise)
	fmt.Fprintf(report, "  ± %.3f from the grid, as a coarser one gives %.3f (raise -cells)\n", grid, coarse.coefficients[0])
	fmt.Fprintf(report, "  ± %.3f from the tunnel, of which the shape blocks %.1f%%; that is corrected for (raise -width)\n",
		walls, 100*t.blockage)
	fmt.Fprintf(report, "drag %.4g N; coefficients across the stream %.3f along y and %.3f along z\n",
		drag*0.5*o.density*o.speed*o.speed*t.area, fine.coefficients[1], fine.coefficients[2])
	if t.config.Smagorinsky != 0 {
		fmt.Fprintln(report, "The grid does not resolve the boundary layer at this Reynolds number, so the error may be larger.")
	}
	return result, nil
}

func (t *tunnel) write(o options) error {
	velocity, err := t.middlePlane()
	if err != nil {
		return err
	}
	if t.world.Rank() == 0 {
		err = output.WriteFile(o.picture, func(w io.Writer) error { return png.Encode(w, t.draw(velocity)) })
	}
	if path := o.vtk; path != "" {
		if t.world.Size() > 1 {
			path = strings.TrimSuffix(strings.TrimSuffix(path, ".vti"), ".pvti") + ".pvti"
		}
		err = errors.Join(err, t.sim.WriteVTKFile(path, lbm.VTKOptions{Units: t.units, Origin: t.origin, Mean: true, Base64: o.base64}))
	}
	return err
}
