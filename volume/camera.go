package volume

import (
	"math"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/dev"
)

// A Camera looks from Position to Target, and sees nothing behind itself. It may stand inside the volume.
// Set one of FieldOfView and Extent. [Volume.Orbit] makes a camera that sees the whole volume.
type Camera struct {
	_ struct{}

	Position, Target geom.Vec3
	Up               geom.Vec3 // any direction that is to point up in the image

	FieldOfView float32 // for perspective: the angle across the image's shorter side, in radians, below π
	Extent      float32 // for parallel rays: the length of the image's shorter side, in the units of the spacing
}

// Orthographic returns c with parallel rays, which shows what lies at Target at the same size.
func (c Camera) Orthographic() Camera {
	if c.FieldOfView != 0 {
		distance := widen(c.Target).addScaled(widen(c.Position), -1).length()
		c.FieldOfView, c.Extent = 0, float32(2*distance*math.Tan(float64(c.FieldOfView)/2))
	}
	return c
}

// orbitView is the field of view of an orbit: that of a portrait lens, which distorts little.
const orbitView = math.Pi / 6

// Orbit returns a perspective camera that frames the whole volume, from the same distance at any angle. With both
// angles 0 it stands on the +y axis, before a patient's face, and +z is up. The azimuth turns it anticlockwise about
// +z and the elevation raises it, both in radians.
func (v *Volume) Orbit(azimuth, elevation float64) Camera {
	if v == nil {
		return Camera{}
	}
	sinA, cosA := math.Sincos(azimuth)
	sinE, cosE := math.Sincos(elevation)
	outward := vector{-sinA * cosE, cosA * cosE, sinE}
	return Camera{
		Position:    outward.scale(v.space.radius() / math.Sin(orbitView/2)).vec3(),
		Up:          vector{sinA * sinE, -cosA * sinE, cosE}.vec3(),
		FieldOfView: orbitView,
	}
}

// basis checks the camera and returns its axes.
func (c *Camera) basis(call *dev.Call) (forward, right, down vector) {
	sight := widen(c.Target).addScaled(widen(c.Position), -1)
	forward = sight.unit()
	right = forward.cross(widen(c.Up).unit())
	switch {
	case !c.Position.IsFinite() || !c.Target.IsFinite() || sight == vector{}:
		call.Invalid("the camera's Position is %v and its Target %v; they must be finite and differ", c.Position, c.Target)
	case !(right.length() > 1e-6):
		call.Invalid("the camera's Up is %v; it must be finite and point away from the line of sight", c.Up)
	case !(c.FieldOfView > 0 && c.FieldOfView < math.Pi && c.Extent == 0) && !(c.FieldOfView == 0 && c.Extent > 0 && finite(c.Extent)):
		call.Invalid("the camera's FieldOfView is %v and its Extent %v; set either an angle between 0 and π or a positive length",
			c.FieldOfView, c.Extent)
	}
	right = right.unit()
	return forward, right, forward.cross(right)
}

const (
	maxPlanes = 1 << 20 // across the volume; a float32 then counts them in halves with digits to spare
	maxReach  = 1e12    // voxels from the volume to any ray, so that no product in float32 overflows
)

// sliceReach is how far a slice's rays reach to each side of it, in planes.
const sliceReach = 1.0 / 1024

// setRays sets the frame's rays. The planes lie step apart, and one passes through the centre of a voxel. For a
// projection, step shrinks until that holds for every slice that faces them. A slice has only plane 0, at the target.
func (s *space) setRays(call *dev.Call, f *rendering, c *Camera, step float64) {
	forward, right, down := c.basis(call)
	pixels := max(1, min(f.width, f.height))
	if f.mode == Slice {
		step = defaultStep
	} else if f.mode == Maximum {
		slice := 1 / (s.inVoxels(forward).largest() * s.finest)
		step = slice / math.Ceil(slice/step*(1-1e-6))
	}
	// A step beyond the whole volume gives one sample, whatever its length.
	gap, depth := min(step*s.finest, 4*s.radius()), s.reach(forward)
	if call.OK() && f.mode != Slice && !(2*depth/gap <= maxPlanes) {
		call.Invalid("a Step of %v takes %.3g samples across the volume; the limit is %d", step, 2*depth/gap, maxPlanes)
	}

	var anchor vector
	for a, middle := range s.middle() {
		anchor = anchor.addScaled(s.edges[a], math.Floor(middle)-middle)
		f.Last[a], f.Stretch[a] = float32(s.size[a]-1), float32(s.spacing[a]/s.finest)
	}
	if f.mode == Slice {
		anchor = widen(c.Target)
	}
	position := widen(c.Position)
	eye := position.addScaled(anchor, -1).dot(forward) / gap
	origin := s.middle().addScaled(s.inVoxels(position.addScaled(forward, -eye*gap)), 1)

	pixel, spread := float64(c.Extent)/float64(pixels), 1.0
	if c.FieldOfView > 0 {
		pixel, spread = 2*math.Tan(float64(c.FieldOfView)/2)/float64(pixels)*gap, -eye
		f.Widening, f.Slant = 1, float32(pixel/s.finest)
	}
	right, down = s.inVoxels(right.scale(pixel)), s.inVoxels(down.scale(pixel))
	f.Origin, f.Forward = origin.narrow(), s.inVoxels(forward.scale(gap)).narrow()
	f.Right, f.Down, f.Spread, f.Step = right.narrow(), down.narrow(), float32(spread), float32(gap/s.finest)

	middle := -anchor.dot(forward) / gap
	far := middle + depth/gap + 1
	f.Near, f.Far = float32(min(max(middle-depth/gap-1, eye), far)), float32(far)
	if f.eye, f.gap = float32(eye), float32(gap); f.mode == Slice {
		f.Near, f.Far = -sliceReach, sliceReach
	}

	aside := max(right.largest(), down.largest()) * max(1, math.Abs(spread)) * float64(pixels)
	if call.OK() && !(max(origin.largest(), aside, math.Abs(spread)) < maxReach) {
		call.Invalid("the camera at %v, or the edge of its view, is more than %g voxels from the volume", c.Position, maxReach)
	}
}
