// Package model is the encoder of examples/encoder. It is a package so that the benchmarks can time the same code.
package model

import (
	"math"
	"math/rand/v2"
)

// The sizes are those of MiniLM-L6, a common model for sentence embeddings, but for a smaller vocabulary.
const (
	Width      = 384
	Heads      = 12
	HeadWidth  = Width / Heads
	Hidden     = 4 * Width
	Layers     = 6
	Vocabulary = 4096
	MaxLength  = 512  // tokens in a text
	Epsilon    = 1e-5 // of the layer norms
)

// A Dense is x·Matrix + Bias. The matrix has a row for each input.
type Dense struct{ Matrix, Bias []float32 }

// A Norm is the gain and bias of a layer norm.
type Norm struct{ Gain, Bias []float32 }

// A Layer is self-attention and then a feed-forward network, each added to its input and normalised.
type Layer struct {
	QKV              Dense // its columns are each head's queries, keys and values in turn
	Mix              Dense // of the heads' outputs
	Up, Down         Dense
	AfterMix, AtLast Norm
}

// Weights is all that training would have learnt.
type Weights struct {
	Tokens, Positions []float32 // a row for each
	AtFirst           Norm
	Layers            []Layer
}

// Seeded returns random weights for so many layers.
func Seeded(seed uint64, layers int) Weights {
	r := rand.New(rand.NewPCG(seed, 0))
	random := func(n int, mean, spread float64) []float32 {
		x := make([]float32, n)
		for i := range x {
			x[i] = float32(mean + spread*(2*r.Float64()-1))
		}
		return x
	}
	dense := func(in, out int) Dense {
		return Dense{random(in*out, 0, 1/math.Sqrt(float64(in))), random(out, 0, 0.01)}
	}
	norm := func() Norm { return Norm{random(Width, 1, 0.1), random(Width, 0, 0.01)} }
	w := Weights{Tokens: random(Vocabulary*Width, 0, 1), Positions: random(MaxLength*Width, 0, 0.2), AtFirst: norm()}
	for range layers {
		w.Layers = append(w.Layers, Layer{dense(Width, 3*Width), dense(Width, Width), dense(Width, Hidden), dense(Hidden, Width), norm(), norm()})
	}
	return w
}
