package fft

import (
	"math"
	"math/bits"

	"github.com/throughput/throughput/internal/scratch"
)

// root returns exp(-2πik/n) for k ≥ 0. It reduces the angle to an eighth of a turn in integers, so
// the result is as good as a sine of a small angle, and exact on the axes.
func root(k, n int64) complex128 {
	k %= n
	quadrant := (8*k + n) / (2 * n)
	sin, cos := math.Sincos(math.Pi / 2 * (float64(4*k-quadrant*n) / float64(n)))
	switch quadrant % 4 {
	case 1:
		return complex(-sin, -cos)
	case 2:
		return complex(-cos, sin)
	case 3:
		return complex(sin, cos)
	}
	return complex(cos, -sin)
}

// A rootTable gives the nth roots of unity from two tables of about √n entries. Each root is one product of entries,
// so errors do not build up.
type rootTable struct {
	shift  int
	coarse []complex128 // root k<<shift
	fine   []complex128 // root k minus 1, which keeps more significant digits and makes the product's error small
}

func newRootTable(n int) rootTable {
	const finest = 4 // in bits; the steps of fine stay within a sixteenth of a turn
	c := rootTable{shift: max(min(bits.Len(uint(n))/2, bits.Len(uint(n))-1-finest), 0)}
	for k := 0; k < n; k += 1 << c.shift {
		c.coarse = append(c.coarse, root(int64(k), int64(n)))
	}
	for k := range int64(1) << c.shift {
		halfSin := imag(root(k, 2*int64(n)))
		c.fine = append(c.fine, complex(-2*halfSin*halfSin, imag(root(k, int64(n)))))
	}
	return c
}

// at returns exp(-2πik/n), for k below n.
func (c *rootTable) at(k int) complex128 {
	near := c.coarse[k>>c.shift]
	return near + near*c.fine[k&(1<<c.shift-1)]
}

// chirp returns Bluestein's sequence exp(-πik²/n), for k below n.
func chirp[C Complex](n int) []C {
	roots, w := newRootTable(2*n), scratch.Slice[C](n)
	square := 0 // k² mod 2n
	for k := range w {
		w[k] = C(roots.at(square))
		square = (square + 2*k + 1) % (2 * n)
	}
	return w
}

// chirpFilter returns the conjugate chirp, extended circularly to m points.
func chirpFilter[C Complex](chirp []C, m int) []C {
	filter := scratch.Slice[C](m)
	for k, w := range chirp {
		filter[k], filter[(m-k)%m] = conj(w), conj(w)
	}
	return filter
}

// untangleTwiddles returns -i·exp(-2πik/n) for k up to n/4, which turn the transform of a real
// line's pairs into its spectrum.
func untangleTwiddles[C Complex](n int) []C {
	roots, twiddles := newRootTable(n), scratch.Slice[C](n/4+1)
	for k := range twiddles {
		twiddles[k] = C(-1i * roots.at(k))
	}
	return twiddles
}

func conj[C Complex](z C) C { return C(complex(real(complex128(z)), -imag(complex128(z)))) }
