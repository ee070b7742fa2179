package rigid

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

const (
	numColours   = 64   // the bits of a mask; in a pile, 32 leave a third more residual than the naive loop, and 16 twice as much
	regionSize   = 2048 // the fewest constraints for each region, so that its batches fill a few vectors
	maxRegions   = 256  // enough for a GPU's compute units
	chunkLen     = 4096 // constraints in one task of the counting sort by region
	statePadding = 8    // bodyColours between those of two regions: two cache lines, against false sharing
	noColour     = -1   // the bin of a constraint whose bodies have used up every colour
)

// A colouring is a greedy graph colouring of the constraints. It puts each in a bin, within which no two share a
// moving body, so that a bin can be solved in parallel.
//
// The bodies are divided into regions by index. A region owns the constraints whose first body is in it and whose
// other body is in it, in the next region, or static. Each region has a bin for each colour, and is coloured
// independently. One extra region owns the constraints between more distant bodies. Constraints for which no colour
// is left go to overflow bins at the end.
//
// A constraint takes the first free colour after the last one that its bodies took, and the colours wrap around. The
// solver then visits a body's constraints in the user's order and converges nearly as the naive loop does, which it
// would not with the lowest free colour. Static bodies take no colours, however many constraints they have.
type colouring struct {
	pairs     []bodyPair    // the bodies of each constraint, which the caller fills in
	positions []binPosition // of each constraint
	bins      []int32       // the size of each bin, which the schedule replaces with its start

	bodies, regions int
	regionsPerBody  uint64        // regions per body, in fixed point with 32 bits of fraction
	members         []int32       // the constraints, region after region
	cursors         []int32       // for each chunk and region: how many members it has, and then where they go
	regionStarts    []int32       // where each region's members begin, and where the last end
	states          []bodyColours // of the bodies that each region's constraints can touch
	overflowed      atomic.Bool   // some constraint has no colour
}

// A bodyPair is the two bodies of a constraint. Every static body is given the index len(bodies).
type bodyPair struct{ a, b int32 }

// A binPosition is a constraint's bin, and its index within that bin.
type binPosition struct{ bin, rank int32 }

// A bodyColours records the colours of a body's constraints.
type bodyColours struct {
	taken uint64 // a bit for each colour
	next  uint32 // where its next constraint starts looking: a colour, plus numColours for each wrap-around
}

// colour assigns every constraint its binPosition. It groups the constraints by region with a parallel counting
// sort, colours the regions in parallel, and then colours the extra region and the overflow serially.
func (c *colouring) colour(call *dev.Call, workers, bodies int) bool {
	n := len(c.pairs)
	c.bodies, c.regions = bodies, min(1<<bits.Len(uint(n/(2*regionSize))), maxRegions)
	c.regionsPerBody = uint64(c.regions) << 32 / uint64(bodies+1)
	chunks, allRegions := mem.CeilDiv(n, chunkLen), c.regions+1
	resize(call, &c.positions, n)
	resize(call, &c.members, n)
	resize(call, &c.cursors, chunks*allRegions)
	if !resize(call, &c.states, c.firstState(c.regions)) {
		return false
	}
	c.bins = slices.Grow(c.bins[:0], allRegions*numColours)[:allRegions*numColours]

	parallel.For(workers, chunks, countJob{c})
	c.regionStarts = append(c.regionStarts[:0], 0)
	for region := range allRegions {
		next := last(c.regionStarts)
		for i := region; i < len(c.cursors); i += allRegions {
			c.cursors[i], next = next, next+c.cursors[i]
		}
		c.regionStarts = append(c.regionStarts, next)
	}
	parallel.For(workers, chunks, scatterJob{c})
	c.overflowed.Store(false)
	parallel.For(workers, c.regions, colourJob{c})
	parallel.Between(workers, func() {
		c.colourRegion(c.regions, 0, bodies, c.states)
		if c.overflowed.Load() {
			c.binOverflow()
		}
	})
	return true
}

// firstBody returns where a region begins.
func (c *colouring) firstBody(region int) int {
	return int(min((uint64(region)<<32+c.regionsPerBody-1)/c.regionsPerBody, uint64(c.bodies)))
}

// firstState returns where a region's part of states begins. The part covers its own bodies and the next region's.
func (c *colouring) firstState(region int) int {
	return c.firstBody(region) + c.firstBody(region+1) + region*statePadding
}

// chunk returns a range of constraints, and its cursors.
func (c *colouring) chunk(i int) (first, end int, cursors []int32) {
	allRegions := c.regions + 1
	return i * chunkLen, min((i+1)*chunkLen, len(c.pairs)), c.cursors[i*allRegions:][:allRegions]
}

// A countJob is the first pass of the counting sort. For each constraint of a chunk, it stores in positions its
// region and its index among the chunk's constraints in that region.
type countJob struct{ *colouring }

func (j countJob) Run(_, task int) {
	first, end, cursors := j.chunk(task)
	var counts [maxRegions + 1]int32
	positions, regionsPerBody, static := j.positions[first:end], j.regionsPerBody, int32(j.bodies)
	for i, e := range j.pairs[first:end] {
		region, far := uint64(min(e.a, e.b))*regionsPerBody>>32, max(e.a, e.b)
		if uint64(far)*regionsPerBody>>32 > region+1 && far != static {
			region = uint64(j.regions)
		}
		positions[i] = binPosition{int32(region), counts[region]}
		counts[region]++
	}
	copy(cursors, counts[:])
}

// A scatterJob is the second pass of the counting sort. It lists a chunk's constraints among their regions' members.
type scatterJob struct{ *colouring }

func (j scatterJob) Run(_, task int) {
	first, end, cursors := j.chunk(task)
	members := j.members
	for i, t := range j.positions[first:end] {
		members[cursors[t.bin]+t.rank] = int32(first + i)
	}
}

// A colourJob colours a region.
type colourJob struct{ *colouring }

func (j colourJob) Run(_, region int) {
	j.colourRegion(region, j.firstBody(region), j.firstBody(region+2), j.states[j.firstState(region):])
}

// colourRegion colours the members of a region, whose moving bodies are those from first to end.
func (c *colouring) colourRegion(region, first, end int, states []bodyColours) {
	var sizes [numColours]int32
	members, static := c.members[c.regionStarts[region]:c.regionStarts[region+1]], end-first
	if len(members) > 0 {
		scratch.Clear(states[:static+1])
	}
	for _, id := range members {
		e := c.pairs[id]
		a, b := &states[min(int(e.a)-first, static)], &states[min(int(e.b)-first, static)]
		free, next := ^(a.taken | b.taken), max(a.next, b.next)
		if free>>(next%numColours)&1 == 0 {
			if free == 0 {
				c.positions[id].bin = noColour
				c.overflowed.Store(true)
				continue
			}
			next += uint32(bits.TrailingZeros64(bits.RotateLeft64(free, -int(next%numColours))))
		}
		colour := next % numColours
		a.taken, a.next = a.taken|1<<colour, next+1
		b.taken, b.next = b.taken|1<<colour, next+1
		states[static] = bodyColours{}
		c.positions[id] = binPosition{int32(region*numColours) + int32(colour), sizes[colour]}
		sizes[colour]++
	}
	copy(c.bins[region*numColours:], sizes[:])
}

// binOverflow puts each constraint without a colour in the first overflow bin after all those that its bodies are
// in.
func (c *colouring) binOverflow() {
	states, first := c.states[:c.bodies+1], len(c.bins)
	scratch.Clear(states)
	for id, e := range c.pairs {
		if c.positions[id].bin != noColour {
			continue
		}
		a, b := &states[e.a], &states[e.b]
		next := max(a.next, b.next)
		a.next, b.next = next+1, next+1
		states[c.bodies].next = 0
		bin := first + int(next)
		if bin == len(c.bins) {
			c.bins = append(c.bins, 0)
		}
		c.positions[id] = binPosition{int32(bin), c.bins[bin]}
		c.bins[bin]++
	}
}
