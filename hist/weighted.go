package hist

import (
	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/scratch"
)

// Float is the types of weights.
type Float interface{ ~float32 | ~float64 }

// WeightedUniform is [Uniform] where data[i] adds weights[i] to its bin rather than 1.
func WeightedUniform[T Number, W Float](sums []float64, data []T, weights []W, lo, hi float64) error {
	return WeightedUniformOn(nil, backend.Wrap(sums), backend.Wrap(data), backend.Wrap(weights), lo, hi)
}

// WeightedUniformOn is [WeightedUniform] on the given backend. It waits for the calls queued there.
func WeightedUniformOn[T Number, W Float](
	be *backend.Backend, sums backend.Buffer[float64], data backend.Buffer[T], weights backend.Buffer[W], lo, hi float64,
) error {
	return weighted(be, "hist.WeightedUniform", sums, data, weights, binning{even: true, lo: lo, hi: hi})
}

// WeightedBetween is [Between] where data[i] adds weights[i] to its bin rather than 1.
func WeightedBetween[T Number, W Float](sums []float64, data []T, weights []W, edges []float64) error {
	return WeightedBetweenOn(nil, backend.Wrap(sums), backend.Wrap(data), backend.Wrap(weights), edges)
}

// WeightedBetweenOn is [WeightedBetween] on the given backend. It waits for the calls queued there.
func WeightedBetweenOn[T Number, W Float](
	be *backend.Backend, sums backend.Buffer[float64], data backend.Buffer[T], weights backend.Buffer[W], edges []float64,
) error {
	return weighted(be, "hist.WeightedBetween", sums, data, weights, binning{edges: edges})
}

func weighted[T Number, W Float](
	be *backend.Backend, op string, sums backend.Buffer[float64], data backend.Buffer[T], weights backend.Buffer[W], rule binning,
) (err error) {
	call := dev.Begin((*dev.Handle)(be), op)
	defer call.Recover(&err)
	in, ws := dev.In(&call, "data", dev.Span[T](data)), dev.In(&call, "weights", dev.Span[W](weights))
	out := dev.Out(&call, "sums", dev.Span[float64](sums))
	if data.Len() != weights.Len() {
		call.Invalid("data has %d elements and weights has %d", data.Len(), weights.Len())
	}
	rule.open(&call, "sums", sums.Len())
	defer rule.close()
	if call.OK() && call.Kind == dev.Tuned && data.Len()/minRowsPerBin < sums.Len() {
		weightedInPairs(&call, out.Host, in.Host, ws.Host, rule)
		return call.End()
	}
	if !call.OK() || !dev.Fits[[2]int64](&call, sums.Len()*digitsOf[W]()) { // the totals and a worker's table
		return call.End()
	}

	digits, rounded := scratch.Get[int64](sums.Len()*digitsOf[W]()), scratch.Get[float64](sums.Len())
	defer digits.Put()
	defer rounded.Put()
	scratch.Clear(digits.S)
	totals := exactSums[W]{digits.S, sums.Len()}
	switch {
	case dev.OpenCL && call.Kind == dev.Device:
		weightedOpenCL(&call, totals, in, ws, rule)
	case call.Kind == dev.Naive:
		weightedNaive(totals, in.Host, ws.Host, rule.edges)
	default:
		weightedCPU(call.CPU, totals, in.Host, ws.Host, rule)
	}
	for bin := range rounded.S {
		rounded.S[bin] = totals.round(bin)
	}
	dev.Write(&call, out, 0, rounded.S)
	return call.End()
}
