package model

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/vec"
)

type buffer = backend.Buffer[float32]

type dense struct {
	matrix *blas.Packed[float32]
	bias   buffer
}

type norm struct{ gain, bias buffer }

type layer struct {
	qkv, mix, up, down dense
	afterMix, atLast   norm
}

// An Encoder turns texts of one length into embeddings, a batch at a time. It belongs to one goroutine.
//
// Its activations have a row for each token: the first token of every text, then the second, and so on. The heads of
// all the texts then lie side by side at even distances, so one call of GemmBatch serves them all.
type Encoder struct {
	b             *backend.Backend
	texts, length int

	tokens, positions buffer
	atFirst, toUnit   norm
	layers            []layer

	x, qkv, scores, heads, hidden, shares buffer
	index                                 []int32

	open []io.Closer
	err  error // the first in New
}

// New puts the weights on a backend, with memory for so many texts of so many tokens.
func New(b *backend.Backend, w Weights, texts, length int, o blas.PackOptions) (*Encoder, error) {
	if texts < 1 || length < 1 || length > MaxLength || texts > math.MaxInt32/(Heads*MaxLength)/length {
		return nil, fmt.Errorf("a batch of %d texts of %d tokens is empty or too large; a text has at most %d", texts, length, MaxLength)
	}
	e := &Encoder{b: b, texts: texts, length: length, index: make([]int32, texts*length)}
	rows := texts * length
	e.x, e.qkv, e.heads, e.hidden = e.alloc(rows*Width), e.alloc(rows*3*Width), e.alloc(rows*Width), e.alloc(rows*Hidden)
	e.scores, e.shares = e.alloc(rows*Heads*length), e.upload(slices.Repeat([]float32{1 / float32(length)}, length))
	if e.err != nil {
		return nil, errors.Join(e.err, e.Close())
	}

	var positions []float32
	for row := range slices.Chunk(w.Positions[:length*Width], Width) {
		positions = append(positions, slices.Repeat(row, texts)...)
	}
	e.positions, e.atFirst = e.upload(positions), e.norm(w.AtFirst)
	e.toUnit = e.norm(Norm{slices.Repeat([]float32{float32(1 / math.Sqrt(Width))}, Width), make([]float32, Width)})
	e.tokens = e.upload(w.Tokens)
	for _, l := range w.Layers {
		e.layers = append(e.layers, layer{e.dense(l.QKV, o), e.dense(l.Mix, o), e.dense(l.Up, o), e.dense(l.Down, o), e.norm(l.AfterMix), e.norm(l.AtLast)})
	}
	if e.err != nil {
		return nil, errors.Join(e.err, e.Close())
	}
	return e, nil
}

// Encode sets each Width elements of dst to the embedding of a text: the mean over its tokens, centred and of length 1.
// The texts follow one another in tokens. On a device, only the tokens are uploaded, and nothing is downloaded.
func (e *Encoder) Encode(dst buffer, tokens []int32) error {
	if len(tokens) != len(e.index) {
		return fmt.Errorf("got %d tokens for %d texts of %d", len(tokens), e.texts, e.length)
	}
	for i, token := range tokens {
		e.index[i%e.length*e.texts+i/e.length] = token
	}
	type row = [Width]float32
	if err := vec.GatherOn(e.b, backend.Cast[row](e.x), backend.Cast[row](e.tokens), backend.Wrap(e.index)); err != nil {
		return err
	}
	err := errors.Join(vec.ZipOn(e.b, e.x, e.x, e.positions, vec.Add), e.normalize(e.x, e.atFirst))
	for _, l := range e.layers {
		err = errors.Join(err,
			e.apply(e.qkv, e.x, l.qkv, 0),
			e.attend(),
			e.apply(e.x, e.heads, l.mix, 1),
			e.normalize(e.x, l.afterMix),
			e.apply(e.hidden, e.x, l.up, 0),
			vec.MapOn(e.b, e.hidden, e.hidden, vec.GELU),
			e.apply(e.x, e.hidden, l.down, 1),
			e.normalize(e.x, l.atLast))
	}
	across := e.texts * Width
	return errors.Join(err, blas.GemvOn(e.b, blas.Trans, e.length, across, 1, e.x, across, e.shares, 0, dst), e.normalize(dst, e.toUnit))
}

// apply sets out to the dense layer's result, plus keep times what out held.
func (e *Encoder) apply(out, in buffer, d dense, keep float32) error {
	rows := e.texts * e.length
	return errors.Join(d.matrix.MulBuffer(rows, 1, in, in.Len()/rows, keep, out, out.Len()/rows), vec.ZipOn(e.b, out, out, d.bias, vec.Add))
}

func (e *Encoder) normalize(x buffer, n norm) error {
	return vec.LayerNormOn(e.b, x, x, n.gain, n.bias, Epsilon)
}

// attend sets heads to softmax(Q·Kᵀ/√HeadWidth)·V, for each head of each text.
func (e *Encoder) attend() error {
	n, count, ld := e.length, e.texts*Heads, e.texts*3*Width
	q, k, v := e.qkv, e.qkv.Slice(HeadWidth, e.qkv.Len()), e.qkv.Slice(2*HeadWidth, e.qkv.Len())
	return errors.Join(
		blas.GemmBatchOn(e.b, blas.NoTrans, blas.Trans, n, n, HeadWidth,
			float32(1/math.Sqrt(HeadWidth)), q, ld, 3*HeadWidth, k, ld, 3*HeadWidth, 0, e.scores, n, n*n, count),
		vec.SoftmaxOn(e.b, e.scores, e.scores, n),
		blas.GemmBatchOn(e.b, blas.NoTrans, blas.NoTrans, n, HeadWidth, n,
			1, e.scores, n, n*n, v, ld, 3*HeadWidth, 0, e.heads, e.texts*Width, HeadWidth, count))
}

// Close frees the backend's memory.
func (e *Encoder) Close() (err error) {
	for _, c := range e.open {
		err = errors.Join(err, c.Close())
	}
	return err
}

// keep notes something for Close, and the error of making it.
func (e *Encoder) keep(c io.Closer, err error) {
	if e.open = append(e.open, c); e.err == nil {
		e.err = err
	}
}

func (e *Encoder) alloc(n int) buffer {
	b, err := backend.Alloc[float32](e.b, n)
	e.keep(b, err)
	return b
}

func (e *Encoder) upload(data []float32) buffer {
	b, err := backend.Upload(e.b, data)
	e.keep(b, err)
	return b
}

func (e *Encoder) norm(n Norm) norm { return norm{e.upload(n.Gain), e.upload(n.Bias)} }

func (e *Encoder) dense(d Dense, o blas.PackOptions) dense {
	outputs := len(d.Bias)
	matrix, err := blas.PackOn(e.b, blas.NoTrans, len(d.Matrix)/outputs, outputs, backend.Wrap(d.Matrix), outputs, o)
	e.keep(matrix, err)
	return dense{matrix, e.upload(d.Bias)}
}
