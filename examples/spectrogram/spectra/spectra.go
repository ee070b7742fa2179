// Package spectra turns sound into the logarithm of its power, frame by frame, in bins or in mel bands. With 16,000
// samples a second, a window of 400, a hop of 160 and 80 bands, that is what speech models take.
package spectra

import (
	"errors"
	"runtime"
	"slices"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/fft"
	"github.com/throughput/throughput/vec"
)

// Floor is the least power that is reported, 100 dB below a full-scale tone.
const Floor = 1e-10

const (
	batchBins  = 1 << 15 // for each core, in the frames that go through the steps together: they stay in its L2 cache
	groupBands = 16      // that share a matrix product
)

// A Config says how sound is cut up.
type Config struct {
	Window, Hop int     // in samples
	Bands       int     // on the mel scale, or 0 for the transform's own bins
	Rate        float64 // samples in a second
}

// Rows returns the number of values in a frame.
func (c Config) Rows() int {
	if c.Bands == 0 {
		return c.Window/2 + 1
	}
	return c.Bands
}

// An Analyser holds the plan and the working memory, on one backend. It belongs to one goroutine.
type Analyser struct {
	Config
	b      *backend.Backend
	plan   *fft.RealPlan[float32, complex64]
	groups []group
	batch  int

	window, floor, power backend.Buffer[float32]
	spectra              backend.Buffer[complex64]
}

// A group is neighbouring bands. Nearly all of the filters' weights are zero, so each group has only its own bins.
type group struct {
	firstBand, firstBin int
	weights             *blas.Packed[float32]
}

// New returns an Analyser, which must be closed.
func New(b *backend.Backend, c Config) (*Analyser, error) {
	plan, err := fft.NewRealPlan32On(b, []int{c.Window}, fft.Options{})
	if err != nil {
		return nil, err
	}
	bins := plan.SpectrumLen()
	a := &Analyser{Config: c, b: b, plan: plan, batch: runtime.GOMAXPROCS(0) * max(batchBins/bins, 1)}
	var errs [4]error
	a.window, errs[0] = backend.Upload(b, c.Hann())
	a.floor, errs[1] = backend.Upload(b, []float32{Floor})
	a.power, errs[2] = backend.Alloc[float32](b, a.batch*bins)
	a.spectra, errs[3] = backend.Alloc[complex64](b, a.batch*bins)
	err = errors.Join(errs[:]...)

	filters := c.Filters()
	for first := 0; first < c.Bands && err == nil; first += groupBands {
		bands := min(groupBands, c.Bands-first)
		rows := filters[first*bins:][:bands*bins]
		lo, hi := slices.IndexFunc(rows, func(w float32) bool { return w > 0 }), bins
		for rows[(bands-1)*bins+hi-1] == 0 {
			hi--
		}
		g := group{firstBand: first, firstBin: lo}
		g.weights, err = blas.PackOn(b, blas.Trans, hi-lo, bands, backend.Wrap(rows[lo:]), bins, blas.PackOptions{})
		a.groups = append(a.groups, g)
	}
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

// LogPower fills dst with [Config.Rows] natural logarithms for each whole frame of the samples.
func (a *Analyser) LogPower(dst, samples backend.Buffer[float32]) error {
	frames, rows := fft.FrameCount(samples.Len(), a.Window, a.Hop), a.Rows()
	for first := 0; first < frames; first += a.batch {
		end := min(first+a.batch, frames)
		if err := a.analyse(dst.Slice(first*rows, end*rows), samples.Slice(first*a.Hop, (end-1)*a.Hop+a.Window), end-first); err != nil {
			return err
		}
	}
	return nil
}

func (a *Analyser) analyse(dst, samples backend.Buffer[float32], frames int) error {
	bins := a.plan.SpectrumLen()
	spectra, power := a.spectra.Slice(0, frames*bins), a.power.Slice(0, frames*bins)
	if a.Bands == 0 {
		power = dst
	}
	err := errors.Join(a.plan.ForwardFramesBuffer(spectra, samples, a.window, a.Hop), fft.PowerOn(a.b, power, spectra))
	for _, g := range a.groups {
		err = errors.Join(err, g.weights.MulBuffer(frames, 1, power.Slice(g.firstBin, power.Len()), bins, 0, dst.Slice(g.firstBand, dst.Len()), a.Bands))
	}
	return errors.Join(err, vec.ZipOn(a.b, dst, dst, a.floor, vec.Max), vec.MapOn(a.b, dst, dst, vec.Log))
}

// Close frees the memory.
func (a *Analyser) Close() error {
	err := errors.Join(a.plan.Close(), a.window.Close(), a.floor.Close(), a.power.Close(), a.spectra.Close())
	for _, g := range a.groups {
		err = errors.Join(err, g.weights.Close())
	}
	return err
}
