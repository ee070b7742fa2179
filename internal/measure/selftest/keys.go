package selftest

import (
	"errors"
	"math"
	"slices"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/hist"
	"github.com/throughput/throughput/sort"
)

var keyChecks = []Check{
	{"hist", "colour channels", agree(exact, channels)},
	{"hist", "16-bit levels, beyond local memory", agree(exact, levels)},
	{"hist", "even bins of floats", agree(exact, evenBins)},
	{"hist", "weights in uneven bins", agree(exact, weightedBins)},
	{"sort", "16-bit keys with values, descending", agree(exact, pairs)},
	{"sort", "the order of floats", agree(exact, argsort[float32])},
	{"sort", "the order of 64-bit keys", agree(exact, argsort[int64])},
	{"search", "finding and counting floats", agree(exact, search)},
}

func channels(b *backend.Backend) ([]uint64, error) {
	const width, height, stride = 53, 40, 170
	counts := make([]uint64, 3*256)
	m := hist.Image[uint8]{Pix: whole[uint8](height*stride, 0, 256, 1), Width: width, Height: height, Channels: 3, Stride: stride}
	return counts, hist.CountChannelsOn(b, backend.Wrap(counts), m.Wrap())
}

func levels(b *backend.Backend) ([]uint64, error) {
	counts := make([]uint64, 1<<16)
	return counts, hist.CountOn(b, backend.Wrap(counts), backend.Wrap(whole[uint16](2003, 0, 1<<16, 1)))
}

func evenBins(b *backend.Backend) ([]uint64, error) {
	counts := make([]uint64, 30)
	return counts, hist.UniformOn(b, backend.Wrap(counts), backend.Wrap(whole[float32](2003, -50, 50, 1)), -45, 45)
}

func weightedBins(b *backend.Backend) ([]float64, error) {
	const n = 2003
	sums, data, weights := make([]float64, 4), whole[int32](n, -50, 50, 1), whole[float32](n, -1e6, 1e6, 2)
	return sums, hist.WeightedBetweenOn(b, backend.Wrap(sums), backend.Wrap(data), backend.Wrap(weights), []float64{-40, -3, 0.5, 7, 44})
}

func pairs(b *backend.Backend) ([]int32, error) {
	const n = 3001
	keys, values := whole[int16](n, -900, 900, 1), whole[int32](n, 0, math.MaxInt32, 2)
	err := sort.PairsOn(b, backend.Wrap(keys), backend.Wrap(values), sort.Descending)
	for _, key := range keys {
		values = append(values, int32(key))
	}
	return values, err
}

func argsort[K float32 | int64](b *backend.Backend) ([]int32, error) {
	const n = 701
	perm := make([]int32, n)
	return perm, sort.ArgsortOn(b, backend.Wrap(perm), backend.Wrap(whole[K](n, -1<<60, 1<<60, 1)), sort.Ascending)
}

// search builds its tree from keys that are on the device already.
func search(b *backend.Backend) ([]int32, error) {
	const n, queries = 2003, 301
	keys, err := backend.Upload(b, slices.Sorted(slices.Values(whole[float32](n, -999, 999, 1))))
	if err != nil {
		return nil, err
	}
	tree, err := sort.NewTreeOn(b, keys)
	if err != nil {
		return nil, errors.Join(err, keys.Close())
	}
	lo, hi, out := whole[float32](queries, -1100, 1100, 2), whole[float32](queries, -1100, 1100, 3), make([]int32, 3*queries)
	return out, errors.Join(tree.FindAll(out[:queries], lo), tree.UpperBounds(out[queries:2*queries], lo),
		tree.Counts(out[2*queries:], lo, hi), tree.Close(), keys.Close())
}
