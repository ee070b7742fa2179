package opencl_test

import (
	"testing"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/testkit"
)

// Each work-item counts its visit, and notes its group and the size of its launch.
const visitSource = `
__kernel void visit(const int nx, const int ny, BUFFER(int4, cells)) {
	const int x = get_global_id(0), y = get_global_id(1);
	if (x < nx && y < ny) {
		cells[y * nx + x] += (int4)(1, (int)GROUP_ID(0), (int)GROUP_ID(1), (int)(get_global_size(0) * get_global_size(1)));
	}
}`

// pretend opens the test's device as a GPU of two compute units, which shares the host's memory if it is a phone's.
func pretend(t *testing.T, phone bool) *dev.Handle {
	return (*dev.Handle)(testkit.OpenAs(t, func(info *opencl.Info) {
		info.GPU, info.UnifiedMemory, info.Vendor, info.ComputeUnits = true, phone, opencl.OtherVendor, 2
	}))
}

func TestLongLaunchesAreCutOnlyOnAPhone(t *testing.T) {
	const nx, ny, groupX, groupY = 37, 9, 4, 2 // 10×5 groups of 8
	const launchOps = 1 << 28
	phone, desktop := pretend(t, true), pretend(t, false)
	for _, test := range []struct {
		name   string
		h      *dev.Handle
		each   opencl.Cost
		groups int32 // in the largest launch
	}{
		{"desktop", desktop, opencl.Cost{Ops: 1e15}, 50},
		{"no cost", phone, opencl.Cost{}, 50},
		{"short", phone, opencl.Cost{Ops: 100, Bytes: 100}, 50},
		{"whole rows", phone, opencl.Cost{Ops: launchOps / 8 / 25.0}, 20},
		{"parts of rows", phone, opencl.Cost{Bytes: launchOps / 4 / 8 / 3.5}, 3},
		{"a group for each unit", phone, opencl.Cost{Ops: 1e15}, 2},
	} {
		cells := make([][4]int32, nx*ny)
		c := dev.Begin(test.h, test.name)
		c.CL.Launch(opencl.Build[int32](c.CL, visitSource, "visit"), opencl.Grid2(nx, ny, groupX, groupY).Costing(test.each),
			opencl.Int(nx), opencl.Int(ny), dev.InOut(&c, "cells", dev.Wrap(cells)).Arg())
		testkit.Check(t, c.End())
		var largest int32
		for i, cell := range cells {
			if want := [3]int32{1, int32(i % nx / groupX), int32(i / nx / groupY)}; [3]int32(cell[:3]) != want {
				t.Fatalf("%s: item %d has visits and group %v, want %v", test.name, i, cell[:3], want)
			}
			largest = max(largest, cell[3]/(groupX*groupY))
		}
		if largest != test.groups {
			t.Errorf("%s: the largest launch has %d groups, want %d", test.name, largest, test.groups)
		}
	}
}

func TestPerLaunch(t *testing.T) {
	for phone, want := range map[bool][3]int{false: {1000, 1000, 1000}, true: {1000, 256, 1}} {
		c := dev.Begin(pretend(t, phone), "test")
		got := [3]int{c.CL.PerLaunch(1000, opencl.Cost{Ops: 1}), c.CL.PerLaunch(1000, opencl.Cost{Ops: 1 << 20}), c.CL.PerLaunch(1000, opencl.Cost{Bytes: 1e15})}
		testkit.Check(t, c.End())
		if got != want {
			t.Errorf("phone %v: got %v, want %v", phone, got, want)
		}
	}
}
