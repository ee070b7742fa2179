package fft

import (
	"math/bits"
	"slices"

	"github.com/throughput/throughput/internal/scratch"
)

// naiveRadix2 is the textbook transform of a power of two.
type naiveRadix2[C Complex] struct{ twiddles []C }

func newNaiveRadix2[C Complex](n int) naiveRadix2[C] {
	roots, twiddles := newRootTable(n), scratch.Slice[C](n/2)
	for k := range twiddles {
		twiddles[k] = C(roots.at(k))
	}
	return naiveRadix2[C]{twiddles}
}

func (f naiveRadix2[C]) forward(x []C) {
	n := len(x)
	for i := range x {
		if j := int(bits.Reverse(uint(i)) >> (bits.LeadingZeros(uint(n)) + 1)); i < j {
			x[i], x[j] = x[j], x[i]
		}
	}
	for half := 1; half < n; half *= 2 {
		step := n / (2 * half)
		for start := 0; start < n; start += 2 * half {
			evens, odds := x[start:][:half], x[start+half:][:half]
			for k, even := range evens {
				odd := f.twiddles[k*step] * odds[k]
				evens[k], odds[k] = even+odd, even-odd
			}
		}
	}
}

// A naiveAxis transforms a power of two directly, and any other length by Bluestein's algorithm: as
// a convolution with a chirp, padded to a power of two.
type naiveAxis[C Complex] struct {
	axis
	radix2        naiveRadix2[C]
	chirp, filter []C // empty for a power of two; the filter is transformed
}

func newNaiveAxis[C Complex](a axis) naiveAxis[C] {
	if isPowerOfTwo(a.n) {
		return naiveAxis[C]{axis: a, radix2: newNaiveRadix2[C](a.n)}
	}
	m := nextPowerOfTwo(2*a.n - 1)
	f := naiveAxis[C]{axis: a, radix2: newNaiveRadix2[C](m), chirp: chirp[C](a.n)}
	f.filter = chirpFilter(f.chirp, m)
	f.radix2.forward(f.filter)
	return f
}

// line transforms x in place, with padded as room for the convolution.
func (f naiveAxis[C]) line(x, padded []C) {
	if len(f.chirp) == 0 {
		f.radix2.forward(x)
		return
	}
	clear(padded)
	for k, w := range f.chirp {
		padded[k] = x[k] * w
	}
	f.radix2.forward(padded)
	for k, h := range f.filter {
		padded[k] = conj(padded[k] * h)
	}
	f.radix2.forward(padded)
	scale := C(complex(1/float64(len(padded)), 0))
	for k, w := range f.chirp {
		x[k] = conj(padded[k]) * w * scale
	}
}

// forward transforms every line of data along the axis.
func (f naiveAxis[C]) forward(data []C) {
	padded := scratch.Slice[C](len(f.filter))
	if f.inner == 1 { // the lines lie in order
		for x := range slices.Chunk(data, f.n) {
			f.line(x, padded)
		}
		return
	}
	x := scratch.Slice[C](f.n)
	for ; len(data) > 0; data = data[f.block():] {
		for i := range f.inner {
			for k := range x {
				x[k] = data[i+k*f.inner]
			}
			f.line(x, padded)
			for k := range x {
				data[i+k*f.inner] = x[k]
			}
		}
	}
}

type naivePlan[C Complex] struct{ axes []naiveAxis[C] }

func newNaivePlan[C Complex](axes []axis) *naivePlan[C] {
	p := new(naivePlan[C])
	for _, a := range axes {
		p.axes = append(p.axes, newNaiveAxis[C](a))
	}
	return p
}

func (p *naivePlan[C]) transform(dst, src []C, d direction) {
	scaleParts(dst, src, 1, d.sign)
	for _, a := range p.axes {
		a.forward(dst)
	}
	scaleParts(dst, dst, d.scale, d.sign*d.scale)
}

// scaleParts multiplies the real parts by re and the imaginary parts by im.
func scaleParts[C Complex](dst, src []C, re, im float64) {
	if re == 1 && im == 1 {
		copy(dst, src)
		return
	}
	for i, z := range src {
		dst[i] = C(complex(re*real(complex128(z)), im*imag(complex128(z))))
	}
}
