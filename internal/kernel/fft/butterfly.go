package fft

import "math"

// The cosines and sines of a third, a fifth and two fifths of a turn.
const (
	sin3         = 0.86602540378443864676372317075293618
	cos5, sin5   = 0.30901699437494742410229341718281906, 0.95105651629515357211643933337938214
	cos25, sin25 = -0.80901699437494742410229341718281906, 0.58778525229247312916870595463907277
)

// timesMinusI returns -iz.
func timesMinusI(z complex128) complex128 { return complex(imag(z), -real(z)) }

func times(c float64, z complex128) complex128 { return complex(c*real(z), c*imag(z)) }

// butterfly transforms the first radix elements of x.
func butterfly(x *[8]complex128, radix int) {
	switch radix {
	case 2:
		x[0], x[1] = x[0]+x[1], x[0]-x[1]
	case 3:
		sum := x[1] + x[2]
		even, odd := x[0]-times(0.5, sum), timesMinusI(times(sin3, x[1]-x[2]))
		x[0], x[1], x[2] = x[0]+sum, even+odd, even-odd
	case 4:
		x[0], x[1], x[2], x[3] = butterfly4(x[0], x[1], x[2], x[3])
	case 5:
		s1, s2, d1, d2 := x[1]+x[4], x[2]+x[3], timesMinusI(x[1]-x[4]), timesMinusI(x[2]-x[3])
		even1, odd1 := x[0]+times(cos5, s1)+times(cos25, s2), times(sin5, d1)+times(sin25, d2)
		even2, odd2 := x[0]+times(cos25, s1)+times(cos5, s2), times(sin25, d1)-times(sin5, d2)
		x[0], x[1], x[2], x[3], x[4] = x[0]+s1+s2, even1+odd1, even2+odd2, even2-odd2, even1-odd1
	case 8:
		e0, e1, e2, e3 := butterfly4(x[0], x[2], x[4], x[6])
		o0, o1, o2, o3 := butterfly4(x[1], x[3], x[5], x[7])
		o1, o2, o3 = times(math.Sqrt2/2, o1+timesMinusI(o1)), timesMinusI(o2), times(math.Sqrt2/2, timesMinusI(o3)-o3)
		x[0], x[1], x[2], x[3] = e0+o0, e1+o1, e2+o2, e3+o3
		x[4], x[5], x[6], x[7] = e0-o0, e1-o1, e2-o2, e3-o3
	}
}

func butterfly4(x0, x1, x2, x3 complex128) (y0, y1, y2, y3 complex128) {
	sum02, diff02, sum13, diff13 := x0+x2, x0-x2, x1+x3, timesMinusI(x1-x3)
	return sum02 + sum13, diff02 + diff13, sum02 - sum13, diff02 - diff13
}
