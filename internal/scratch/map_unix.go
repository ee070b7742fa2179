//go:build unix

package scratch

import "golang.org/x/sys/unix"

// canMap reports whether the system grants so many bytes, under the process's limits and its own rules for overcommitting.
func canMap(size int) bool {
	p, err := unix.MmapPtr(-1, 0, nil, uintptr(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	return err == nil && unix.MunmapPtr(p, uintptr(size)) == nil
}
