package main

import (
	"math"

	"github.com/throughput/throughput/asm/simd"
)

// radices are the lengths of the straight-line transforms, most used first. Radix 1 only moves data.
var radices = []int{8, 16, 4, 5, 10, 6, 7, 3, 2, 1}

// eachRadix emits body for each of choices, and runs the one that equals radix.
func eachRadix(b *simd.Builder, radix simd.Int, choices []int, body func(radix int)) {
	if len(choices) == 1 {
		body(choices[0])
		return
	}
	b.IfElse(radix.Is(choices[0]),
		func() { body(choices[0]) },
		func() { eachRadix(b, radix, choices[1:], body) })
}

// A butterfly asks for each input once, as late as it can, and hands over each output as early as
// it can, which keeps few registers busy. It has read every input before its first output.
type (
	inputs  func(j int) block
	outputs func(k int, x block)
)

// butterfly emits the forward transform of length n.
func butterfly(b *simd.Builder, n int, in inputs, out outputs) {
	switch n {
	case 1:
		out(0, in(0))
	case 2:
		x0, x1 := in(0), in(1)
		out(0, x0.add(x1))
		out(1, x0.sub(x1))
	case 4:
		butterfly4(in, out, false)
	case 8:
		butterfly8(b, in, out)
	case 16:
		butterfly16(b, in, out)
	case 6, 10:
		butterflyTwiceOdd(b, n, in, out)
	default:
		butterflyOdd(b, n, in, out)
	}
}

// butterfly4 multiplies input 2 by -i on the way if rotated is set, which costs nothing.
func butterfly4(in inputs, out outputs, rotated bool) {
	var sum02, diff02 block
	if x0, x2 := in(0), in(2); rotated {
		sum02, diff02 = x0.subI(x2), x0.addI(x2)
	} else {
		sum02, diff02 = x0.add(x2), x0.sub(x2)
	}
	x1, x3 := in(1), in(3)
	sum13, diff13 := x1.add(x3), x1.sub(x3)
	out(0, sum02.add(sum13))
	out(2, sum02.sub(sum13))
	out(1, diff02.subI(diff13))
	out(3, diff02.addI(diff13))
}

// quarter returns the transform of the four inputs first, first+step, ….
func quarter(in inputs, first, step int) (y [4]block) {
	butterfly4(func(j int) block { return in(first + j*step) }, func(k int, x block) { y[k] = x }, false)
	return y
}

func butterfly8(b *simd.Builder, in inputs, out outputs) {
	even, odd := quarter(in, 0, 2), quarter(in, 1, 2)
	out(0, even[0].add(odd[0]))
	out(4, even[0].sub(odd[0]))
	out(2, even[2].subI(odd[2]))
	out(6, even[2].addI(odd[2]))

	// The eighth roots are (1-i)/√2 and -(1+i)/√2; the division joins the last addition.
	plus, minus := b.Const(math.Sqrt2/2), b.Const(-math.Sqrt2/2)
	rotated := odd[1].subI(odd[1])
	out(1, even[1].plusTimes(plus, rotated))
	out(5, even[1].plusTimes(minus, rotated))
	rotated = odd[3].addI(odd[3])
	out(3, even[3].plusTimes(minus, rotated))
	out(7, even[3].plusTimes(plus, rotated))
}

func butterfly16(b *simd.Builder, in inputs, out outputs) {
	var quarters [4][4]block
	for j := range quarters {
		quarters[j] = quarter(in, j, 4)
	}
	for k := 3; k >= 0; k-- {
		twiddled := func(j int) block {
			if j*k%4 == 0 {
				return quarters[j][k]
			}
			sin, cos := root(j*k, 16)
			return quarters[j][k].mul(block{b.Const(cos), b.Const(-sin)})
		}
		butterfly4(twiddled, func(i int, x block) { out(k+4*i, x) }, k == 2)
	}
}

// butterflyTwiceOdd is the prime-factor algorithm of Good and Thomas, which needs no twiddles.
func butterflyTwiceOdd(b *simd.Builder, n int, in inputs, out outputs) {
	half := n / 2
	var halves [2][]block
	for j := range half {
		x0, x1 := in(2*j), in((2*j+half)%n)
		halves[0], halves[1] = append(halves[0], x0.add(x1)), append(halves[1], x0.sub(x1))
	}
	for parity, y := range halves {
		butterflyOdd(b, half, func(j int) block { return y[j] }, func(k int, x block) { out(k+(k+parity)%2*half, x) })
	}
}

// butterflyOdd pairs input j with input n-j: their sum needs only cosines, and their difference only sines.
func butterflyOdd(b *simd.Builder, n int, in inputs, out outputs) {
	sums, diffs := make([]block, n/2+1), make([]block, n/2+1)
	first := in(0)
	total := first
	for j := 1; j <= n/2; j++ {
		x, y := in(j), in(n-j)
		sums[j], diffs[j] = x.add(y), x.sub(y)
		total = total.add(sums[j])
	}
	out(0, total)
	for k := 1; k <= n/2; k++ {
		even, odd := first, block{}
		for j := 1; j <= n/2; j++ {
			sin, cos := root(j*k, n)
			even = even.plusTimes(b.Const(cos), sums[j])
			if s := b.Const(sin); j == 1 {
				odd = diffs[j].scale(s, s)
			} else {
				odd = odd.plusTimes(s, diffs[j])
			}
		}
		out(k, even.subI(odd))
		out(n-k, even.addI(odd))
	}
}
