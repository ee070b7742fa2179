// Package d3q19 defines the lattice, and the data that package lbm shares with its generated inner loop.
//
// Populations are stored less their weight, which is their value in a fluid at
// rest. That keeps two more digits in float32 (Skordos, 1993).
package d3q19

import "slices"

// Q is the number of directions. Direction 0 is rest, and each odd direction is followed by its opposite.
const Q = 19

// C holds the directions.
var C = [Q][3]int{
	{0, 0, 0},
	{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1},
	{1, 1, 0}, {-1, -1, 0}, {1, 0, 1}, {-1, 0, -1}, {0, 1, 1}, {0, -1, -1},
	{1, -1, 0}, {-1, 1, 0}, {1, 0, -1}, {-1, 0, 1}, {0, 1, -1}, {0, -1, 1},
}

// The weights of the rest, axis and diagonal directions.
const (
	Rest     = 1.0 / 3
	Axis     = 1.0 / 18
	Diagonal = 1.0 / 36
)

// W holds the weight of each direction.
var W = [Q]float64{
	Rest,
	Axis, Axis, Axis, Axis, Axis, Axis,
	Diagonal, Diagonal, Diagonal, Diagonal, Diagonal, Diagonal,
	Diagonal, Diagonal, Diagonal, Diagonal, Diagonal, Diagonal,
}

// Opposite returns the direction that points against i.
func Opposite(i int) int {
	if i == 0 {
		return 0
	}
	return (i - 1) ^ 1 + 1
}

// Mirrored returns direction i with its component along the axis reversed.
func Mirrored(i, axis int) int {
	c := C[i]
	c[axis] = -c[axis]
	return slices.Index(C[:], c)
}

// SoundSquared is the square of the speed of sound. A flow that passes it has diverged.
const SoundSquared = 1.0 / 3

// The indices of a collision's parameters. With τ the relaxation time of the
// populations' even part, the odd part's is ½ + OddShare·(τ-½) + Magic/(τ-½).
const (
	Tau      = iota
	OddShare // 1 for BGK, 0 for TRT
	Magic    // 0 for BGK
	Eddy     // 18·√2 times the square of Smagorinsky's constant
	ForceX
	ForceY
	ForceZ
	Parameters
)

// In a step's parameters, those of half storage and of the absorbing layer follow the collision's.
const (
	Unit           = Parameters + iota // HalfUnit before the step
	NextUnit                           // and after it
	Damping                            // times the square of a cell's depth, the share of the far field that it takes
	FarField                           // Q populations
	StepParameters = FarField + Q
)

const (
	// FullPace is the pace at which a kernel prefetches one cell for each that it updates.
	FullPace = 256

	// MomentCells is the most cells whose moments a kernel stores in one call. It is no multiple of 1024, so that
	// the four arrays fall in different cache sets.
	MomentCells = 1088
)

// Offsets say where a cell finds each population, in elements from the cell's own index. After the
// collision, that place takes the opposite population. The length is Q, rounded up for cheap indexing.
type Offsets [32]int
