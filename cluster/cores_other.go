//go:build !linux

package cluster

// allowedCores is the same for all ranks, as launchers bind them only on Linux.
func allowedCores() string { return "" }
