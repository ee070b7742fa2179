package fft

import (
	"github.com/throughput/throughput/internal/dev"
	vector "github.com/throughput/throughput/internal/kernel/vec"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// groupBytes is the size of the frames that are windowed and then transformed together, within the L1 cache.
const groupBytes = 8 << 10

func (p *cpuRealPlan[T]) forwardFrames(cpu dev.CPU, spectra, signal, window []T, f framing, scale T) {
	j := framesJob[T]{isa: cpu.ISA, plan: p, spectra: spectra, signal: signal, window: window, framing: f, scale: scale}
	j.group = int(max(groupBytes/bytesOf[T](f.length), 1))
	workers, tasks := parallel.Workers(cpu.Workers, int64(len(spectra)), grain), mem.CeilDiv(f.count, j.group)
	j.workers = max(workers/tasks, 1)
	parallel.For(workers, tasks, j)
}

type framesJob[T Float] struct {
	isa                     machine.ISA
	plan                    *cpuRealPlan[T]
	spectra, signal, window []T
	framing
	scale   T
	group   int // the frames in a task
	workers int // for each task
}

func (j framesJob[T]) Run(_, task int) {
	first := task * j.group
	count, n := min(j.group, j.count-first), len(j.window)
	frames := scratch.Get[T](count * j.length)
	defer frames.Put()
	for i := range count {
		frame := frames.S[i*j.length:][:j.length]
		zip(j.isa, vector.Mul, frame[:n], j.signal[(first+i)*j.hop:], j.window)
		scratch.Clear(frame[n:])
	}
	j.plan.halved.forward(j.workers, j.spectra[first*j.plan.spectrum:][:count*j.plan.spectrum], frames.S, j.scale)
}

// zip sets dst to the function f of the starts of x and y, in assembly calls that are short enough to preempt between.
func zip[T Float](isa machine.ISA, f int, dst, x, y []T) {
	for lo := 0; lo < len(dst); lo += pointwiseTask {
		hi := min(lo+pointwiseTask, len(dst))
		vector.Zip(isa, f, dst[lo:hi], x[lo:hi], y[lo:hi], 0)
	}
}
