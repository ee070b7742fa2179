package main

import "github.com/throughput/throughput/asm/simd"

// The kernels here are for triangles whose rows are too short for vectors, and use one lane. They
// gain by working on four rows at once. Strides may be negative, which turns an upper triangle
// into a lower one.

// A walk is a triangle and a vector, each seen from the current row. Strides are in bytes.
type walk struct {
	*simd.Builder
	n, unit                 simd.Int
	a, x                    simd.Ptr
	down, across, increment simd.Int
}

func newWalk(b *simd.Builder) walk {
	w := walk{Builder: b, n: b.Int("n"), unit: b.Int("unit")}
	w.a = b.Slice("a").Index(b.Int("firstA")).Copy()
	w.down, w.across = w.a.Bytes(b.Int("down")), w.a.Bytes(b.Int("across"))
	w.x = b.Slice("x").Index(b.Int("firstX")).Copy()
	w.increment = w.x.Bytes(b.Int("incX"))
	b.AllowSpills()
	return w
}

// column returns the elements from top downwards.
func (w walk) column(top simd.Ptr, rows int) []simd.Vec {
	from, elements := top.Rows(rows, w.down), make([]simd.Vec, rows)
	for i := range elements {
		elements[i] = from.At(i).Broadcast()
	}
	return elements
}

// addColumns adds count columns of a, weighted by x, to sums, and moves a and x past them.
func (w walk) addColumns(sums []simd.Vec, count simd.Int, a, x simd.Ptr) {
	w.Repeat(count.Copy(), func() {
		weight := x.Broadcast()
		for i, element := range w.column(a, len(sums)) {
			sums[i].AddProduct(element, weight)
		}
		a.AdvanceBytes(w.across)
		x.AdvanceBytes(w.increment)
	})
}

// unlessUnit returns f of the element at p, or 1 if the diagonal is not stored.
func (w walk) unlessUnit(p simd.Ptr, f func(simd.Vec) simd.Vec) simd.Vec {
	v := w.Const(1).Copy()
	w.If(w.unit.Is(0), func() { v.Set(f(p.Broadcast())) })
	return v
}

var solveLower = simd.Kernel{
	Name: "SolveLower",
	Doc: "sets x to a⁻¹·x for a lower triangle whose element (i,j) is a[firstA+i*down+j*across],\n" +
		"and whose diagonal is ones unless unit is 0. It multiplies by the diagonal's reciprocals.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		w := newWalk(b)
		solved := b.Number(0).Copy()
		inGroups(b, w.n, func(rows int) {
			sums, a, x := zeros(b, rows), w.a.Copy(), w.x.Copy()
			w.addColumns(sums, solved, a, x)
			for i, sum := range sums {
				result := x.Broadcast().Sub(sum).Mul(w.unlessUnit(a, b.Const(1).Div))
				x.StoreFirst(result)
				x.AdvanceBytes(w.increment)
				a.AdvanceBytes(w.down)
				if below := sums[i+1:]; len(below) > 0 {
					for k, element := range w.column(a, len(below)) {
						below[k].AddProduct(element, result)
					}
				}
				a.AdvanceBytes(w.across)
			}
			solved.Set(solved.Plus(rows))
			w.a.AdvanceBytes(w.down.Times(rows))
		})
	},
}

var mulUpper = simd.Kernel{
	Name:  "MulUpper",
	Doc:   "sets x to a·x for an upper triangle, given as for SolveLower.",
	Types: simd.Floats,
	Body: func(b *simd.Builder) {
		w := newWalk(b)
		rest := w.n.Copy()
		inGroups(b, w.n, func(rows int) {
			sums, a, x := make([]simd.Vec, rows), w.a.Copy(), w.x.Copy()
			for j := range sums {
				weight := x.Broadcast()
				if j > 0 {
					for i, element := range w.column(a, j) {
						sums[i].AddProduct(element, weight)
					}
				}
				sums[j] = weight.Mul(w.unlessUnit(w.a, simd.Vec.Copy))
				a.AdvanceBytes(w.across)
				x.AdvanceBytes(w.increment)
				w.a.AdvanceBytes(w.down.Add(w.across))
			}
			rest.Set(rest.Plus(-rows))
			w.addColumns(sums, rest, a, x)
			for _, sum := range sums {
				w.x.StoreFirst(sum)
				w.x.AdvanceBytes(w.increment)
			}
		})
	},
}
