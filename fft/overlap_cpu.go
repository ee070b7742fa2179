package fft

import (
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/fft"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// An overlapFilter convolves long calls, in frames that the workers share.
type overlapFilter[F Float] struct {
	isa machine.ISA
	overlapSave
	head []F // the whole filter, reversed, if it is short enough to apply directly

	lines    *evenLines[F]
	spectrum []F
}

func newOverlapFilter[F Float](cpu dev.CPU, taps, head []F) overlapFilter[F] {
	f := overlapFilter[F]{isa: cpu.ISA, overlapSave: newOverlapSave(len(taps))}
	if len(taps) <= len(head) {
		f.overlapSave, f.head = newOverlapSave(len(head)), head
		return f
	}
	f.lines = newEvenLines[F](cpu.ISA, f.length)
	f.spectrum = filterSpectrum(cpu.Workers, f.lines, taps)
	return f
}

// filterSpectrum returns the bins of the padded taps, with the scale of the inverse transform.
func filterSpectrum[F Float](workers int, lines *evenLines[F], taps []F) []F {
	spectrum, padded := scratch.Make[F](lines.n+2), scratch.Get[F](lines.n)
	defer padded.Put()
	scratch.Clear(padded.S[copy(padded.S, taps):])
	lines.forward(parallel.Workers(workers, int64(lines.n), grain), spectrum, padded.S, 1/F(lines.n))
	return spectrum
}

func (f *overlapFilter[F]) process(workers int, dst, src []F, past *history[F]) {
	j := overlapJob[F]{overlapFilter: f, dst: dst, src: src, frames: mem.CeilDiv(len(src), f.hop())}
	workers = parallel.Workers(workers, int64(j.frames)*int64(f.length), 2*grain)
	j.tasks = min(workers, j.frames)
	j.workers = workers / j.tasks

	// In place, a task would find the samples before its first frame overwritten by its neighbour.
	j.saved = 1
	if mem.SameStart(dst, src) {
		j.saved = j.tasks
	}
	before := scratch.Get[F](j.saved * f.overlap)
	defer before.Put()
	copy(before.S[:f.overlap], past.from(past.now-int64(f.overlap)))
	for task := 1; task < j.saved; task++ {
		first, _ := parallel.Split(j.frames, j.tasks, task, 1)
		copy(before.S[task*f.overlap:][:f.overlap], src[first*f.hop()-f.overlap:])
	}
	j.before = before.S
	past.add(src)
	parallel.For(j.tasks, j.tasks, j)
}

// An overlapJob gives each task a run of frames. It takes them last first, so that in place each reads its samples
// before they are overwritten.
type overlapJob[F Float] struct {
	*overlapFilter[F]
	dst, src      []F
	frames, tasks int
	workers       int // for each task
	before        []F // the overlap before each of the first tasks
	saved         int // the number of those
}

func (j overlapJob[F]) Run(_, task int) {
	temp := scratch.Get[F](2*j.length + 2*kernel.MaxLanes)
	defer temp.Put()
	line, bins := temp.S[:j.length], temp.S[j.length+kernel.MaxLanes:][:j.length+2]
	first, end := parallel.Split(j.frames, j.tasks, task, 1)
	for i := end - 1; i >= first; i-- {
		start := i * j.hop()
		n, frame := min(j.hop(), len(j.src)-start), line
		if saved := i == first && task < j.saved; saved || n < j.hop() {
			if saved {
				copy(line[:j.overlap], j.before[task*j.overlap:])
			} else {
				copy(line[:j.overlap], j.src[start-j.overlap:])
			}
			scratch.Clear(line[j.overlap+copy(line[j.overlap:], j.src[start:]):])
		} else {
			frame = j.src[start-j.overlap : start+n]
		}
		if j.head != nil {
			kernel.Correlate(j.isa, bins[:n], frame[j.overlap+1-len(j.head):], j.head)
			copy(j.dst[start:], bins[:n])
			continue
		}
		j.lines.forward(j.workers, bins, frame, 1)
		multiplyCPU(j.isa, j.workers, bins, bins, j.spectrum, scaling[F]{1, 1, 1})
		j.lines.start(j.workers, bins[:j.length], bins, 1)
		j.lines.pairs.transform(j.workers, line, bins[:j.length], scaling[F]{-1, 1, -1})
		mem.Copy(j.dst[start:start+n], line[j.overlap:][:n])
	}
}
