package montecarlo

import (
	"fmt"
	"unsafe"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/scratch"
)

const (
	// A round is about unitWork steps for each compute unit, tens of milliseconds on a desktop. It has enough groups
	// to keep the units full until near its end, and few enough that the host merges their records quickly.
	unitWork      = 16 << 20
	groupsPerUnit = 32
	itemPaths     = 256 // at most, so that a group's sums stay short enough for float32

	// Short paths take fewer groups, until an item has so many steps, since the host would take longer over their records.
	itemWork, fewestGroupsPerUnit = 64, 8

	// A control variate leaves the difference of two sums of squares, which float32 resolves to this share of them.
	// It is added to the variance, so that rounding cannot give a standard error of 0.
	unresolved = 0x1p-21

	// launchedEntries is how many options are launched before their records are fetched.
	launchedEntries = 64

	// A round's bytes for each compute unit: of Sobol's table, enough for 500 paths of a year's days; and of recorded
	// prices, which the host must hold too.
	unitTableBytes, unitRecordedBytes = 2 << 20, 512 << 10
)

// A deviceMoments is the record that a group returns.
type deviceMoments[T Float] struct {
	means, squares                    [gamma]T
	count, cross, gamma, gammaSquares T
}

func (p *pricing[T]) roundOpenCL(call *dev.Call, open []entry, lo, hi int, first, paths int64) int64 {
	l := p.newLauncher(call, open, first)
	units, group := l.units, int64(l.group)

	// Whole multiples of the items give each the same number of paths.
	items := units * groupsPerUnit * group
	affordable := units * unitWork / p.work(open)
	if affordable > items {
		affordable = min(affordable/items, itemPaths) * items
	}
	paths = min(paths, max(affordable, units*group*4), 1<<30)
	paths = min(paths, max(int64(call.CL.PerLaunch(int(paths), p.pathCost(open))), units*group))
	l.setPaths(call, int(paths))
	for items > units*fewestGroupsPerUnit*group && paths*p.work(open) < items*itemWork {
		items /= 2
	}
	groups := int(min(items, int64(l.slots)+group-1) / group)
	if p.Sobol {
		groups = mem.CeilDiv(groups, scramblings) * scramblings
	}

	batchLen := min(len(open), launchedEntries)
	records, host := dev.Temp[deviceMoments[T]](call, batchLen*groups), scratch.Get[deviceMoments[T]](batchLen*groups)
	defer host.Put()
	for start := lo; start < hi; start += batchLen {
		batch := open[start:min(start+batchLen, hi)]
		l.describe(call, batch)
		for i := range batch {
			l.launch(call, &batch[i].contract, i, opencl.Grid1(groups*l.group, l.group), records.ArgAt(i*groups))
		}
		dev.Read(call, host.S[:len(batch)*groups], records, 0)
		if call.Fail(p.ctx.Err()); !call.OK() {
			break
		}
		for i := range len(batch) * groups {
			if m := p.widen(&host.S[i]); p.Sobol {
				p.scrambled[start+i/groups].addMoments(int((first+int64(i))%scramblings), &m)
			} else {
				batch[i/groups].sums.join(&m)
			}
		}
	}
	return int64(l.paths)
}

func (p *pricing[T]) widen(r *deviceMoments[T]) moments {
	m := moments{count: int64(r.count), cross: float64(r.cross)}
	for q := range gamma {
		m.means[q], m.squares[q] = float64(r.means[q]), float64(r.squares[q])
	}
	if p.Greeks {
		m.gammaCount, m.means[gamma], m.squares[gamma] = m.count, float64(r.gamma), float64(r.gammaSquares)
	}
	if p.Control && unsafe.Sizeof(r.count) == 4 {
		m.squares[value] *= 1 + unresolved
	}
	return m
}

// pathCost returns the cost of one path of the most expensive option, since each option has a launch of its own.
func (p *pricing[T]) pathCost(open []entry) (dearest opencl.Cost) {
	const stepOps = 120
	for i := range open {
		dearest.Ops = max(dearest.Ops, stepOps*float64(p.work(open[i:i+1])))
	}
	return dearest
}

// recordedRound is a round for a payoff of the user's, which must not run while the device's call is open.
func (p *pricing[T]) recordedRound(handle *dev.Handle, open []entry, run bool, first, paths int64) (int64, error) {
	scenarios, mirrors := p.walks()
	blockLen := (open[0].pricesLen() + width) * scenarios * mirrors
	blocks := min(fitting[T](handle.Info(), unitRecordedBytes, blockLen), (paths+width-1)/width)
	if paths = min(paths, blocks*width); !run {
		return p.recordPrices(handle, open, first, paths, nil, blockLen)
	}
	host := scratch.Get[T](int(blocks) * blockLen)
	defer host.Put()
	paths, err := p.recordPrices(handle, open, first, paths, host.S, blockLen)
	if err != nil {
		return 0, err
	}
	if paths, err = p.roundOnHost(handle.Host(), open, 0, 1, first, paths, host.S); err != nil {
		return 0, fmt.Errorf("%s: %w", p.op, err)
	}
	return paths, nil
}

// recordPrices returns how many of the paths the device takes, and stores their prices unless dst is nil.
func (p *pricing[T]) recordPrices(handle *dev.Handle, open []entry, first, paths int64, dst []T, blockLen int) (_ int64, err error) {
	call := dev.Begin(handle, p.op)
	defer call.Recover(&err)
	if !call.OK() {
		return 0, call.End()
	}
	l := p.newLauncher(&call, open, first)
	l.run = 1
	if l.setPaths(&call, int(paths)); dst == nil {
		return int64(l.paths), call.End()
	}
	dst = dst[:mem.CeilDiv(l.paths, width)*blockLen]
	prices := dev.Temp[T](&call, len(dst))
	l.describe(&call, open)
	l.launch(&call, &open[0].contract, 0, opencl.Grid1(l.paths, l.group).Costing(p.pathCost(open)), prices.Arg())
	dev.Read(&call, dst, prices, 0)
	return int64(l.paths), call.End()
}

// fitting returns how many runs of n numbers fit in so many bytes for each compute unit, and at least 1.
func fitting[T Float](info *opencl.Info, unitBytes int64, n int) int64 {
	bytes := min(int64(max(info.ComputeUnits, 1))*unitBytes, info.MaxAlloc/4)
	return max(bytes/int64(unsafe.Sizeof(T(0)))/int64(n), 1)
}
