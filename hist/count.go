package hist

import (
	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
)

// maxBins is the most bins in a histogram. Up to it, a float32 holds every index.
const maxBins = 1 << 24

// Level is the types whose values index their own bins.
type Level interface{ ~uint8 | ~uint16 }

// Count sets counts[v] to the number of elements of data that equal v. Values from len(counts) up
// are not counted, so 12-bit data needs only 4096 counts.
func Count[T Level](counts []uint64, data []T) error {
	if countShortCut(nil, counts, data) {
		return nil
	}
	return countInScope(nil, backend.Wrap(counts), backend.Wrap(data))
}

// CountOn is [Count] on the given backend.
func CountOn[T Level](be *backend.Backend, counts backend.Buffer[uint64], data backend.Buffer[T]) error {
	if countShortCut((*dev.Handle)(be), dev.Span[uint64](counts).Wrapped(), dev.Span[T](data).Wrapped()) {
		return nil
	}
	return countInScope(be, counts, data)
}

func countInScope[T Level](be *backend.Backend, counts backend.Buffer[uint64], data backend.Buffer[T]) (err error) {
	call := dev.Begin((*dev.Handle)(be), "hist.Count")
	defer call.Recover(&err)
	in := dev.In(&call, "data", dev.Span[T](data))
	out := dev.Out(&call, "counts", dev.Span[uint64](counts))
	checkBins(&call, "counts", counts.Len())
	count(&call, out, in, layout{rows: 1, rowLen: data.Len(), channels: 1})
	return call.End()
}

// An Image is rows of pixels with 1 to 4 interleaved channels. Stride counts elements. It has the
// fields of package conv's Image, so hist.Image[uint8](m) converts one of those.
type Image[T Level] struct {
	Pix                             []T
	Width, Height, Channels, Stride int
}

// An ImageBuffer is an [Image] whose pixels may live on a device. Package conv's converts to it.
type ImageBuffer[T Level] struct {
	Pix                             backend.Buffer[T]
	Width, Height, Channels, Stride int
}

// Wrap returns m as [CountChannelsOn] takes it, sharing its pixels.
func (m Image[T]) Wrap() ImageBuffer[T] {
	return ImageBuffer[T]{backend.Wrap(m.Pix), m.Width, m.Height, m.Channels, m.Stride}
}

// CountChannels is [Count] for each channel of m, into equal parts of counts: with n bins a
// channel, the value v of channel c is counted in counts[c*n+v].
func CountChannels[T Level](counts []uint64, m Image[T]) error {
	return CountChannelsOn(nil, backend.Wrap(counts), m.Wrap())
}

// CountChannelsOn is [CountChannels] on the given backend.
func CountChannelsOn[T Level](be *backend.Backend, counts backend.Buffer[uint64], m ImageBuffer[T]) (err error) {
	call := dev.Begin((*dev.Handle)(be), "hist.CountChannels")
	defer call.Recover(&err)
	if m.Channels < 1 || m.Channels > maxChannels {
		call.Invalid("m has %d channels, not 1 to %d", m.Channels, maxChannels)
	}
	l := layout{m.Height, call.Size("a row of m", m.Width, m.Channels), m.Stride, m.Channels}
	in := dev.InMatrix(&call, "m", dev.Span[T](m.Pix), l.rows, l.rowLen, l.stride)
	out := dev.Out(&call, "counts", dev.Span[uint64](counts))
	checkBins(&call, "counts", counts.Len())
	if call.OK() && counts.Len()%m.Channels != 0 {
		call.Invalid("counts has %d elements, which %d channels cannot share equally", counts.Len(), m.Channels)
	}
	if l.rows <= 1 || l.rowLen == 0 || l.stride == l.rowLen {
		l = layout{rows: 1, rowLen: in.Len(), channels: l.channels}
	}
	count(&call, out, in, l)
	return call.End()
}

const maxChannels = 4

// A layout is rows of interleaved channels. Data without gaps is one row.
type layout struct{ rows, rowLen, stride, channels int }

func count[T Level](call *dev.Call, counts dev.View[uint64], data dev.View[T], l layout) {
	switch {
	case !call.OK():
	case dev.OpenCL && call.Kind == dev.Device:
		countOpenCL(call, counts, data, l)
	case call.Kind == dev.Naive:
		countNaive(counts.Host, data.Host, l)
	default:
		countCPU(call.CPU, counts.Host, data.Host, l)
	}
}

func checkBins(call *dev.Call, name string, bins int) {
	if bins < 1 || bins > maxBins {
		call.Invalid("%s has %d bins, not 1 to %d", name, bins, maxBins)
	}
}
