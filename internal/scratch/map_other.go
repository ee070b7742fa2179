//go:build !unix && !windows

package scratch

func canMap(int) bool { return true }
