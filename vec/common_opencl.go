package vec

import (
	_ "embed"
	"math/bits"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
)

//go:embed common.cl
var commonSource string

const (
	wantGroup = 256 // work-items in a group, where the device allows it
	loadBytes = 16  // the widest load that GPUs issue at once
)

// A deviceKernel is a kernel that follows common.cl, with what it is built for.
type deviceKernel struct {
	*opencl.Kernel
	group, held, width int
	heldBytes          float64
}

// build returns a kernel whose work-items hold so many loads of loadBytes. They make such wide loads only if each of
// the counts, which are offsets and lengths, allows it.
func build[T Float](call *dev.Call, text, name string, group, loads int, counts ...int) deviceKernel {
	lanes := loadBytes / mem.SizeOf[T]()
	k := deviceKernel{held: loads * lanes, width: lanes, heldBytes: float64(loads * loadBytes)}
	for _, n := range counts {
		if n%lanes != 0 {
			k.width = 1
		}
	}
	// Without -w, PoCL tells the user's terminal about each loop that it declines to unroll.
	k.Kernel, k.group = opencl.BuildGroup[T](call.CL, text, name, group,
		opencl.Define("HELD", k.held), opencl.Define("WIDTH", k.width), opencl.Flag("-w"))
	return k
}

// teamFor returns the smallest team that holds n elements, or else the whole group.
func (k deviceKernel) teamFor(n int) int {
	return 1 << bits.Len(uint(min(mem.CeilDiv(n, k.held), k.group)-1))
}

// grid returns that for so many teams, whose work-items each move what they hold so many times.
func (k deviceKernel) grid(teams, team, moves int) opencl.Grid {
	const opsPerElement = 20 // about an exponential
	return opencl.Grid1(teams*team, k.group).Costing(opencl.Cost{Ops: float64(opsPerElement * k.held), Bytes: float64(moves) * k.heldBytes})
}

// groups returns the number of groups that hold n elements.
func (k deviceKernel) groups(n int) int { return mem.CeilDiv(n, k.group*k.held) }
