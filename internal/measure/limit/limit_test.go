package limit

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/scratch"
	"github.com/throughput/throughput/internal/testkit"
)

func TestProbesRun(t *testing.T) {
	check := func(t *testing.T, b *backend.Backend) {
		if testkit.Simulated(b) {
			t.Skip("a simulator has no limit to measure")
		}
		for _, open := range []func() (*Probe, error){
			func() (*Probe, error) { return FMA[float32](b) },
			func() (*Probe, error) { return Bandwidth(b, Read|Copy|Update, 100_001) },
		} {
			p, err := open()
			testkit.Check(t, err)
			if !(p.Rate > 0 && p.Amount > 0) || math.IsInf(p.Rate, 0) {
				t.Errorf("the rate is %v and the amount %v", p.Rate, p.Amount)
			}
			testkit.Check(t, p.Run(2))
			testkit.Check(t, p.Close())
		}
	}
	t.Run("cpu", func(t *testing.T) {
		b, err := backend.CPU(backend.Options{Workers: 3})
		testkit.Check(t, err)
		check(t, b)
	})
	t.Run("opencl", func(t *testing.T) { check(t, testkit.OpenCL(t)) })
}

// The bytes that a probe claims must really move.
func TestCopiesCoverTheirPart(t *testing.T) {
	const part = 2*callElements + 3*lineElements
	for _, m := range []move{copyCached, copyStreaming} {
		job := memoryJob{isa: machine.Best(), move: m, part: part, repeats: 1,
			data: scratch.Make[float32](2 * part), sinks: make([]float32, lineElements)}
		for i := range job.data {
			job.data[i] = float32(i)
		}
		want := slices.Clone(job.data)
		copy(want[part+part/2:], want[part:][:part/2])
		job.Run(0, 1)
		if i := testkit.FirstDifference(job.data, want); i >= 0 {
			t.Errorf("move %d: element %d is %v, want %v", m, i, job.data[i], want[i])
		}
	}
}

func TestTheFastestChosenWayCounts(t *testing.T) {
	nap := func(int) error {
		time.Sleep(sampleTime)
		return nil
	}
	var p Probe
	testkit.Check(t, p.tryEach(Read|Copy, []candidate{{Read, 1, nap}, {Copy, 1e6, nap}, {Copy, 2, nap}, {Update, 1e12, nap}}))
	if p.Amount != 1e6 {
		t.Errorf("the probe moves %v bytes, want 1e6", p.Amount)
	}
}
