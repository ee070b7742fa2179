package montecarlo

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/throughput/throughput/internal/kernel/montecarlo/walk"
)

// Scrambled returns the uniform number that a coordinate, with its bits reversed, becomes under a key. Each step of
// the hash changes a bit by the lower bits alone, so this is a nested scrambling of Owen's kind (Burley, 2020).
func Scrambled[T float](x, key uint32) T {
	x ^= x * walk.Hash1
	x = (x + key) * (key>>16 | 1)
	x ^= x * walk.Hash2
	x = bits.Reverse32(x ^ x*walk.Hash3)
	if unsafe.Sizeof(T(0)) == 4 {
		return T(Uniform32(x))
	}
	return T((float64(x) + 0.5) * 0x1p-32)
}

// NormalQuantile returns the number that a normal one is below with chance u.
func NormalQuantile[T float](u T) T { return T(math.Sqrt2 * math.Erfinv(2*float64(u)-1)) }

func scrambleGo[T float](rows int, dst []T, coordinates, keys []uint32) {
	for i := range dst[:rows*Width] {
		dst[i] = Scrambled[T](coordinates[i/walk.Scramblings], keys[i/Width*walk.Scramblings+i%walk.Scramblings])
	}
}

func quantileGo[T float](rows int, x, _ []T) {
	for i, u := range x[:rows*Width] {
		x[i] = NormalQuantile(u)
	}
}

func splitGo[T float](splits, factors int, dst, normals []T, places []int32, weights []T) {
	for k := range splits {
		left, right, near, far := dst[int(places[2*k])*Width:], dst[int(places[2*k+1])*Width:], weights[2*k], weights[2*k+1]
		for i, z := range normals[k*factors*Width:][:factors*Width] {
			left[i], right[i] = near*left[i]+far*z, far*left[i]-near*z
		}
	}
}
