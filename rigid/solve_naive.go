package rigid

import "github.com/throughput/throughput/internal/kernel/rigid/impulse"

// solveNaive makes one pass over some contacts. It changes the motions in place, where the kernels' Go twins copy them as
// SIMD code must.
func solveNaive(points []impulse.Point, motions []impulse.Motion, rules *impulse.Rules, backward bool) {
	for i := range points {
		p := &points[i]
		if backward {
			p = &points[len(points)-1-i]
		}
		p.SolveFor(&motions[p.Pair.A], &motions[p.Pair.B], rules)
	}
}
