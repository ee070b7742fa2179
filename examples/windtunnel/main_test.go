package main

import (
	"encoding/binary"
	"flag"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/throughput/throughput/cluster"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/lbm"
)

var long = flag.Bool("long", false, "run the sphere with the default settings")

func writeSTL(t *testing.T, m lbm.Surface) string {
	file := binary.LittleEndian.AppendUint32(make([]byte, 80), uint32(len(m)))
	for _, triangle := range m {
		file, _ = binary.Append(file, binary.LittleEndian, [4]geom.Vec3{{}, triangle[0], triangle[1], triangle[2]})
		file = append(file, 0, 0)
	}
	path := filepath.Join(t.TempDir(), "shape.stl")
	testkit.Check(t, os.WriteFile(path, file, 0o600))
	return path
}

func runWith(t *testing.T, args ...string) (o options, drag estimate, progress string, err error) {
	dir := t.TempDir()
	o, err = parse(append([]string{"-o", filepath.Join(dir, "flow.png"), "-vtk", filepath.Join(dir, "flow.vti")}, args...))
	var shown strings.Builder
	if err == nil {
		err = cluster.Run(func(w *cluster.World) (err error) {
			drag, err = run(t.Context(), w, o, io.Discard, &shown)
			return err
		})
	}
	return o, drag, shown.String(), err
}

// A sphere at Re 100 has a drag coefficient of 1.09. In a tiny tunnel, the stated uncertainty must cover the error.
func TestSphere(t *testing.T) {
	if testing.Short() {
		t.Skip("too many steps for -short")
	}
	const want = 1.09
	args := []string{writeSTL(t, sphere())}
	if !*long {
		args = append(args, "-cells", "9", "-width", "3", "-time", "16", "-unit", "0.01")
	}
	o, drag, progress, err := runWith(t, args...)
	testkit.Check(t, err)
	t.Logf("%.3f ± %.3f", drag.value, drag.uncertainty)
	if off := math.Abs(drag.value - want); off > drag.uncertainty || off > 0.1*want || *long && off > 0.05*want {
		t.Errorf("the drag coefficient is %v, want %v", drag, want)
	}
	if !strings.Contains(progress, "100%") {
		t.Errorf("the progress is %q", progress)
	}

	file, err := os.Open(o.picture)
	testkit.Check(t, err)
	defer file.Close()
	picture, err := png.Decode(file)
	testkit.Check(t, err)
	size := picture.Bounds().Size()
	if middle := picture.At(size.X*(2*upstream+1)/(2*(upstream+1+downstream)), size.Y/2); middle != solid {
		t.Errorf("the sphere's middle is painted %v", middle)
	}
	if flow, err := os.ReadFile(o.vtk); err != nil || !strings.Contains(string(flow), `Name="pressure"`) {
		t.Errorf("the file for ParaView has no pressure: %v", err)
	}
}

func TestMistakesAreRefusedBeforeTheRun(t *testing.T) {
	flat := sphere()
	for n := range flat {
		for k := range flat[n] {
			flat[n][k].Z *= 1e-3
		}
	}
	good := writeSTL(t, sphere())
	for want, args := range map[string][]string{
		"is open":           {writeSTL(t, sphere()[1:])},
		"too thin":          {writeSTL(t, flat), "-cells", "6", "-width", "2"},
		"has no triangles":  {writeSTL(t, nil)},
		"missing.stl":       {"missing.stl"},
		"a second shape":    {good, good},
		"and an output":     {good, "-vtk", good},
		"-cells is 1;":      {"-cells", "1"},
		"Speed is -1":       {"-speed", "-1"},
		"-cells or -width":  {"-cells", "400"},
		"cannot write none": {"-o", "none/flow.png"},
	} {
		if _, _, progress, err := runWith(t, args...); err == nil || !strings.Contains(err.Error(), want) || progress != "" {
			t.Errorf("%v: got %v, want %q", args, err, want)
		}
	}
}
