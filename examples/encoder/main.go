// Command encoder embeds texts with a six-layer transformer, and finds the ten that are nearest to a query. The weights
// and the texts are seeded random numbers. The query is one of the texts with a quarter of its tokens changed, so the
// best answer is known, and plain loops in float64 check its score.
//
//	go run ./examples/encoder
//	go run -tags opencl ./examples/encoder -texts 20000
//
// With the tag only tokens go to the device, and only the answer comes back.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/examples/encoder/model"
	"github.com/throughput/throughput/sort"
	"github.com/throughput/throughput/vec"
)

const (
	answers  = 10
	maxTexts = 1 << 20
	maxBatch = 2048 // tokens
)

type settings struct {
	texts, length, layers int
	bfloat16              bool
}

func main() {
	s := settings{layers: model.Layers}
	flag.IntVar(&s.texts, "texts", 255, "the number of texts to search")
	flag.IntVar(&s.length, "length", 32, "the tokens in a text")
	flag.BoolVar(&s.bfloat16, "bfloat16", false, "keep the matrices in 16 bits")
	flag.Parse()
	if flag.NArg() > 0 || s.texts < answers || s.texts > maxTexts || s.length < 1 || s.length > model.MaxLength {
		fmt.Fprintf(os.Stderr, "usage: encoder [-texts %d..%d] [-length 1..%d] [-bfloat16]\n", answers, maxTexts, model.MaxLength)
		os.Exit(2)
	}
	if _, err := run(os.Stdout, s); err != nil {
		fmt.Fprintln(os.Stderr, "encoder:", err)
		os.Exit(1)
	}
}

// text returns the tokens of text i.
func text(i, length int) []int32 {
	r, tokens := rand.New(rand.NewPCG(uint64(i), 1)), make([]int32, length)
	for t := range tokens {
		tokens[t] = r.Int32N(model.Vocabulary)
	}
	return tokens
}

// run searches, reports on it, and returns the nearest texts.
func run(out io.Writer, s settings) ([]int32, error) {
	weights, source := model.Seeded(1, s.layers), s.texts/3
	query := text(source, s.length)
	copy(query[:s.length/4], text(-1, s.length))

	start := time.Now()
	nearest, scores, err := search(weights, query, s)
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(out, "%d texts of %d tokens in %v, set-up included, on %v\nthe query is made from text %d; the nearest are\n",
		s.texts, s.length, time.Since(start).Round(time.Millisecond), backend.Default(), source)
	for i, at := range nearest {
		fmt.Fprintf(out, "%8d  %.6f\n", at, scores[i])
	}

	want, best := 0.0, reference(weights, text(int(nearest[0]), s.length))
	for i, v := range reference(weights, query) {
		want += v * best[i]
	}
	tolerance := 1e-5
	if s.bfloat16 {
		tolerance = 1e-2
	}
	if !(math.Abs(float64(scores[0])-want) <= tolerance) {
		return nil, fmt.Errorf("the best score is %v, but %v in float64", scores[0], want)
	}
	_, err = fmt.Fprintf(out, "in float64 the best score is %.6f\n", want)
	return nearest, err
}

// search embeds the texts, with the query after them, and returns the nearest and their cosines.
func search(weights model.Weights, query []int32, s settings) (nearest []int32, cosines []float32, err error) {
	batches := s.texts/(maxBatch/s.length) + 1
	batch := s.texts/batches + 1
	encoder, err := model.New(nil, weights, batch, s.length, blas.PackOptions{BFloat16: s.bfloat16})
	if err != nil {
		return nil, nil, err
	}
	defer encoder.Close()
	embeddings, err := backend.Alloc[float32](nil, batches*batch*model.Width)
	if err != nil {
		return nil, nil, err
	}
	defer embeddings.Close()
	scores, err := backend.Alloc[float32](nil, s.texts)
	if err != nil {
		return nil, nil, err
	}
	defer scores.Close()
	rows := func(first, n int) backend.Buffer[float32] {
		return embeddings.Slice(first*model.Width, (first+n)*model.Width)
	}

	for first := 0; first <= s.texts; first += batch {
		tokens := slices.Repeat(query, batch)
		for i := range min(batch, s.texts-first) {
			copy(tokens[i*s.length:], text(first+i, s.length))
		}
		if err := encoder.Encode(rows(first, batch), tokens); err != nil {
			return nil, nil, err
		}
	}

	nearest, cosines = make([]int32, answers), make([]float32, answers)
	return nearest, cosines, errors.Join(
		blas.GemvOn(nil, blas.NoTrans, s.texts, model.Width, 1, rows(0, s.texts), model.Width, rows(s.texts, 1), 0, scores),
		sort.TopKOn(nil, backend.Wrap(nearest), scores, answers, sort.Descending),
		vec.GatherOn(nil, backend.Wrap(cosines), scores, backend.Wrap(nearest)))
}
