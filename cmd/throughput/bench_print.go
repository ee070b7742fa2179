package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/measure/suite"
)

func jsonPrinter(w io.Writer) func(result) error {
	encoder := json.NewEncoder(w)
	return func(r result) error { return encoder.Encode(r) }
}

// tablePrinter prints each row as it comes, so the columns have fixed widths.
func tablePrinter(w io.Writer, targets []target) func(result) error {
	const columns = "%-7s %9s  %-7s %9s %8s %-10s %9s  %s"
	header := "processor: " + machine.Name() + "\n"
	for _, t := range targets {
		if t.name != "naive" {
			header += "backend:   " + t.backend.String() + "\n"
		}
	}
	header += fmt.Sprintf("\n"+columns+"\n", "kernel", "size", "backend", "time", "rate", "", "speed-up", "share of the limit")

	return func(r result) error {
		time, rate, unit, speedup, share := "FAILED", "", "", "", ""
		if r.Verified {
			time, rate, unit = suite.FormatSeconds(r.Seconds), suite.FormatNumber(r.Rate), r.Unit
		}
		if r.Speedup > 0 {
			speedup = suite.FormatNumber(r.Speedup) + "×"
		}
		if r.Busy {
			share = "not known: the machine is busy"
		} else if r.Bound != "" {
			limitUnit := map[string]string{"fma": "GFLOP/s", "bandwidth": "GB/s"}[r.Bound]
			share = fmt.Sprintf("%5.1f%% of %s %s", 100*r.Share, suite.FormatNumber(r.Limit/1e9), limitUnit)
		}
		row := fmt.Sprintf(columns, r.Kernel, suite.FormatSize(r.Size), r.Backend, time, rate, unit, speedup, share)
		_, err := fmt.Fprintln(w, header+strings.TrimRight(row, " "))
		header = ""
		return err
	}
}
