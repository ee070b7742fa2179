package fft

import (
	"math"
	"math/bits"

	"github.com/throughput/throughput/internal/opencl"
)

const (
	// The largest radix of pass_power.cl, and the most points that each of its work-items holds.
	maxPowerRadix, powerPoints = 16384, 16

	// maxLargeRadix limits a series of passes with large groups. Beyond it they lose more than the saved pass.
	maxLargeRadix = 1024

	// passGroup is the most work-items in a group. NVIDIA allows more only for a kernel that requires its size.
	passGroup = 256

	// largeGroupBytes is the size of the points in a large group. They take half of a compute unit's registers.
	largeGroupBytes = 128 << 10

	// minRowBytes is the length of a tile's row below which strided passes waste most of the bandwidth.
	minRowBytes = 64

	// localReserve is the local memory left to the driver, which may keep arguments there.
	localReserve = 256
)

// A tiling computes how many columns a device's work-groups hold.
type tiling struct {
	points, items int // in local memory, and in a group
	minTile       int // the fewest columns in a strided pass
	mobile        bool
	large         bool // a group takes a whole compute unit, and pass_any.cl cannot run
}

func newTiling[C Complex](info *opencl.Info) tiling {
	const most = 48 << 10 // beyond this too few groups share a compute unit
	return tiling{
		points:  (min(info.LocalMemory, most) - localReserve) / int(bytesOf[C](1)),
		items:   min(info.MaxGroup, info.MaxGroupDims[0], passGroup),
		minTile: minRowBytes / int(bytesOf[C](1)),
		mobile:  opencl.Mobile(info),
	}
}

// largeTiling returns the tiling of the largest groups that a device offers beyond OpenCL's reported limits.
func largeTiling[C Complex](info *opencl.Info) tiling {
	t := newTiling[C](info)
	t.large = true
	t.points = (info.DeclaredLocalMemory - localReserve) / int(bytesOf[C](1))
	t.items = min(info.MaxGroup, info.MaxGroupDims[0], largeGroupBytes/int(bytesOf[C](powerPoints)))
	return t
}

// power returns the tile of pass_power.cl, or 0 if not even one column fits.
func (t tiling) power(radix int) int {
	if !isPowerOfTwo(radix) || radix > maxPowerRadix {
		return 0
	}
	columns := t.points / powerColumn(radix)
	if t.inParts(radix) {
		columns = 1
	}
	if t.large { // no more than fill a row, so that as many groups as possible share a compute unit
		columns = min(columns, max(t.minTile, passGroup*powerPoints/radix))
	}
	return floorPowerOfTwo(min(columns, t.items/powerItems(radix)))
}

// powerItems returns the work-items that pass_power.cl takes for a column, and powerColumn the points of local memory.
func powerItems(radix int) int  { return max(radix/powerPoints, 1) }
func powerColumn(radix int) int { return radix + radix/16 + 1 + min(radix, powerPoints) }

// inParts reports whether local memory holds a column's real parts, but not the whole. Mobile devices
// take two passes instead, since their kernels often allow too small a group for so long a column.
func (t tiling) inParts(radix int) bool {
	return !t.mobile && t.points < powerColumn(radix) && (powerColumn(radix)+powerPoints+1)/2 <= t.points
}

// general returns the tile of pass_any.cl, or 0 if not even one column fits.
func (t tiling) general(radix int) int {
	const enough = 2048 // points for a group; more would leave room for fewer groups
	if t.large {
		return 0
	}
	return floorPowerOfTwo(min(t.points/(2*(radix|1)), t.items, max(enough/radix, 8)))
}

func floorPowerOfTwo(n int) int { return 1 << bits.Len(uint(n)) >> 1 }

// radices splits a smooth axis into the fewest passes, as evenly as it can.
func (t tiling) radices(a axis) []int {
	if a.inner == 1 && max(t.power(a.n), t.general(a.n)) > 0 {
		return []int{a.n}
	}
	fits := func(radix int) bool {
		return max(t.power(radix), t.general(radix)) >= t.minTile || radix == smallestFactor(radix)
	}
	for passes := 1; ; passes++ {
		if radices := splitEvenly(a.n, passes, fits); radices != nil {
			return radices
		}
	}
}

// splitEvenly returns n as a product of so many factors that fit, or nil.
func splitEvenly(n, factors int, fits func(int) bool) []int {
	if factors == 1 {
		if n <= maxPowerRadix && fits(n) {
			return []int{n}
		}
		return nil
	}
	const slack = 1e-9 // for the rounding of the root
	for f := max(int(math.Ceil(math.Pow(float64(n), 1/float64(factors))-slack)), 2); f < n && f <= maxPowerRadix; f++ {
		if n%f == 0 && fits(f) {
			if rest := splitEvenly(n/f, factors-1, fits); rest != nil {
				return append(rest, f)
			}
		}
	}
	return nil
}
