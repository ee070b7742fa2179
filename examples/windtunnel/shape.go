package main

import (
	"fmt"
	"math"
	"os"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/lbm"
)

// loadShape returns the shape in metres, turned as asked.
func loadShape(o options) (lbm.Surface, error) {
	mesh := sphere()
	if o.shape != "" {
		file, err := os.Open(o.shape)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		if mesh, err = lbm.ReadSTL(file); err != nil {
			return nil, fmt.Errorf("%s: %w", o.shape, err)
		}
	}
	about := func(axis geom.Vec3, degrees float64) geom.Quat {
		return geom.AxisAngle(axis, float32(degrees*math.Pi/180))
	}
	turn := about(geom.V(0, 1, 0), o.pitch).Mul(about(geom.V(0, 0, 1), o.yaw))
	for n := range mesh {
		for k, v := range mesh[n] {
			mesh[n][k] = turn.Rotate(v).Scale(float32(o.unit))
		}
	}
	return mesh, nil
}

// sphere returns a ball of diameter 1, made by splitting the faces of a tetrahedron again and again.
func sphere() lbm.Surface {
	onSurface := func(v geom.Vec3) geom.Vec3 { return v.Unit().Scale(0.5) }
	a, b, c, d := onSurface(geom.V(1, 1, 1)), onSurface(geom.V(1, -1, -1)), onSurface(geom.V(-1, 1, -1)), onSurface(geom.V(-1, -1, 1))
	mesh := lbm.Surface{{a, b, c}, {a, c, d}, {a, d, b}, {b, d, c}}
	for range 6 {
		var finer lbm.Surface
		for _, t := range mesh {
			p, q, r := onSurface(t[0].Add(t[1])), onSurface(t[1].Add(t[2])), onSurface(t[2].Add(t[0]))
			finer = append(finer, lbm.Surface{{t[0], p, r}, {p, t[1], q}, {r, q, t[2]}, {p, q, r}}...)
		}
		mesh = finer
	}
	return mesh
}
