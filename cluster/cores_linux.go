package cluster

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// allowedCores describes the cores that the launcher has bound this process to.
func allowedCores() string {
	var set unix.CPUSet
	err := unix.SchedGetaffinity(0, &set)
	return fmt.Sprintf("%x %v", set, err)
}
