package main

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/throughput/throughput/bench/record"
	"github.com/throughput/throughput/internal/measure/suite"
)

// rivals is the peers that a user might really pick. Rows beside anything else, such as the naive backend, the memory's
// bandwidth or a slow library, stay out of the summaries.
var rivals = []string{
	"MKL", "OpenBLAS", "libxsmm", "tphakala/simd", "FFTW", "OpenCV", "Pillow", "vqsort", "NumPy", "SciPy", "slices.BinarySearch", "Eigen",
	"Jolt", "Bullet", "OSPRay", "QuantLib", "cuBLAS", "CLBlast", "cuFFT", "cuSPARSE", "CuPy", "PyTorch",
}

// A result is a row, with what its file says of it.
type result struct {
	record.Row
	record.Hardware
	machine, program string
}

// A place is where rows run.
type place struct {
	machine string
	threads int // 0 on its device
}

func (r result) place() place { return place{r.machine, r.Threads} }

func (p place) String() string {
	switch p.threads {
	case 0:
		return p.machine + ", GPU"
	case 1:
		return p.machine + ", 1 thread"
	}
	return fmt.Sprintf("%s, %d threads", p.machine, p.threads)
}

// load reads every machine's files.
func load(folder string) ([]result, error) {
	paths, err := filepath.Glob(filepath.Join(folder, "*", "*.json"))
	if err != nil {
		return nil, err
	}
	var results []result
	for _, path := range paths {
		f, err := record.Read(path)
		if err != nil {
			return nil, err
		}
		name := filepath.Base(path)
		for _, r := range f.Rows {
			results = append(results, result{r, f.Hardware, filepath.Base(filepath.Dir(path)), name[:len(name)-len(".json")]})
		}
	}
	if len(results) == 0 {
		return nil, fmt.Errorf("%s has no results: take-results.sh takes them", folder)
	}
	return results, nil
}

func where(results []result, keep func(result) bool) []result {
	return slices.DeleteFunc(slices.Clone(results), func(r result) bool { return !keep(r) })
}

// groups splits results by a key, in the order in which the keys first appear.
func groups[K comparable](results []result, key func(result) K) [][]result {
	var all [][]result
	index := map[K]int{}
	for _, r := range results {
		i, seen := index[key(r)]
		if !seen {
			i, index[key(r)], all = len(all), len(all), append(all, nil)
		}
		all[i] = append(all[i], r)
	}
	return all
}

// distinct returns the values of a key, in the order in which they first appear.
func distinct[K comparable](results []result, key func(result) K) []K {
	var keys []K
	for _, g := range groups(results, key) {
		keys = append(keys, key(g[0]))
	}
	return keys
}

// byKernel has the fourteen in the command's order, and then the other topics.
func byKernel(results []result) [][]result {
	rank := func(g []result) uint {
		return uint(slices.IndexFunc(suite.Kernels, func(k suite.Kernel) bool { return k.Name == g[0].Kernel }))
	}
	all := groups(results, func(r result) string { return r.Kernel })
	slices.SortStableFunc(all, func(a, b []result) int { return cmp.Compare(rank(a), rank(b)) })
	return all
}

// places puts each machine's device after its processor.
func places(results []result) []place {
	return slices.SortedFunc(slices.Values(distinct(results, result.place)), func(a, b place) int {
		return cmp.Or(cmp.Compare(a.machine, b.machine), cmp.Compare(uint(a.threads-1), uint(b.threads-1)))
	})
}

func at(results []result, p place) []result {
	return where(results, func(r result) bool { return r.place() == p })
}

func lowest(results []result) result {
	return slices.MinFunc(results, func(a, b result) int { return cmp.Compare(a.Ratio, b.Ratio) })
}

func isBesideRival(r result) bool { return r.program != "ranges" && slices.Contains(rivals, r.Peer) }

// besideBest keeps, for each work in each place, the row of the rival that was fastest there.
func besideBest(results []result) []result {
	type problem struct {
		work string
		place
	}
	var best []result
	for _, g := range groups(where(results, isBesideRival), func(r result) problem { return problem{r.Work, r.place()} }) {
		best = append(best, lowest(g))
	}
	return best
}

func geometricMean(results []result) float64 {
	var sum float64
	for _, r := range results {
		sum += math.Log(r.Ratio)
	}
	return math.Exp(sum / float64(len(results)))
}
