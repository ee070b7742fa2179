// Package phantom generates volumes to render in tests, benchmarks and pictures.
package phantom

import (
	"math"
	"runtime"

	"github.com/throughput/throughput/internal/parallel"
)

// The values of the phantom's materials. Each voxel has up to Noise more.
const (
	Air, Shell, Lattice, Core = 8, 120, 180, 245
	Noise                     = 7
)

// Bytes returns n×n×n voxels of a hollow ball with a wedge cut out. A gyroid lattice fills it, like spongy bone,
// around a dense core. Surfaces are blurred over two voxels and everything is noisy, as in a CT scan.
func Bytes(n int) []uint8 {
	j := job{voxels: make([]uint8, n*n*n), axis: make([]coordinate, n)}
	for i := range j.axis {
		at := (2*float64(i)+1)/float64(n) - 1
		sin, cos := math.Sincos(waves * at)
		j.axis[i] = coordinate{float32(at), float32(sin), float32(cos)}
	}
	parallel.For(runtime.GOMAXPROCS(0), n, j)
	return j.voxels
}

// Lengths are in half the volume's side.
const (
	waves                  = 4 * math.Pi // of the lattice, in radians
	outer, inner           = 0.97, 0.91  // radii of the shell
	latticeOut, latticeIn  = 0.80, 0.42
	coreRadius, latticeGap = 0.33, 0.018 // the second is half the thickness of the lattice's walls
)

type coordinate struct{ at, sin, cos float32 }

type job struct {
	voxels []uint8
	axis   []coordinate
}

func (j job) Run(_, slice int) {
	n, z := len(j.axis), j.axis[slice]
	sharpness := float32(n) / 4
	// cover returns the share of a voxel that lies in a solid, given its depth in that.
	cover := func(depth float32) float32 { return smaller(1, larger(0, 0.5+depth*sharpness)) }
	margin := 1 / sharpness
	for row, y := range j.axis {
		start := n * (row + n*slice)
		for i, x := range j.axis {
			value := float32(Air)
			r := float32(math.Sqrt(float64(x.at*x.at + y.at*y.at + z.at*z.at)))
			if r < outer+margin {
				uncut := larger(larger(x.at-0.1, -0.1-y.at), -0.15-z.at)
				gyroid := (x.sin*y.cos + y.sin*z.cos + z.sin*x.cos) * (1 / (1.5 * waves))
				wall := smaller(latticeGap-larger(gyroid, -gyroid), smaller(latticeOut-r, r-latticeIn))
				value += (Shell-Air)*cover(smaller(smaller(outer-r, r-inner), uncut)) +
					(Lattice-Air)*cover(smaller(wall, uncut+0.3)) + (Core-Air)*cover(coreRadius-r)
			}
			j.voxels[start+i] = uint8(smaller(value, Core)) + noise(uint32(start+i))
		}
	}
}

// smaller and larger are min and max without their care for NaNs, which triples the time.
func smaller(a, b float32) float32 {
	if a < b {
		return a
	}
	return b
}

func larger(a, b float32) float32 {
	if a > b {
		return a
	}
	return b
}

// noise hashes an index to a number from 0 to Noise.
func noise(i uint32) uint8 {
	i *= 0x9e3779b1
	return uint8((i ^ i>>15) * 0x85ebca6b >> 29)
}
