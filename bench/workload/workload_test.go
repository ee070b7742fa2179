package workload

import (
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/testkit"
)

func TestEverySeriesAgreesWithItsBaseline(t *testing.T) {
	names := map[string]bool{}
	for _, s := range All() {
		if names[s.Name] || !slices.IsSorted(s.Sizes) {
			t.Errorf("%s: the name is taken, or the sizes do not rise", s.Name)
		}
		names[s.Name] = true
		result := func(on *backend.Backend, plain bool) []float64 {
			job, err := s.New(Stage{Backend: on}, s.Sizes[2])
			testkit.Check(t, err)
			defer job.Close()
			if plain {
				job = job.Plain()
			}
			values, err := job.Result()
			testkit.Check(t, err)
			return values
		}
		ours := result(backend.Default(), false)
		if err := s.Agree(ours, result(backend.Naive(), s.Plain != "")); err != nil {
			t.Errorf("%s: %v", s.Name, err)
		}
		if s.Agree(ours, make([]float64, len(ours))) == nil {
			t.Errorf("%s: a result of zeros would pass", s.Name)
		}
	}
}
