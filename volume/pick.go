package volume

import (
	"image"
	"math"
	"slices"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/volume"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// A Hit is the point that a pixel shows.
type Hit struct {
	_ struct{}

	Found bool // otherwise the pixel shows only the background, and the rest is zero

	Point geom.Vec3 // in the space of cameras and planes
	File  geom.Vec3 // in the file's own coordinates, as [Scan.Origin] describes them
	Voxel geom.Vec3 // in the grid, where voxels have their centres at whole numbers
	Value float64   // there, with Slope and Intercept applied
}

// Pick returns the point that a pixel shows, in an image with the given bounds that [Volume.Render] draws with the
// same camera and options. That is the point on the [Slice] or the [Isosurface], the largest sample for [Maximum], and
// otherwise the sample at which the pixel has half of its opacity. It draws nothing, and ignores Depth and Progress.
func (v *Volume) Pick(bounds image.Rectangle, pixel image.Point, camera Camera, o Options) (_ Hit, err error) {
	const op = "volume.Pick"
	if v == nil || v.handle == nil {
		return Hit{}, dev.Errorf(op, dev.ErrClosed, "the volume did not come from New")
	}
	c := dev.Begin(v.handle, op)
	defer c.Recover(&err)
	s := v.newRendering(&c, bounds.Dx(), bounds.Dy(), &camera, &o)
	if !pixel.In(bounds) {
		c.Invalid("the pixel %v is outside the bounds %v", pixel, bounds)
	}
	if err := c.End(); err != nil {
		return Hit{}, err
	}
	return v.pick(op, &s, pixel.Sub(bounds.Min), &o)
}

func (v *Volume) pick(op string, s *rendering, pixel image.Point, o *Options) (hit Hit, err error) {
	held, err := v.hold(op, s, o)
	defer held.release()
	if err != nil {
		return Hit{}, err
	}
	c := dev.Begin(v.handle, op)
	defer c.Recover(&err)
	r := newRay(s, pixel.X, pixel.Y)
	if first, last := r.planes(); first <= last {
		samples := scratch.Get[sample](max(int(last-first)+1, refinements+1))
		defer samples.Put()
		along := samples.S[:int(last-first)+1]
		v.sampleRay(&c, s, &r, along, first, 1)
		i := s.choose(&r, along, first)
		if i > 0 && s.mode == Isosurface {
			from, to := along[i-1].plane, along[i]
			along = samples.S[:refinements+1]
			v.sampleRay(&c, s, &r, along[:refinements], from, (to.plane-from)/refinements)
			along[refinements] = to
			i = s.choose(&r, along, from)
		}
		if i >= 0 {
			hit = v.hitAt(along[i])
		}
	}
	if err := c.End(); err != nil {
		return Hit{}, err
	}
	return hit, nil
}

// refinements is the number of parts that Pick cuts the step before an isosurface into.
const refinements = 256

// A sample is a point on a ray with its stored value, as render.cl's probe takes it.
type sample struct {
	position     [3]float32
	value, plane float32
}

// sampleRay fills dst with the samples on planes that lie stride apart.
func (v *Volume) sampleRay(c *dev.Call, s *rendering, r *ray, dst []sample, first, stride float32) {
	for i := range dst {
		plane := r.confine(first + float32(i)*stride)
		dst[i] = sample{position: r.At(plane), plane: plane}
	}
	switch {
	case !c.OK():
	case v.kind == uint8s:
		probe[uint8](c, v, s, dst)
	case v.kind == int16s:
		probe[int16](c, v, s, dst)
	case v.kind == uint16s:
		probe[uint16](c, v, s, dst)
	default:
		probe[float32](c, v, s, dst)
	}
}

// probe sets the samples' values.
func probe[T Voxel](c *dev.Call, v *Volume, s *rendering, samples []sample) {
	if dev.OpenCL && c.Kind == dev.Device {
		probeOpenCL[T](c, v, s, samples)
		return
	}
	naive := newNaiveVolume[T](v, s)
	for i := range samples {
		if p := samples[i].position; c.Kind == dev.Naive {
			samples[i].value = naive.sample(geom.V(p[0], p[1], p[2]))
		} else {
			samples[i].value = kernel.ValueAt(&s.Frame, mem.Cast[T](v.voxels), p)
		}
	}
}

// choose returns which of a ray's samples, from the plane first on, its pixel shows, or -1.
func (s *rendering) choose(r *ray, samples []sample, first float32) int {
	opacity := func(i int) float32 {
		if !finite(samples[i].value) {
			return 0
		}
		return s.look.curve.at(samples[i].value).Opacity
	}
	switch s.mode {
	case Isosurface:
		return slices.IndexFunc(samples, func(x sample) bool { return s.Encloses(x.value) })
	case Slice, Maximum:
		largest := -1
		for i, x := range samples {
			if finite(x.value) && (largest < 0 || x.value > samples[largest].value) {
				largest = i
			}
		}
		if s.mode == Maximum && largest >= 0 && opacity(largest) == 0 {
			return -1
		}
		return largest
	}
	depth := func(i int) float64 { return float64(extinction(opacity(i)) * r.thickness(first+float32(i))) }
	var total, sofar float64
	for i := range samples {
		total += depth(i)
	}
	half := -math.Log1p(math.Expm1(-total) / 2)
	for i := range samples {
		if sofar += depth(i); sofar > half {
			return i
		}
	}
	return -1
}

func (v *Volume) hitAt(x sample) Hit {
	voxel := vector{float64(x.position[0]), float64(x.position[1]), float64(x.position[2])}
	if v.labels != nil {
		x.value = v.labels[int(x.value)]
	}
	return Hit{
		Found: true, Voxel: voxel.vec3(), Value: v.slope*float64(x.value) + v.intercept,
		Point: v.space.inWorld(voxel.addScaled(v.space.middle(), -1)).vec3(),
		File:  v.space.origin.addScaled(v.space.reverse(v.space.inWorld(voxel)), 1).vec3(),
	}
}

// FromFile returns where a point in the file's own coordinates lies in the space of cameras and planes.
func (v *Volume) FromFile(point geom.Vec3) geom.Vec3 {
	if v == nil {
		return geom.Vec3{}
	}
	s := &v.space
	return s.reverse(widen(point).addScaled(s.origin, -1)).addScaled(s.inWorld(s.middle()), -1).vec3()
}
