// Package raycast holds the records that package volume shares with its inner loops.
//
// Positions are in voxels, whose centres lie at whole numbers. Every ray is sampled where it crosses the same planes,
// which face the camera and are numbered away from it. A sample stands for the part of its ray that lies within
// half a plane of it and inside the volume.
package raycast

import "math"

const (
	Side  = 4           // of a packet, in pixels
	Width = Side * Side // rays in a packet
	Batch = 8           // most planes in one call: enough to hide a sample's latency, and few to waste behind a surface

	// Opaque is the transmittance at which a ray stops: what is left cannot change a byte by a whole level.
	Opaque = 1.0 / 512

	// Parallel stands in for a component of a direction that is any smaller, so that it can be divided by.
	Parallel = 1e-20

	// The light is at the eye. A surface shows Ambient + Diffuse·cos θ of its colour, and Specular·cos³² θ of white.
	Ambient, Diffuse, Specular = 0.25, 0.75, 0.25

	Steepest = 1e30     // a squared gradient beyond this, or NaN, counts as none
	Dullest  = 1.0 / 32 // the least cos² θ for a highlight, whose powers would otherwise be subnormal and slow
)

// A Lens gives each pixel its ray. That of the pixel (u, v) from the image's middle crosses plane k at
//
//	Origin + k·Forward + (u·Right + v·Down)·(Spread + k·Widening)
type Lens struct {
	Origin   [3]float32
	Spread   float32
	Forward  [3]float32
	Widening float32
	Right    [3]float32
	Step     float32 // between planes, in the volume's finest spacing
	Down     [3]float32
	Slant    float32 // a ray's length between planes is the hypotenuse of Step, u·Slant and v·Slant
}

// A Box is the volume as the rays see it.
type Box struct {
	Last    [3]float32 // the highest coordinate of a voxel
	Near    float32    // the first plane that matters; the eye's, if that is inside
	Gain    [3]float32 // turns a central difference into a gradient, on which 1 is barely a surface
	Far     float32    // the last plane that matters
	Stretch [3]float32 // each spacing over the finest
	Level   float32    // of an isosurface, as a stored value

	Background [4]float32
}

// Encloses reports whether a value is inside the isosurface.
func (b *Box) Encloses(value float32) bool { return b.Level <= value && value <= math.MaxFloat32 }

// Overshoot returns how far back the isosurface lies from a value inside it, as a share of the way to the one before.
func (b *Box) Overshoot(before, value float32) float32 {
	if share := (value - b.Level) / (value - before); share > 0 && share <= 1 {
		return share
	}
	return 0
}

// A Scale maps values to the entries of a transfer table, each of which is red, green, blue and extinction.
type Scale struct {
	Zero, PerValue  float32 // a value's entry is the nearest to (value - Zero)·PerValue
	LastEntry       float32
	Lowest, Highest float32 // only values strictly between these can be seen, which keeps NaNs and infinities out
}

// Entry returns the place of a value in the table, with its fraction.
func (s *Scale) Entry(value float32) float32 { return Clamp((value-s.Zero)*s.PerValue, s.LastEntry) }

// Clamp returns the number from 0 to last that is nearest to x, and 0 for a NaN.
func Clamp(x, last float32) float32 {
	if x > last {
		return last
	}
	if x > 0 {
		return x
	}
	return 0
}

// Apron is how many more voxels than its own a brick holds along each axis: one before and two after, which is
// all that a sample and its gradient read.
const Apron = 3

// BrickUnit is a number of voxels that divides every brick's size. Counted in these, offsets fit in 32 bits.
const BrickUnit = 64

// Bricks says where voxels are stored. Bricks follow one another as voxels do inside them: x first, then y and z.
type Bricks struct {
	Side, PerSide [3]float32 // a brick's own voxels along each axis, and the reciprocal
	HalfPerSide   [3]float32
	Pitch         [3]float32  // elements between neighbours in a brick
	Order         [3]float32  // bricks between neighbouring bricks
	Units         int32       // a brick's elements over BrickUnit
	Row, Slice    int32       // Pitch[1] and Pitch[2]
	Rows          [4][4]int32 // z·Slice + y·Row
}

// A Frame is all that is the same for every ray of an image.
type Frame struct {
	Lens
	Box
	Scale
	Bricks
	Shaded int32

	// A sample at x starts from the voxel floor(x + Snap), and goes Smooth times the rest of the way to the next.
	// They are 0 and 1 to interpolate, and ½ and 0 to take the nearest voxel.
	Snap, Smooth float32
	Nearest      int32 // 1 in the second case

	Clipping
}

// Lanes holds a number for each ray of a packet, row by row.
type Lanes [Width]float32

// A Packet is a square of rays in flight. Its size is a multiple of a cache line.
type Packet struct {
	Origin, Direction [3]Lanes // a ray crosses plane k at Origin + k·Direction
	Heading           [3]Lanes // the direction in space, of length 1
	Length            Lanes    // between planes
	Enter, Exit       Lanes    // the planes at which it enters and leaves the volume, with their fractions

	Color [4]Lanes // red, green and blue so far, and at the end alpha too
	Clear Lanes    // the transmittance so far
	Peak  Lanes    // the largest value so far, in a projection
	Bytes [Width]uint32

	// Only a confined frame has these.
	Facing, FaceEnd Lanes // as in a Ray
	Hit             Lanes // the plane at which a ray meets the isosurface, or +Inf

	Samples [Batch]Sample // the assembly's working memory
	Queue   [Batch]int64

	First, Last float32 // the least Enter and the greatest Exit
	_           [Width - 2]float32
}

// A Sample is one plane of a packet, on its way through the phases of a batch.
type Sample struct {
	Offset   [Width]int64 // of the voxel one before the sample's cell along every axis
	Fraction [3]Lanes
	Weight   Lanes // the length of ray that it stands for, and later its share of the pixel
	Entry    [Width]int32
	Color    [3]Lanes
	Middle   [4]Lanes // the four rows around it, at its x
	Gradient [3]Lanes
	Plane    Lanes // where a probe has taken it
	Wanted   int32 // 1 if the next phase has work here
	_        [Width - 1]int32
}
