package blas

import (
	"testing"

	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

var (
	leastDevice = opencl.Info{GPU: true, UnifiedMemory: true, ComputeUnits: 4, MaxGroup: 64, MaxGroupDims: [3]int{64, 64, 64}, LocalMemory: 8 << 10}
	largeDevice = opencl.Info{GPU: true, ComputeUnits: 132, MaxGroup: 1024, MaxGroupDims: [3]int{1024, 1024, 64}, LocalMemory: 48 << 10}
)

func TestTheSmallestDeviceHasATile(t *testing.T) {
	for _, size := range []int{4, 8} {
		if len(usableTiles(nil, &leastDevice, size)) == 0 {
			t.Errorf("no tile for elements of %d bytes", size)
		}
	}
}

func TestPlansKeepALargeDeviceBusy(t *testing.T) {
	tiles, units := usableTiles(nil, &largeDevice, 4), largeDevice.ComputeUnits
	for _, s := range []gemmShape{{m: 4096, n: 4096, k: 4096}, {m: 1000, n: 1000, k: 1000}, {m: 8, n: 4096, k: 4096}, {m: 20, n: 20, k: 1 << 20}} {
		plan := planGemm(tiles, s, 1, units)
		if groups := plan.tile.count(s.m, s.n) * mem.CeilDiv(s.k, plan.depth); groups < units*3/4 {
			t.Errorf("%d×%d×%d: %+v has %d groups for %d compute units", s.m, s.n, s.k, plan, groups, units)
		}
	}
	if plan := planGemm(tiles, gemmShape{m: 20, n: 20, k: 1 << 20}, 2, units); plan.depth != 1<<20 {
		t.Errorf("a batch is cut into parts: %+v", plan)
	}
}
