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
	colours    = 64   // the bits of a mask; 32 leave a pile a third more residual than the plain loop, and 16 twice
	regionSize = 2048 // the fewest constraints for each region, so that its batches fill a few vectors
	maxRegions = 256  // enough for a GPU's cores
	chunkLen   = 4096 // constraints in a task that sorts them by region
	paletteGap = 8    // palettes between those of two regions: a pair of cache lines
	noColour   = -1   // the bin of a constraint whose bodies have used up every colour
)

// A colouring puts each constraint in a bin, within which no two share a body that can move.
//
// The bodies are cut into regions by index, and a region owns the constraints that reach no further than the next one.
// Each region has a bin for each colour, and is coloured by itself. One more region owns the constraints that reach
// further. Last come the bins of those that no colour is left for.
//
// A constraint takes the next free colour after the last that its bodies took, round and round a cycle. The sweeps
// then meet a body's constraints in the user's order, and converge nearly as the plain loop does, which taking the
// lowest free colour would not. Static bodies take no colours, however much they touch.
type colouring struct {
	ends    []ends   // the input
	tickets []ticket // of each constraint
	bins    []int32  // the size of each, and in a schedule then its start

	bodies, regions int
	perBody         uint64      // regions, with 32 bits of fraction
	members         []int32     // the constraints, region after region
	cursors         []int32     // for each chunk and region: how many members it has, and then where they go
	firsts          []int32     // where each region's members begin, and where the last end
	palettes        []palette   // of the bodies that each region reaches
	crowded         atomic.Bool // some constraint has no colour
}

// ends are the bodies of a constraint. The number of bodies stands for any static one.
type ends struct{ a, b int32 }

// A ticket is a constraint's bin, and its rank there.
type ticket struct{ bin, rank int32 }

// A palette is the colours that a body has taken.
type palette struct {
	taken uint64
	turn  uint32 // of its next constraint: a colour, plus colours for each time round
}

// colour gives every constraint its ticket.
func (c *colouring) colour(call *dev.Call, workers, bodies int) bool {
	n := len(c.ends)
	c.bodies, c.regions = bodies, min(1<<bits.Len(uint(n/(2*regionSize))), maxRegions)
	c.perBody = uint64(c.regions) << 32 / uint64(bodies+1)
	chunks, owners := mem.CeilDiv(n, chunkLen), c.regions+1
	resize(call, &c.tickets, n)
	resize(call, &c.members, n)
	resize(call, &c.cursors, chunks*owners)
	if !resize(call, &c.palettes, c.firstPalette(c.regions)) {
		return false
	}
	c.bins = slices.Grow(c.bins[:0], owners*colours)[:owners*colours]

	parallel.For(workers, chunks, countJob{c})
	c.firsts = append(c.firsts[:0], 0)
	for region := range owners {
		next := last(c.firsts)
		for i := region; i < len(c.cursors); i += owners {
			c.cursors[i], next = next, next+c.cursors[i]
		}
		c.firsts = append(c.firsts, next)
	}
	parallel.For(workers, chunks, sortJob{c})
	c.crowded.Store(false)
	parallel.For(workers, c.regions, paintJob{c})
	parallel.Between(workers, func() {
		c.paint(c.regions, 0, bodies, c.palettes)
		if c.crowded.Load() {
			c.queue()
		}
	})
	return true
}

// firstBody returns where a region begins.
func (c *colouring) firstBody(region int) int {
	return int(min((uint64(region)<<32+c.perBody-1)/c.perBody, uint64(c.bodies)))
}

// firstPalette returns where a region's palettes begin. It has those of its own bodies and of the next region's.
func (c *colouring) firstPalette(region int) int {
	return c.firstBody(region) + c.firstBody(region+1) + region*paletteGap
}

// chunk returns a range of constraints, and its cursors.
func (c *colouring) chunk(i int) (first, end int, cursors []int32) {
	owners := c.regions + 1
	return i * chunkLen, min((i+1)*chunkLen, len(c.ends)), c.cursors[i*owners:][:owners]
}

// A countJob gives each constraint of a chunk a first ticket: its region, and its rank among the chunk's there.
type countJob struct{ *colouring }

func (j countJob) Run(_, task int) {
	first, end, cursors := j.chunk(task)
	var counts [maxRegions + 1]int32
	tickets, perBody, static := j.tickets[first:end], j.perBody, int32(j.bodies)
	for i, e := range j.ends[first:end] {
		region, far := uint64(min(e.a, e.b))*perBody>>32, max(e.a, e.b)
		if uint64(far)*perBody>>32 > region+1 && far != static {
			region = uint64(j.regions)
		}
		tickets[i] = ticket{int32(region), counts[region]}
		counts[region]++
	}
	copy(cursors, counts[:])
}

// A sortJob lists a chunk's constraints among their regions' members.
type sortJob struct{ *colouring }

func (j sortJob) Run(_, task int) {
	first, end, cursors := j.chunk(task)
	members := j.members
	for i, t := range j.tickets[first:end] {
		members[cursors[t.bin]+t.rank] = int32(first + i)
	}
}

// A paintJob colours a region.
type paintJob struct{ *colouring }

func (j paintJob) Run(_, region int) {
	j.paint(region, j.firstBody(region), j.firstBody(region+2), j.palettes[j.firstPalette(region):])
}

// paint colours the members of a region, whose moving bodies are those from first to end.
func (c *colouring) paint(region, first, end int, palettes []palette) {
	var sizes [colours]int32
	members, static := c.members[c.firsts[region]:c.firsts[region+1]], end-first
	if len(members) > 0 {
		scratch.Clear(palettes[:static+1])
	}
	for _, id := range members {
		e := c.ends[id]
		a, b := &palettes[min(int(e.a)-first, static)], &palettes[min(int(e.b)-first, static)]
		free, turn := ^(a.taken | b.taken), max(a.turn, b.turn)
		if free>>(turn%colours)&1 == 0 {
			if free == 0 {
				c.tickets[id].bin = noColour
				c.crowded.Store(true)
				continue
			}
			turn += uint32(bits.TrailingZeros64(bits.RotateLeft64(free, -int(turn%colours))))
		}
		colour := turn % colours
		a.taken, a.turn = a.taken|1<<colour, turn+1
		b.taken, b.turn = b.taken|1<<colour, turn+1
		palettes[static] = palette{}
		c.tickets[id] = ticket{int32(region*colours) + int32(colour), sizes[colour]}
		sizes[colour]++
	}
	copy(c.bins[region*colours:], sizes[:])
}

// queue puts each constraint without a colour in a further bin, after the last that its bodies are in.
func (c *colouring) queue() {
	palettes, first := c.palettes[:c.bodies+1], len(c.bins)
	scratch.Clear(palettes)
	for id, e := range c.ends {
		if c.tickets[id].bin != noColour {
			continue
		}
		a, b := &palettes[e.a], &palettes[e.b]
		turn := max(a.turn, b.turn)
		a.turn, b.turn = turn+1, turn+1
		palettes[c.bodies].turn = 0
		bin := first + int(turn)
		if bin == len(c.bins) {
			c.bins = append(c.bins, 0)
		}
		c.tickets[id] = ticket{int32(bin), c.bins[bin]}
		c.bins[bin]++
	}
}
