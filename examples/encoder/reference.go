package main

import (
	"math"
	"slices"

	"github.com/throughput/throughput/examples/encoder/model"
)

// reference returns the embedding of one text by plain loops in float64, with nothing of the library.
func reference(w model.Weights, tokens []int32) []float64 {
	x := make([][]float64, len(tokens))
	for t, token := range tokens {
		x[t] = make([]float64, model.Width)
		for i := range x[t] {
			x[t][i] = float64(w.Tokens[int(token)*model.Width+i]) + float64(w.Positions[t*model.Width+i])
		}
		x[t] = layerNorm(x[t], w.AtFirst)
	}
	for _, l := range w.Layers {
		qkv := make([][]float64, len(x))
		for t := range x {
			qkv[t] = dense(x[t], l.QKV)
		}
		for t := range x {
			x[t] = layerNorm(add(x[t], dense(attention(qkv, t), l.Mix)), l.AfterMix)
			hidden := dense(x[t], l.Up)
			for i, h := range hidden {
				hidden[i] = h * (1 + math.Erf(h/math.Sqrt2)) / 2
			}
			x[t] = layerNorm(add(x[t], dense(hidden, l.Down)), l.AtLast)
		}
	}
	mean := make([]float64, model.Width)
	for _, row := range x {
		for i, v := range row {
			mean[i] += v / float64(len(x))
		}
	}
	gain := slices.Repeat([]float32{float32(1 / math.Sqrt(model.Width))}, model.Width)
	return layerNorm(mean, model.Norm{Gain: gain, Bias: make([]float32, model.Width)})
}

// attention returns the outputs of all heads for token t.
func attention(qkv [][]float64, t int) []float64 {
	const d = model.HeadWidth
	out, weights := make([]float64, model.Width), make([]float64, len(qkv))
	for head := range model.Heads {
		q, k, v, total := 3*d*head, 3*d*head+d, 3*d*head+2*d, 0.0
		for s := range qkv {
			score := 0.0
			for i := range d {
				score += qkv[t][q+i] * qkv[s][k+i]
			}
			weights[s] = math.Exp(score / math.Sqrt(d))
			total += weights[s]
		}
		for s, weight := range weights {
			for i := range d {
				out[head*d+i] += weight / total * qkv[s][v+i]
			}
		}
	}
	return out
}

func dense(x []float64, d model.Dense) []float64 {
	y := make([]float64, len(d.Bias))
	for j, bias := range d.Bias {
		y[j] = float64(bias)
	}
	for i, v := range x {
		for j, weight := range d.Matrix[i*len(y):][:len(y)] {
			y[j] += v * float64(weight)
		}
	}
	return y
}

func add(x, y []float64) []float64 {
	for i := range x {
		x[i] += y[i]
	}
	return x
}

func layerNorm(x []float64, n model.Norm) []float64 {
	var mean, variance float64
	for _, v := range x {
		mean += v / model.Width
	}
	for _, v := range x {
		variance += (v - mean) * (v - mean) / model.Width
	}
	for i, v := range x {
		x[i] = (v-mean)/math.Sqrt(variance+model.Epsilon)*float64(n.Gain[i]) + float64(n.Bias[i])
	}
	return x
}
