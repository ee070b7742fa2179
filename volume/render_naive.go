package volume

import (
	"context"
	"math"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/volume/raycast"
	"github.com/throughput/throughput/internal/mem"
)

type naiveVolume[T Voxel] struct {
	voxels   []T
	size     [3]int
	transfer Transfer // in stored values
	nearest  bool     // values are not interpolated
}

func newNaiveVolume[T Voxel](v *Volume, s *rendering) naiveVolume[T] {
	return naiveVolume[T]{mem.Cast[T](v.voxels), v.space.size, s.look.curve, v.nearest}
}

func castNaive[T Voxel, P channel](ctx context.Context, v naiveVolume[T], s *rendering, pix []P, stride int, depth []float32) {
	for y := 0; y < s.rows && ctx.Err() == nil; y++ {
		for x := range s.width {
			var color [4]float32
			switch r := newRay(s, x, s.top+y); s.mode {
			case Maximum, Slice:
				color = v.project(&r)
			case Isosurface:
				hit := v.search(s, &r)
				if finite(hit) {
					color = v.surface(s, &r, hit)
				}
				if depth != nil {
					depth[y*s.width+x] = s.depthOf(hit)
				}
			default:
				color = v.composite(s, &r)
			}
			for c, own := range color {
				pix[y*stride+4*x+c] = toChannel[P](min(own, color[3]) + (1-color[3])*s.Background[c])
			}
		}
	}
}

// A ray is a pixel's, with the frame's rules for sampling it.
type ray struct {
	raycast.Ray
	confined bool
	reach    float64
}

func newRay(s *rendering, x, y int) ray {
	return ray{s.Ray(s.fromMiddle(x, y)), s.Confined != 0, float64(s.Reach)}
}

// planes returns the first and the last plane that the ray is sampled on. If it misses, the last comes before the first.
func (r *ray) planes() (first, last float32) {
	if !(r.Enter < r.Exit) {
		return 1, 0
	}
	return float32(math.Floor(float64(r.Enter) + 1 - r.reach)), float32(math.Ceil(float64(r.Exit) - 1 + r.reach))
}

// confine returns where a plane's sample is taken.
func (r *ray) confine(plane float32) float32 {
	if r.confined {
		return min(max(plane, r.Enter), r.Exit)
	}
	return plane
}

func (r *ray) position(plane float32) geom.Vec3 {
	plane = r.confine(plane)
	return geom.V(r.Origin[0]+plane*r.Direction[0], r.Origin[1]+plane*r.Direction[1], r.Origin[2]+plane*r.Direction[2])
}

// thickness returns the length of the ray that a plane's sample stands for.
func (r *ray) thickness(plane float32) float32 {
	return r.Length * (min(plane+0.5, r.Exit) - max(plane-0.5, r.Enter))
}

func (v *naiveVolume[T]) composite(s *rendering, r *ray) [4]float32 {
	var red, green, blue float32
	transmitted := float32(1)
	for k, last := r.planes(); k <= last && transmitted > raycast.Opaque; k++ {
		position := r.position(k)
		value := v.sample(position)
		if !finite(value) {
			continue
		}
		p := v.transfer.at(value)
		if p.Opacity == 0 {
			continue
		}
		share := transmitted * float32(1-math.Exp(float64(-extinction(p.Opacity)*r.thickness(k))))
		diffuse, specular := float32(1), float32(0)
		if s.mode == Shaded && k < r.FaceEnd {
			diffuse = raycast.FaceLight(r.Facing)
		} else if s.mode == Shaded {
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
		if value := v.sample(r.position(k)); value > peak && finite(value) {
			peak = value
		}
	}
	if !finite(peak) {
		return [4]float32{}
	}
	return v.transfer.at(peak).premultiplied()
}

// search returns the plane at which the ray first meets the isosurface, or +Inf.
func (v *naiveVolume[T]) search(s *rendering, r *ray) float32 {
	const bisections = 10
	for k, last := r.planes(); k <= last; k++ {
		if !s.Encloses(v.sample(r.position(k))) {
			continue
		}
		outside, inside := r.confine(k-1), r.confine(k)
		for range bisections {
			if middle := (outside + inside) / 2; s.Encloses(v.sample(r.position(middle))) {
				inside = middle
			} else {
				outside = middle
			}
		}
		return inside
	}
	return float32(math.Inf(1))
}

// surface returns the colour of the isosurface, or of the flat face if the ray enters the volume inside it.
func (v *naiveVolume[T]) surface(s *rendering, r *ray, hit float32) [4]float32 {
	value, diffuse, specular := v.sample(r.position(hit)), raycast.FaceLight(r.Facing), float32(0)
	if hit > r.Enter {
		diffuse, specular = v.light(s, r, r.position(hit))
		if !v.nearest {
			value = s.Level
		}
	}
	p := v.transfer.at(value)
	return [4]float32{p.R*diffuse + specular, p.G*diffuse + specular, p.B*diffuse + specular, 1}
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
	heading := geom.V(r.Direction[0]*s.Stretch[0], r.Direction[1]*s.Stretch[1], r.Direction[2]*s.Stretch[2])
	along, flatness := gradient.Dot(heading)/r.Length, 1/(gradient.Dot(gradient)+1)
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
	x0, dx, fx := neighbours(p.X, nx, 1)
	y0, dy, fy := neighbours(p.Y, ny, nx)
	z0, dz, fz := neighbours(p.Z, nz, nx*ny)
	if v.nearest {
		return float32(v.voxels[x0+int(fx+0.5)+nx*(y0+int(fy+0.5)+ny*(z0+int(fz+0.5)))])
	}
	voxels, front := v.voxels, x0+nx*(y0+ny*z0)
	back := front + dz
	row := func(at int) float32 { return lerp(float32(voxels[at]), float32(voxels[at+dx]), fx) }
	return lerp(lerp(row(front), row(front+dy), fy), lerp(row(back), row(back+dy), fy), fz)
}

// neighbours returns the voxel before a coordinate, the distance in memory to the one after it, and how far the
// coordinate lies from the first.
func neighbours(x float32, n, stride int) (before, distance int, fraction float32) {
	if !(x > 0) {
		x = 0
	}
	if x >= float32(n-1) {
		return n - 1, 0, 0
	}
	return int(x), stride, x - float32(int(x))
}
