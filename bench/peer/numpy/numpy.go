// Package numpy holds the scripts that call NumPy on the CPU. They are peers for package python.
package numpy

import _ "embed"

// Sort has the job sort(keys, n), which sorts each run of n keys in place, on one thread.
//
//go:embed sort.py
var Sort string

// Asian has the job asian(spot, strike, rate, dividend, volatility, steps, paths), which returns the price of a
// one-year call and its standard error.
//
//go:embed asian.py
var Asian string

// Select has the jobs topk(keys, rows, k), which gives the k greatest keys of each row by argpartition, and
// kth(keys, k), by partition.
//
//go:embed select.py
var Select string
