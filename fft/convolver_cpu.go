package fft

import (
	"slices"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/fft"
	vector "github.com/throughput/throughput/internal/kernel/vec"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// A cpuConvolver has two methods. A long call is plain overlap-save (overlap_cpu.go). A short one uses partitions of
// the filter that grow along it (Gardner, "Efficient convolution without input-output delay", 1995): the first taps
// are applied directly, and each level (partitions_cpu.go) has the taps up to the next level's block.
//
// The only state is the recent samples. The levels merely cache what they derive from those, so calls of any lengths
// may follow one another.
type cpuConvolver[F Float] struct {
	isa    machine.ISA
	head   []F // the taps that are applied directly, reversed
	levels []level[F]
	long   overlapFilter[F]

	past history[F]
	sums []F // the direct outputs
}

const (
	// directTaps is the first level's block. So many products cost about as much as a level does for one sample.
	directTaps = 64

	// levelRatio is the ratio of neighbouring levels' blocks. A level costs about as much as twelve partitions, so
	// the last may have twice as many as the others.
	levelRatio = 8

	// longShare is the least part of a frame of overlap-save that is worth filling, as a divisor. The levels take
	// some three times as long for a sample.
	longShare = 3
)

func newCPUConvolver[F Float](cpu dev.CPU, taps []F) *cpuConvolver[F] {
	direct := min(len(taps), directTaps)
	v := &cpuConvolver[F]{isa: cpu.ISA, sums: scratch.Make[F](directTaps + kernel.MaxLanes)}
	v.head = scratch.Make[F](mem.CeilDiv(direct, kernel.TapGroup) * kernel.TapGroup)
	copy(v.head, taps[:direct])
	slices.Reverse(v.head)

	keep, step := directTaps, directTaps
	for block, covered := directTaps, direct; covered < len(taps); block *= levelRatio {
		if covered = levelRatio * block; len(taps) <= 2*covered {
			covered = len(taps)
		}
		l := newLevel(cpu.ISA, taps[:covered], block)
		v.levels, keep, step = append(v.levels, l), (l.parts+1)*block, block
	}
	v.past = newHistory[F](keep, step)
	v.long = newOverlapFilter(cpu, taps, v.head)
	return v
}

func (v *cpuConvolver[F]) reset() {
	v.past.reset()
	for i := range v.levels {
		v.levels[i].reset()
	}
}

func (v *cpuConvolver[F]) process(workers int, dst, src []F) {
	if len(src) >= v.long.hop()/longShare {
		v.long.process(workers, dst, src, &v.past)
		return
	}
	for len(src) > 0 {
		n := v.step(dst, src)
		dst, src = dst[n:], src[n:]
	}
}

// step makes some of the output, and returns how much. If src starts with a whole block of a level, that level applies
// its first partition too, and stands in for all the levels below it.
func (v *cpuConvolver[F]) step(dst, src []F) int {
	now, whole := v.past.now, -1
	n := min(len(src), directTaps-int(now%directTaps))
	for i := range v.levels {
		if block := v.levels[i].block; now&int64(block-1) == 0 && len(src) >= block {
			whole, n = i, block
		}
	}
	v.past.add(src[:n])
	sums := v.sums
	if whole >= 0 {
		sums = v.levels[whole].convolve(&v.past, now, 0)
	} else {
		kernel.Correlate(v.isa, sums[:n], v.past.from(now+1-int64(len(v.head))), v.head)
	}
	if whole == len(v.levels)-1 {
		copy(dst[:n], sums)
	}
	for i := whole + 1; i < len(v.levels); i++ {
		zip(v.isa, vector.Add, dst[:n], sums, v.levels[i].tailAt(&v.past, now))
		sums = dst
	}
	return n
}

// A history holds the latest samples of a stream.
type history[F Float] struct {
	samples []F   // with room for a vector after them
	end     int   // the index after the latest
	now     int64 // its position in the stream
	keep    int   // the samples that remain before those last added
}

// newHistory returns a history of silence, to which at most step samples are added at a time.
func newHistory[F Float](keep, step int) history[F] {
	const least = 1024 // samples between two moves
	return history[F]{samples: scratch.Make[F](keep + max(keep, step, least) + kernel.MaxLanes), end: keep, keep: keep}
}

func (h *history[F]) reset() {
	scratch.Clear(h.samples[:h.keep])
	h.end, h.now = h.keep, 0
}

// add appends samples. Of more than a step, it may hold only the last keep.
func (h *history[F]) add(src []F) {
	h.now += int64(len(src))
	if len(src) > len(h.samples)-kernel.MaxLanes-h.keep {
		h.end, src = 0, src[len(src)-h.keep:]
	} else if h.end+len(src) > len(h.samples)-kernel.MaxLanes {
		h.end = copy(h.samples, h.samples[h.end-h.keep:h.end])
	}
	h.end += copy(h.samples[h.end:], src)
}

// from returns the samples from a position in the stream on, followed by arbitrary ones.
func (h *history[F]) from(position int64) []F { return h.samples[h.end-int(h.now-position):] }
