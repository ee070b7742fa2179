package blas_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/internal/testkit"
)

// Tiny products skip the call scope. The naive backend never does, so it shows what they must refuse.
func TestTinyGemmRefusesWhatTheScopeDoes(t *testing.T) {
	cpu, err := backend.CPU(backend.Options{})
	testkit.Check(t, err)
	r, accepted := testkit.Rand(t), 0
	near := func(n int) int { return n + []int{-1, 0, 0, 0, 0, 0, 1, 2}[r.IntN(8)] }
	const trials = 3000
	for range trials {
		m, n, k := near(r.IntN(5)), near(r.IntN(20)), near(r.IntN(5))
		rows, cols := [3]int{m, k, m}, [3]int{k, n, n}
		var trans [2]blas.Transpose
		for i := range trans {
			if trans[i] = blas.Transpose(near(r.IntN(2)) % 3); trans[i] == blas.Trans {
				rows[i], cols[i] = cols[i], rows[i]
			}
		}
		ld := [3]int{near(cols[0]), near(cols[1]), near(cols[2])}

		// The operands lie in any order, nearly end to end. Small integers make every sum exact.
		var lo, hi [3]int
		end := 3
		for _, i := range r.Perm(3) {
			lo[i] = near(end)
			hi[i] = lo[i] + max(near((rows[i]-1)*ld[i]+cols[i]), 0)
			end = hi[i]
		}
		want := make([]float32, slices.Max(hi[:]))
		for i := range want {
			want[i] = float32(r.IntN(9))
		}
		got := slices.Clone(want)
		run := func(be *backend.Backend, memory []float32) error {
			operand := func(i int) backend.Buffer[float32] { return backend.Wrap(memory[lo[i]:hi[i]]) }
			return blas.GemmOn(be, trans[0], trans[1], m, n, k, 2, operand(0), ld[0], operand(1), ld[1], 3, operand(2), ld[2])
		}
		gotErr, wantErr := run(cpu, got), run(backend.Naive(), want)
		if (gotErr == nil) != (wantErr == nil) || !slices.Equal(got, want) {
			t.Fatalf("%d×%d×%d with steps %v, from %v to %v: got %v and %v, want %v and %v", m, n, k, ld, lo, hi, gotErr, got, wantErr, want)
		}
		if gotErr == nil {
			accepted++
		}
	}
	if accepted < trials/20 || accepted > trials*9/10 {
		t.Errorf("%d of %d products were valid, which tests too few of one kind", accepted, trials)
	}

	operand := func() backend.Buffer[float32] { return backend.Wrap(make([]float32, 256)) }
	testkit.Check(t, cpu.Close())
	err = blas.GemmOn(cpu, blas.NoTrans, blas.NoTrans, 16, 16, 16, 1, operand(), 16, operand(), 16, 0, operand(), 16)
	if !errors.Is(err, backend.ErrClosed) {
		t.Errorf("on a closed backend: got %v, want ErrClosed", err)
	}
}
