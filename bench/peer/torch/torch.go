// Package torch holds the script that runs PyTorch, on the CPU or on a GPU.
package torch

import _ "embed"

// Script is a peer for package python. Its jobs topk, encoder and log_mel take a number of threads, which is 0 for the GPU.
//
//go:embed peer.py
var Script string
