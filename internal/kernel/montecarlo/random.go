// Package montecarlo holds the inner loops of the public package of that name:
// assembly generated from asm/kernel/montecarlo, and a portable twin of each routine.
package montecarlo

import (
	"math"
	"unsafe"
)

type float interface{ ~float32 | ~float64 }

// Width is the number of values in a row: one for each of the paths that move together.
const Width = 64

// Keys are the keys of Philox4x32-10's rounds.
type Keys [20]uint32

// NewKeys returns the keys for a seed.
func NewKeys(seed uint64) (k Keys) {
	k[0], k[1] = uint32(seed), uint32(seed>>32)
	for i := 2; i < len(k); i += 2 {
		k[i], k[i+1] = k[i-2]+0x9e3779b9, k[i-1]+0xbb67ae85
	}
	return k
}

// Encrypt returns the random words of one counter.
func (k *Keys) Encrypt(c0, c1, c2, c3 uint32) (w0, w1, w2, w3 uint32) {
	for i := 0; i < len(k)-1; i += 2 {
		p0, p1 := uint64(c0)*0xd2511f53, uint64(c2)*0xcd9e8d57
		c0, c1, c2, c3 = uint32(p1>>32)^c1^k[i], uint32(p1), uint32(p0>>32)^c3^k[i+1], uint32(p0)
	}
	return c0, c1, c2, c3
}

// Uniform32 returns the number that a random word stands for.
func Uniform32(w uint32) float64 { return (float64(w>>9) + 0.5) * 0x1p-23 }

// Uniform64 returns the number that two random words stand for.
func Uniform64(high, low uint32) float64 {
	return (float64(int64(high)<<20|int64(low>>12)) + 0.5) * 0x1p-52
}

// Normals turns two uniform numbers into two normal ones.
func Normals(u, v float64) (x, y float64) { return OnCircle(Radius(u), v) }

// Radius is the first half of [Normals].
func Radius(u float64) float64 { return math.Sqrt(-2 * math.Log(u)) }

// OnCircle is the second half.
func OnCircle(radius, v float64) (x, y float64) {
	// The angle is half a turn back, where it rounds least. Sincos would mispredict a branch on its sign.
	angle := 2 * math.Pi * (v - 0.5)
	sin, cos := math.Sincos(math.Abs(angle))
	return -radius * cos, -math.Copysign(radius, angle) * sin
}

func philoxGo(groups int, dst, counters []uint32, first, step uint32, keys []uint32) {
	k := (*Keys)(keys)
	for g := range groups {
		out := dst[g*4*Width:][:4*Width]
		for i := range Width {
			out[i], out[Width+i], out[2*Width+i], out[3*Width+i] = k.Encrypt(
				counters[i]+first+uint32(g)*step, counters[Width+i], counters[2*Width+i], counters[3*Width+i])
		}
	}
}

func convertGo[T float](pairs int, dst []T, words []uint32, normal int) {
	for pair := range pairs {
		for i := range Width {
			var u, v float64
			if unsafe.Sizeof(dst[0]) == 4 {
				w := words[2*pair*Width+i:]
				u, v = Uniform32(w[0]), Uniform32(w[Width])
			} else {
				w := words[4*pair*Width+i:]
				u, v = Uniform64(w[0], w[Width]), Uniform64(w[2*Width], w[3*Width])
			}
			if normal == 1 {
				u, v = Normals(u, v)
			}
			dst[2*pair*Width+i], dst[(2*pair+1)*Width+i] = T(u), T(v)
		}
	}
}

func zipGo[T ~uint32 | float](groups int, dst, src []T) {
	rows := 16 / int(unsafe.Sizeof(dst[0]))
	for start := 0; start < groups*rows*Width; start += rows * Width {
		for row := range rows {
			for i, v := range src[start+row*Width:][:Width] {
				dst[start+i*rows+row] = v
			}
		}
	}
}
