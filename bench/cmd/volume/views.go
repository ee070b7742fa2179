package main

import (
	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/volume"
)

// viewRows times each other view beside the whole volume, shaded.
func viewRows(t *harness.Table, s subject) {
	halved := []volume.Plane{{Normal: geom.V(-0.2, 0.5, 1)}}
	var around []volume.Plane // which cut nothing, and so show what planes cost
	for _, n := range []geom.Vec3{{X: 1}, {X: -1}, {Y: 1}, {Y: -1}, {Z: 1}, {Z: -1}} {
		around = append(around, volume.Plane{Point: n.Scale(phantomAxis), Normal: n})
	}
	for _, v := range []struct {
		name    string
		options volume.Options
		depth   bool
		target  float64
	}{
		{"cut in half", volume.Options{Clip: halved}, false, 1},
		{"within six planes", volume.Options{Clip: around}, false, 1},
		{"isosurface", volume.Options{Mode: volume.Isosurface}, false, 1},
		{"isosurface with depth", volume.Options{Mode: volume.Isosurface}, true, 1},
		{"slice", volume.Options{Mode: volume.Slice}, false, 0},
	} {
		row := harness.Row{Work: "rc " + s.name + ", " + v.name, Peer: "shaded", Where: harness.One | harness.GPU, Unit: unit, Target: v.target}
		t.Run(row, func(e *harness.Env) (harness.Pair, error) {
			p, err := s.beside(func() (*backend.Backend, error) { return e.Backend, nil }, v.options, volume.Options{})(e)
			if v.depth && err == nil {
				var deep view
				deep, err = s.open(e, e.Backend, v.options)
				deep.options.Depth = harness.Upload(e, make([]float32, side*side))
				p.Ours = harness.Loop(deep.render)
			}
			return p, err
		})
	}
}
