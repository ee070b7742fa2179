package main

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/throughput/throughput/internal/measure/report"
)

// headlineKernels are those that the README shows: the ones with the best-known rivals.
var headlineKernels = []string{"sgemm", "fft", "sort", "conv", "spmv"}

// headline returns the README's table. It is of the machine that has the most places to run.
func headline(results []result) string {
	best := where(besideBest(results), func(r result) bool { return slices.Contains(headlineKernels, r.Kernel) })
	best = slices.MaxFunc(groups(best, func(r result) string { return r.machine }), func(a, b []result) int {
		return len(places(a)) - len(places(b))
	})
	t, columns := table{{"kernel", "beside the best of"}}, places(best)
	for _, p := range columns {
		t[0] = append(t[0], strings.TrimPrefix(p.String(), p.machine+", ")+":")
	}
	t[0] = append(t[0], "worst:")
	for _, kernel := range byKernel(best) {
		contested := where(results, func(r result) bool {
			return r.Kernel == kernel[0].Kernel && r.machine == kernel[0].machine && isBesideRival(r)
		})
		line := []string{kernel[0].Kernel, list(contested, peerOf)}
		for _, p := range columns {
			mean := ""
			if g := at(kernel, p); len(g) > 0 {
				mean = figure(geometricMean(g), g...)
			}
			line = append(line, mean)
		}
		t = append(t, append(line, figure(lowest(kernel).Ratio, lowest(kernel))))
	}
	return t.String() + "\n"
}

// An experiment is what the pages show of a saved report.
type experiment struct{ thesis, table, chart string }

func loadExperiment(path string) (experiment, error) {
	file, err := os.Open(path)
	if err != nil {
		return experiment{}, err
	}
	defer file.Close()
	r, err := report.ReadJSON(file)
	if err != nil {
		return experiment{}, err
	}
	var table, chart strings.Builder
	err = errors.Join(r.WriteMarkdown(&table), r.WriteChart(&chart))
	return experiment{r.Thesis() + "\n\n", table.String(), chart.String()}, err
}
