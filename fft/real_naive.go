package fft

import "github.com/throughput/throughput/internal/scratch"

// A naiveRealPlan gives a real array imaginary parts of zero, and drops the redundant bins.
type naiveRealPlan[F Float, C Complex] struct {
	halved       axis
	full, others *naivePlan[C]
}

func newNaiveRealPlan[F Float, C Complex](halved axis, others []axis) *naiveRealPlan[F, C] {
	return &naiveRealPlan[F, C]{halved, newNaivePlan[C]([]axis{halved}), newNaivePlan[C](others)}
}

func (p *naiveRealPlan[F, C]) forward(dst []C, src []F, d direction) {
	full := scratch.Slice[C](len(src))
	for i, x := range src {
		full[i] = C(complex(float64(x), 0))
	}
	p.full.transform(full, full, d)
	kept := p.halved.bins() * p.halved.inner
	for b := range len(dst) / kept {
		copy(dst[b*kept:][:kept], full[b*p.halved.block():])
	}
	p.others.transform(dst, dst, d.unscaled())
}

func (p *naiveRealPlan[F, C]) inverse(dst []F, src []C, d direction) {
	half, full := scratch.Slice[C](len(src)), scratch.Slice[C](len(dst))
	p.others.transform(half, src, d.unscaled())
	n, bins, inner := p.halved.n, p.halved.bins(), p.halved.inner
	for i := range full {
		b, k, column := i/inner/n, i/inner%n, i%inner
		switch z := half[(b*bins+min(k, n-k))*inner+column]; {
		case k == 0 || 2*k == n:
			full[i] = C(complex(real(complex128(z)), 0))
		case k < bins:
			full[i] = z
		default:
			full[i] = conj(z)
		}
	}
	p.full.transform(full, full, d)
	for i, z := range full {
		dst[i] = F(real(complex128(z)))
	}
}
