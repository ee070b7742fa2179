// Package vqsort calls the vectorised quicksort of Google's Highway library.
package vqsort

import (
	"errors"
	"fmt"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/peer/native"
)

// Load returns a function that sorts each run of n keys in ascending order, on one thread, and Highway's version with
// the instruction set that it uses. If isa is AVX2, that is no wider.
func Load[K uint32 | float32 | uint64 | float64](isa backend.ISA) (sort func(keys []K, n int), version string, err error) {
	so, err := native.Open("libpeer_vqsort.so")
	if err != nil {
		return nil, "", err
	}
	var (
		sortRuns func(keys []K, total, n int)
		limit    func()
		describe func() string
	)
	err = errors.Join(native.Bind(so, &sortRuns, fmt.Sprintf("vqsort_%T", K(0))),
		native.Bind(so, &limit, "vqsort_limit_to_avx2"), native.Bind(so, &describe, "vqsort_version"))
	if err != nil {
		return nil, "", err
	}
	if isa == backend.AVX2 {
		limit()
	}
	return func(keys []K, n int) { sortRuns(keys, len(keys), n) }, describe(), nil
}
