//go:build !linux

package parallel

func yieldThread() {}
