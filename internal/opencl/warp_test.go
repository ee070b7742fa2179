//go:build opencl

package opencl_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/opencl/cl"
	"github.com/throughput/throughput/internal/testkit"
)

const primitivesSource = `
#define ADD(a, b) ((a) + (b))
DEFINE_REDUCE(sum, float, ADD)
DEFINE_REDUCE(extremes, uint2, max)

GROUP_KERNEL void primitives(BUFFER(const uint, in), BUFFER(uint, out)) {
	DECLARE_SCRATCH(s);
	const uint i = GROUP_ID(0) * GROUP + item_id(), x = in[i];
	out += 13 * i;
	uint total;
	out[0] = warp_shuffle(s, x, x % WARP);
	out[1] = warp_ballot(s, x > 9);
	out[2] = warp_match(s, x, 5);
	out[3] = count_lanes(x * 0x9e3779b9u);
	out[4] = warp_sum(s, x);
	out[5] = group_sum(s, x);
	const uint2 extremes = group_extremes(s, (uint2)(x * i, ~(x + i)));
	out[6] = extremes.x;
	out[7] = ~extremes.y;
	out[8] = warp_scan(s, x, &total);
	out[9] = total;
	out[10] = group_scan(s, x, &total);
	out[11] = total;
	out[12] = WARP_FORM;
}`

// primitivesOf returns what the kernel writes for item i of x, in groups of the given size.
func primitivesOf(x []uint32, i, group int, form cl.WarpForm) []uint32 {
	sum := func(s []uint32) (total uint32) {
		for _, v := range s {
			total += v
		}
		return total
	}
	width := min(group, opencl.Warp)
	first, warp := i-i%group, x[i-i%width:][:width]
	var ballot, match, bits, most uint32
	for lane, v := range warp {
		if v > 9 {
			ballot |= 1 << lane
		}
		if v == x[i] {
			match |= 1 << lane
		}
	}
	for v := x[i] * 0x9e3779b9; v != 0; v /= 2 {
		bits += v % 2
	}
	least := ^uint32(0)
	for j := first; j < first+group; j++ {
		most, least = max(most, x[j]*uint32(j)), min(least, x[j]+uint32(j))
	}
	all := sum(x[first:][:group])
	return []uint32{warp[int(x[i])%width], ballot, match, bits, sum(warp), all, most, least,
		sum(warp[:i%width]), sum(warp), sum(x[first:i]), all, uint32(form)}
}

func checkPrimitives(t *testing.T, h *dev.Handle, source string, want int, form cl.WarpForm) {
	t.Helper()
	random := rand.New(rand.NewPCG(uint64(want), 0))
	x, out := make([]uint32, 2*want), make([]uint32, 13*2*want)
	for i := range x {
		x[i] = random.Uint32N(20)
	}
	var group int
	must(t, do(h, func(c *dev.Call) {
		var k *opencl.Kernel
		k, group = opencl.BuildGroup[uint32](c.CL, source, "primitives", want)
		c.CL.Launch(k, opencl.Grid1(len(x), group), dev.In(c, "x", dev.Wrap(x)).Arg(), dev.Out(c, "out", dev.Wrap(out)).Arg())
	}))
	for i := range x {
		if got, want := out[13*i:][:13], primitivesOf(x, i, group, form); !slices.Equal(got, want) {
			t.Fatalf("item %d in groups of %d: got %v, want %v", i, group, got, want)
		}
	}
}

func TestPrimitivesInEachForm(t *testing.T) {
	own := (*dev.Handle)(testkit.OpenCL(t))
	portable := (*dev.Handle)(testkit.OpenAs(t, func(info *opencl.Info) { *info = opencl.AsPortable(*info) }))
	t.Log("the device's own form is", own.Info().Warps)
	checkPrimitives(t, own, primitivesSource, 4, opencl.LocalWarps)
	checkPrimitives(t, portable, primitivesSource, 128, opencl.LocalWarps)
	switch form := own.Info().Warps; form {
	case opencl.SubGroupWarps:
		checkPrimitives(t, own, primitivesSource, 128, form)
	case opencl.PTXWarps:
		checkPrimitives(t, own, primitivesSource, 1024, form)
	}
	if refused := own.Device().Refused(); refused != nil {
		t.Error(refused)
	}
}

func TestARefusedFormFallsBackOnce(t *testing.T) {
	const source = "#if WARP_FORM != LOCAL_WARPS\n#error refused\n#endif\n" + primitivesSource
	h := (*dev.Handle)(testkit.OpenAs(t, func(info *opencl.Info) { info.Warps = opencl.PTXWarps }))
	checkPrimitives(t, h, source, 128, opencl.LocalWarps)
	defer cl.Intercept(func(f cl.Func) cl.Status {
		if f == cl.BuildProgram {
			t.Error("a program was built again")
		}
		return cl.Success
	})()
	checkPrimitives(t, h, source, 128, opencl.LocalWarps)
	if refused := h.Device().Refused(); len(refused) != 1 || !strings.HasPrefix(fmt.Sprint(refused[0]), "primitives: ") {
		t.Errorf("got %v, want the one refusal", refused)
	}
}
