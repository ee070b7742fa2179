package raycast

import "math"

// MaxClips is the most clipping planes: a box, and two more.
const MaxClips = 8

// A HalfSpace keeps the positions p with Normal·p ≤ Limit. Their difference is a distance in the finest spacing.
type HalfSpace struct {
	Normal [3]float32
	Limit  float32
}

// Clipping is what a frame knows of its clipping planes.
type Clipping struct {
	Clips     [MaxClips]HalfSpace
	ClipCount int32

	// Confined is 1 if a sample beyond an end of its ray is moved to that end, so that nothing cut away shows.
	Confined int32

	// A ray is sampled on the planes within Reach of its ends. That is ½, or 1 for a confined frame that takes the
	// very ends.
	Reach float32

	// If FaceLayer is not 0, a ray that enters through a clipping plane is moved along itself until its first
	// sample lies half a plane behind that. All of a cut face is then sampled at the same depths, and has no stripes.
	// The samples on the first FaceLayer planes are lit as that flat face, whatever their gradient.
	FaceLayer float32
}

// A Ray is at Origin + k·Direction on plane k, and in the volume from Enter to Exit.
type Ray struct {
	Origin, Direction [3]float32
	Length            float32 // from one plane to the next
	Enter, Exit       float32
	Facing            float32 // the cosine of its angle with the face that it enters through
	FaceEnd           float32 // planes before this one are lit as that face
}

// Ray returns the ray of the pixel (u, v) from the image's middle. One that misses enters at Far and leaves at Near.
func (f *Frame) Ray(u, v float32) Ray {
	across, down := u*f.Slant, v*f.Slant
	r := Ray{Enter: f.Near, Exit: f.Far, Facing: 1, FaceEnd: -math.MaxFloat32}
	r.Length = float32(math.Sqrt(float64(across*across + down*down + f.Step*f.Step)))
	for a := range 3 {
		aside := u*f.Right[a] + v*f.Down[a]
		r.Origin[a], r.Direction[a] = f.Origin[a]+aside*f.Spread, f.Forward[a]+aside*f.Widening
		speed := divisor(r.Direction[a])
		low, high := (-0.5-r.Origin[a])/speed, (f.Last[a]+0.5-r.Origin[a])/speed
		r.enterAt(min(low, high), speed*f.Stretch[a])
		r.Exit = min(r.Exit, max(low, high))
	}
	uncut := r.Enter
	for _, h := range f.Clips[:f.ClipCount] {
		speed := divisor(dot(h.Normal, r.Direction))
		if plane := (h.Limit - dot(h.Normal, r.Origin)) / speed; speed < 0 {
			r.enterAt(plane, speed)
		} else {
			r.Exit = min(r.Exit, plane)
		}
	}
	if !(r.Enter < r.Exit) {
		r.Enter, r.Exit = f.Far, f.Near
	} else if f.FaceLayer > 0 && r.Enter > uncut {
		enter := float32(math.Floor(float64(r.Enter))) + 0.5
		shift := r.Enter - enter
		r.Origin, r.Enter, r.Exit, r.FaceEnd = r.At(shift), enter, r.Exit-shift, enter+f.FaceLayer
	}
	return r
}

// enterAt makes the ray enter no sooner than a face, which it nears at the given speed.
func (r *Ray) enterAt(plane, speed float32) {
	if plane > r.Enter {
		r.Enter, r.Facing = plane, min(max(speed, -speed)/r.Length, 1)
	}
}

// At returns where the ray crosses a plane.
func (r *Ray) At(plane float32) [3]float32 {
	o, d := &r.Origin, &r.Direction
	return [3]float32{o[0] + plane*d[0], o[1] + plane*d[1], o[2] + plane*d[2]}
}

// FaceLight returns the share of its own colour that a flat face shows. It has no highlight to hide its values.
func FaceLight(facing float32) float32 { return Ambient + Diffuse*facing }

func dot(a, b [3]float32) float32 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }

func divisor(speed float32) float32 {
	if -Parallel < speed && speed < Parallel {
		return Parallel
	}
	return speed
}
