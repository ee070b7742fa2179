package main

import (
	"cmp"
	"slices"

	"github.com/throughput/throughput/bench/record"
	"github.com/throughput/throughput/internal/measure/suite"
)

// breakEven returns the table of docs/backends.md, from the rows of cmd/breakeven.
func breakEven(results []result) string {
	t := table{{"kernel", "work", "on", "resident, from n:", "with copies, from n:"}}
	for _, kernel := range byKernel(results) {
		k, _ := suite.Find(kernel[0].Kernel) // another topic has no description
		for _, p := range places(kernel) {
			t = append(t, []string{kernel[0].Kernel, k.About, p.machine, paysFrom(at(kernel, p), record.Resident), paysFrom(at(kernel, p), record.Copied)})
		}
	}
	return t.String() + "\n"
}

// paysFrom returns the size from which the device wins every row of a sweep.
func paysFrom(results []result, sweep string) string {
	rows := where(results, func(r result) bool { return r.Sweep == sweep })
	slices.SortFunc(rows, func(a, b result) int { return cmp.Compare(b.Size, a.Size) })
	switch lost := slices.IndexFunc(rows, func(r result) bool { return r.Ratio < 1 }); {
	case len(rows) == 0:
		return ""
	case lost == 0:
		return "not by " + suite.FormatSize(rows[0].Size)
	case lost < 0:
		return suite.FormatSize(rows[len(rows)-1].Size) + " or less"
	default:
		return suite.FormatSize(rows[lost-1].Size)
	}
}
