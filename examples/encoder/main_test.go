package main

import (
	"io"
	"math"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/examples/encoder/model"
	"github.com/throughput/throughput/internal/testkit"
)

func TestEmbeddingsAgreeWithFloat64(t *testing.T) {
	const texts, length = 3, 7
	weights := model.Seeded(2, testkit.Size(model.Layers, 1))
	var tokens []int32
	var want []float64
	for i := range texts {
		tokens, want = append(tokens, text(i, length)...), append(want, reference(weights, text(i, length))...)
	}
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		encoder, err := model.New(b, weights, texts, length, blas.PackOptions{})
		testkit.Check(t, err)
		defer encoder.Close()
		got := testkit.Upload(t, b, make([]float32, len(want)))
		testkit.Check(t, encoder.Encode(got, tokens))
		for i, v := range testkit.Download(t, got) {
			if !(math.Abs(float64(v)-want[i]) < 1e-6) {
				t.Fatalf("element %d is %v, want %v", i, v, want[i])
			}
		}
		testkit.Invalid(t, encoder.Encode(got, slices.Repeat([]int32{model.Vocabulary}, len(tokens))), "outside")
	})
}

func TestSearchFindsTheQuerysSource(t *testing.T) {
	for _, bfloat16 := range []bool{false, true}[:testkit.Size(2, 1)] {
		s := settings{texts: testkit.Size(300, 12), length: 8, layers: 1, bfloat16: bfloat16}
		nearest, err := run(io.Discard, s)
		if testkit.Check(t, err); int(nearest[0]) != s.texts/3 {
			t.Errorf("the nearest are %v, want %d first", nearest, s.texts/3)
		}
	}
}
