// Package scipy holds the script that filters signals with SciPy.
package scipy

import _ "embed"

// Script is a peer for package python. Its job is oaconvolve(signal, taps, threads).
//
//go:embed peer.py
var Script string
