package volume

import (
	"context"
	"math"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/volume/raycast"
)

type naiveVolume[T Voxel] struct {
	voxels   []T
	size     [3]int
	transfer Transfer // in stored values
	nearest  bool     // values are not interpolated
}

func castNaive[T Voxel, P channel](ctx context.Context, v naiveVolume[T], s *rendering, pix []P, stride int) {
	for y := 0; y < s.rows && ctx.Err() == nil; y++ {
		for x := range s.width {
			var color [4]float32
			if r := newRay(s, x, s.top+y); s.mode == Maximum {
				color = v.project(&r)
			} else {
				color = v.composite(s, &r)
			}
			for c, own := range color {
				pix[y*stride+4*x+c] = toChannel[P](min(own, color[3]) + (1-color[3])*s.Background[c])
			}
		}
	}
}

// A ray is at origin + k·direction on plane k, and in the volume from enter to exit.
type ray struct {
	origin, direction geom.Vec3
	length            float32 // from one plane to the next
	enter, exit       float32
}

func newRay(s *rendering, x, y int) ray {
	u, v := s.fromMiddle(x, y)
	r := ray{length: geom.V(u*s.Slant, v*s.Slant, s.Step).Len(), enter: s.Near, exit: s.Far}
	var origin, direction [3]float32
	for a := range 3 {
		aside := u*s.Right[a] + v*s.Down[a]
		origin[a], direction[a] = s.Origin[a]+aside*s.Spread, s.Forward[a]+aside*s.Widening
		speed := direction[a]
		if max(speed, -speed) < raycast.Parallel {
			speed = raycast.Parallel
		}
		low, high := (-0.5-origin[a])/speed, (s.Last[a]+0.5-origin[a])/speed
		r.enter, r.exit = max(r.enter, min(low, high)), min(r.exit, max(low, high))
	}
	r.origin, r.direction = geom.V(origin[0], origin[1], origin[2]), geom.V(direction[0], direction[1], direction[2])
	return r
}

// planes returns the first and the last plane within half a plane of the ray's part in the volume.
// For a ray that misses, the last comes before the first.
func (r *ray) planes() (first, last float32) {
	if !(r.enter < r.exit) {
		return 1, 0
	}
	return float32(math.Floor(float64(r.enter) + 0.5)), float32(math.Ceil(float64(r.exit) - 0.5))
}

func (v *naiveVolume[T]) composite(s *rendering, r *ray) [4]float32 {
	var red, green, blue float32
	transmitted := float32(1)
	for k, last := r.planes(); k <= last && transmitted > raycast.Opaque; k++ {
		position := r.origin.AddScaled(r.direction, k)
		value := v.sample(position)
		if !finite(value) {
			continue
		}
		p := v.transfer.at(value)
		if p.Opacity == 0 {
			continue
		}
		thickness := r.length * (min(k+0.5, r.exit) - max(k-0.5, r.enter))
		share := transmitted * float32(1-math.Exp(float64(-extinction(p.Opacity)*thickness)))
		diffuse, specular := float32(1), float32(0)
		if s.mode == Shaded {
			diffuse, specular = v.light(s, r, position)
		}
		red += share * (p.R*diffuse + specular)
		green += share * (p.G*diffuse + specular)
		blue += share * (p.B*diffuse + specular)
		transmitted -= share
	}
	return [4]float32{red, green, blue, 1 - transmitted}
}

func (v *naiveVolume[T]) project(r *ray) [4]float32 {
	peak := float32(math.Inf(-1))
	for k, last := r.planes(); k <= last; k++ {
		if value := v.sample(r.origin.AddScaled(r.direction, k)); value > peak && finite(value) {
			peak = value
		}
	}
	if !finite(peak) {
		return [4]float32{}
	}
	return v.transfer.at(peak).premultiplied()
}

// light returns the share of its own colour and of white that a point shows. Where the gradient is too faint to
// have a direction, the point is fully lit and has no highlight.
func (v *naiveVolume[T]) light(s *rendering, r *ray, p geom.Vec3) (diffuse, specular float32) {
	p = geom.V(raycast.Clamp(p.X, s.Last[0]), raycast.Clamp(p.Y, s.Last[1]), raycast.Clamp(p.Z, s.Last[2]))
	difference := func(axis geom.Vec3) float32 { return v.sample(p.Add(axis)) - v.sample(p.Sub(axis)) }
	gradient := geom.V(s.Gain[0]*difference(geom.V(1, 0, 0)), s.Gain[1]*difference(geom.V(0, 1, 0)), s.Gain[2]*difference(geom.V(0, 0, 1)))
	if !(gradient.Dot(gradient) < raycast.Steepest) {
		gradient = geom.Vec3{}
	}
	heading := geom.V(r.direction.X*s.Stretch[0], r.direction.Y*s.Stretch[1], r.direction.Z*s.Stretch[2])
	along, flatness := gradient.Dot(heading)/r.length, 1/(gradient.Dot(gradient)+1)
	facing := min(along*along*flatness, 1) // cos² θ
	specular = max(facing, raycast.Dullest)
	for range 4 {
		specular *= specular
	}
	return raycast.Ambient + raycast.Diffuse*float32(math.Sqrt(float64(facing+flatness))), raycast.Specular * specular
}

// sample interpolates trilinearly. Beyond the outermost voxels their values hold.
func (v *naiveVolume[T]) sample(p geom.Vec3) float32 {
	nx, ny, nz := v.size[0], v.size[1], v.size[2]
	x0, x1, fx := neighbours(p.X, nx)
	y0, y1, fy := neighbours(p.Y, ny)
	z0, z1, fz := neighbours(p.Z, nz)
	if v.nearest {
		return float32(v.voxels[x0+int(fx+0.5)+nx*(y0+int(fy+0.5)+ny*(z0+int(fz+0.5)))])
	}
	row := func(y, z int) float32 {
		start := nx * (y + ny*z)
		return lerp(float32(v.voxels[start+x0]), float32(v.voxels[start+x1]), fx)
	}
	return lerp(lerp(row(y0, z0), row(y1, z0), fy), lerp(row(y0, z1), row(y1, z1), fy), fz)
}

// neighbours returns the voxels before and after a coordinate, and how far it lies from the first.
func neighbours(x float32, n int) (before, after int, fraction float32) {
	x = raycast.Clamp(x, float32(n-1))
	before = int(x)
	return before, min(before+1, n-1), x - float32(before)
}
