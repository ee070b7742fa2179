//go:build opencl

package opencl_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/opencl/cl"
	"github.com/throughput/throughput/internal/opencl/diskcache"
)

func TestProgramsAreKeptOnDisk(t *testing.T) {
	const source = `__kernel void set(BUFFER(elem, y)) { y[0] = VALUE; }`
	folder := filepath.Join(t.TempDir(), "new folder")
	t.Setenv(diskcache.Variable, folder)
	h := open(t, nil)
	if opencl.CacheFolder(h.Info()) == "" {
		t.Skip("this device's programs are not kept")
	}
	// start runs a program as a new process would, and checks whether it had to compile it.
	start := func(situation string, h *dev.Handle, value int, compiles bool) {
		t.Helper()
		y := dev.Wrap([]int32{0})
		must(t, h.Device().ForgetPrograms(""))
		calls := counting(func() {
			must(t, do(h, func(c *dev.Call) {
				c.CL.Launch(opencl.Build[int32](c.CL, source, "set", opencl.Define("VALUE", value)), opencl.Grid1(1, 1), dev.Out(c, "y", y).Arg())
			}))
		})
		wantData(t, y, int32(value))
		if compiled := calls[cl.CreateProgramWithSource] > 0; compiled != compiles {
			t.Errorf("%s: compiled is %v", situation, compiled)
		}
	}
	start("an empty cache", h, 1, true)
	start("a warm cache", h, 1, false)
	start("another context", open(t, nil), 1, false)

	entries, err := filepath.Glob(filepath.Join(folder, "*"))
	if must(t, err); len(entries) != 1 {
		t.Fatalf("the cache holds %q", entries)
	}
	must(t, os.Truncate(entries[0], 100))
	start("a damaged entry", h, 1, true)
	start("a mended entry", h, 1, false)

	for _, f := range []cl.Func{cl.CreateProgramWithBinary, cl.GetProgramInfo} {
		must(t, h.Device().ForgetPrograms(""))
		restore := failing(f, cl.OutOfResources)
		must(t, do(h, func(c *dev.Call) { opencl.Build[int32](c.CL, source, "set", opencl.Define("VALUE", 1)) }))
		restore()
		must(t, os.RemoveAll(folder))
	}
	start("a cache that was deleted", h, 1, true)
	start("other options", h, 2, true)
	start("another driver", open(t, func(d *opencl.Info) { d.Driver += ".1" }), 1, true)
	start("another device", open(t, func(d *opencl.Info) { d.Name += " Ti" }), 1, true)

	t.Setenv(diskcache.Variable, "off")
	start("no cache", h, 1, true)
	t.Setenv(diskcache.Variable, filepath.Join(entries[0], "below a file"))
	start("a folder that cannot be made", h, 1, true)
}
