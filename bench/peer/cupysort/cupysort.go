// Package cupysort holds the script that calls CuPy's sort.
package cupysort

import _ "embed"

// Script is a peer for package python. Its job sort(keys) returns a sorted copy of the keys, and argsort(keys) their order.
//
//go:embed cupysort.py
var Script string
