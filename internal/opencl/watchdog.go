package opencl

// A phone's driver resets the GPU after a long kernel, and the screen freezes during one. So each kernel states the
// cost of its work, and on such a device it is split into launches of tens of milliseconds. A desktop's watchdog has
// a longer timeout, so its launches are split far less often.

const (
	// unitOps is the work of one compute unit in a launch: 30 ms on an Adreno 330, whose four units sustain
	// something under 20 G multiply-adds a second.
	unitOps = 1 << 27

	// desktopUnitOps is the same for a discrete card: 15 ms in float32, and under half a second on a unit that does only two
	// multiply-adds of float64 a cycle.
	desktopUnitOps = 1 << 30

	// byteOps is the number of operations that take as long as moving one byte.
	byteOps = 4
)

// A Cost is rough work on a device. Within a factor of two is near enough.
type Cost struct {
	Ops   float64 // multiply-adds, and other simple instructions
	Bytes float64 // to and from global memory
}

func (c Cost) total() float64 { return c.Ops + byteOps*c.Bytes }

// launchOps returns the most work in a launch, or 0 on a device that has no limit.
func launchOps(info *Info) float64 {
	switch {
	case info.LaunchOps > 0:
		return float64(info.LaunchOps)
	case Mobile(info):
		return unitOps * float64(max(info.ComputeUnits, 1))
	case info.Watchdog:
		return desktopUnitOps * float64(max(info.ComputeUnits, 1))
	}
	return 0
}

// Mobile reports whether the device is a small GPU, which is one that shares the host's memory.
func Mobile(info *Info) bool {
	return info.LaunchOps > 0 || info.GPU && (info.UnifiedMemory || info.Vendor == Qualcomm || info.Vendor == ARM)
}

// CutsLaunches reports whether launches on the device are kept short.
func CutsLaunches(info *Info) bool { return launchOps(info) > 0 }

// Costing returns the grid with the cost of one work-item, which lets [Call.Launch] cut it into several launches on a
// device with a watchdog. They differ in their global offset. So the kernel must find its place by get_global_id or the
// prelude's GROUP_ID, and never by get_group_id, get_num_groups or get_global_size.
func (g Grid) Costing(each Cost) Grid {
	g.itemOps = each.total()
	return g
}

// PerLaunch returns how many of n things one launch should take, at the given cost each: all of them, except on a
// device with a watchdog. It is for kernels whose work-items stride through the data, which [Grid.Costing] cannot serve.
func (c *Call) PerLaunch(n int, each Cost) int {
	if limit := launchOps(c.Info()); limit > 0 && float64(n)*each.total() > limit {
		return max(int(limit/each.total()), 1)
	}
	return n
}

// enqueue queues a grid of the given global size, in as many parts as the device needs.
func (c *Call) enqueue(k *Kernel, g Grid, global [3]int) {
	queue, info := c.device.queue, c.Info()
	if !CutsLaunches(info) {
		c.check(queue.Launch(k.kernel, g.dims, global, g.group))
		return
	}
	part := g.part(global, launchOps(info), info.ComputeUnits)
	for z := 0; z < global[2]; z += min(part[2], global[2]-z) {
		for y := 0; y < global[1]; y += min(part[1], global[1]-y) {
			for x := 0; x < global[0] && c.OK(); x += min(part[0], global[0]-x) {
				size := [3]int{min(part[0], global[0]-x), min(part[1], global[1]-y), min(part[2], global[2]-z)}
				if c.check(queue.LaunchAt(k.kernel, g.dims, [3]int{x, y, z}, size, g.group)) {
					c.check(queue.Flush()) // or the driver may submit all the parts as one job
				}
			}
		}
	}
}

// part returns the global size of a launch that stays within limit, but has a group for each compute unit.
func (g Grid) part(global [3]int, limit float64, units int) [3]int {
	if g.itemOps == 0 {
		return global
	}
	groups := max(limit/(g.itemOps*float64(g.group[0]*g.group[1]*g.group[2])), float64(units))
	for i, group := range g.group {
		taken := int(max(min(groups, float64(global[i]/group)), 1))
		global[i], groups = taken*group, groups/float64(global[i]/group)
	}
	return global
}

// AsPhone returns info with the limits of the smallest device that the library supports, an Adreno 330.
func AsPhone(info Info) Info {
	info.LocalMemory, info.MaxGroup = min(info.LocalMemory, 8<<10), min(info.MaxGroup, 64)
	for i, most := range info.MaxGroupDims {
		info.MaxGroupDims[i] = min(most, info.MaxGroup)
	}
	info.ComputeUnits = min(info.ComputeUnits, 4)
	info.Float64, info.Int64, info.FastFMA, info.Images, info.CanFill = false, false, false, false, false
	info.LaunchOps = unitOps * int64(info.ComputeUnits)
	return AsPortable(info)
}
