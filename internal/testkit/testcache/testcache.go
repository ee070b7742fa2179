// Package testcache is imported by tests for its effect: unless THROUGHPUT_CACHE is set, it turns the program cache off.
// Their many programs would litter the user's, and PoCL, which has a cache of its own, compiles a second time to fill
// ours.
package testcache

import (
	"os"

	"github.com/throughput/throughput/internal/opencl/diskcache"
)

func init() {
	if os.Getenv(diskcache.Variable) == "" {
		if err := os.Setenv(diskcache.Variable, "off"); err != nil {
			panic(err)
		}
	}
}
