package main

import (
	"github.com/throughput/throughput/asm/simd"
)

// A core increments about one counter in memory each cycle, and meanwhile its vector units idle. So they count
// a share of the bytes, in groups of eight values: a byte with one of those values becomes one of eight bits, and
// carry-save adders sum the bits into planes, of which plane p holds bit p of a counter for each bit of a vector.

const (
	planes = 8

	// prefetchBytes is one of the caller's tasks. It samples each before counting, and would wait for memory.
	prefetchBytes = 48 << 10

	// These describe the Go type Table.
	tableLanes = 12
	tablePitch = 256 + 16
)

// A plan divides the work on one target.
type plan struct {
	scalarShare int // bytes counted in memory for each one in a vector, so that both are about equally busy
	treeLevels  int // of adders in a step, which takes 2^treeLevels vectors
	groups      int // counted in one pass over the vectors, as registers allow
}

var plans = map[simd.Target]plan{
	simd.AVX2:   {scalarShare: 4, treeLevels: 3, groups: 1},
	simd.AVX512: {scalarShare: 1, treeLevels: 4, groups: 2},
}

func (p plan) values() int { return 8 * p.groups }
func (p plan) passes() int { return 256 / p.values() }

var countSteps = simd.Kernel{
	Name:  "CountSteps",
	Doc:   "counts the first steps·StepLen bytes of data, each in any lane of table. There are 1 to MaxSteps steps.",
	Types: []simd.Elem{simd.U8},
	Only:  []simd.Target{simd.AVX2, simd.AVX512},
	Body: func(b *simd.Builder) {
		b.AllowSpills()
		c := counter{Builder: b, plan: plans[b.Target]}
		stepBytes := b.Lanes() << c.treeLevels
		b.Export("StepLen", "is the bytes that CountSteps takes at a time.", stepBytes*(1+c.scalarShare))
		b.Export("MaxSteps", "is the most steps that the counters of CountSteps can hold.", (1<<planes-1)>>c.treeLevels)
		c.table = b.Pointer("table", "*Table", simd.U32)
		data, steps := b.Slice("data"), b.Int("steps")

		c.first = b.Zero().Copy()
		c.bias = b.Const(float64(0x80 - c.values())).Copy()
		for g := range c.groups {
			c.bits = append(c.bits, b.Pattern(simd.U8, func(lane int) uint64 {
				return 1 << (lane % c.values()) >> (8 * g)
			}).Copy())
		}
		c.scalars = data.Index(steps.Times(stepBytes)).Copy()
		c.ahead = data.At(prefetchBytes).Copy()
		c.planes = make([][planes]simd.Vec, c.groups)
		totals := c.table.Copy()
		b.Repeat(b.Number(c.passes()), func() {
			c.vectors = data.Copy()
			for g := range c.planes {
				for p := range planes {
					c.planes[g][p] = b.Zero().Copy()
				}
			}
			b.Repeat(steps, c.step)
			for g := range c.planes {
				c.addTotals(totals.At(8*g), &c.planes[g])
			}
			totals.Advance(c.values())
			c.first.Set(c.first.Add(b.Const(float64(c.values()))))
		})
	},
}

type counter struct {
	*simd.Builder
	plan
	table            simd.Ptr
	vectors, scalars simd.Ptr // the two shares of the data
	ahead            simd.Ptr
	first            simd.Vec           // of the values that this pass counts
	bias             simd.Vec           // a constant of oneHot, held in a register
	bits             []simd.Vec         // another, for each group
	planes           [][planes]simd.Vec // by group
}

// scalarsPerVector returns the bytes that are counted in memory while one pass takes one vector.
func (c *counter) scalarsPerVector() int { return c.scalarShare * c.Lanes() / c.passes() }

func (c *counter) step() {
	for g, carry := range c.sum(0, c.treeLevels) {
		for _, plane := range c.planes[g][c.treeLevels:] {
			next := plane.And(carry)
			plane.Set(plane.Xor(carry))
			carry = next
		}
	}
	stepBytes := c.Lanes() << c.treeLevels
	share := stepBytes * (1 + c.scalarShare) / c.passes()
	for line := 0; line < share; line += 64 {
		c.ahead.At(line).PrefetchFar()
	}
	c.ahead.Advance(share)
	c.vectors.Advance(stepBytes)
	c.scalars.Advance(c.scalarsPerVector() << c.treeLevels)
}

// sum adds 2^level vectors, from number i on, to the planes below level, and returns each group's carry.
func (c *counter) sum(i, level int) []simd.Vec {
	if level == 0 {
		for j := i * c.scalarsPerVector(); j < (i+1)*c.scalarsPerVector(); j += 2 {
			c.incrementTwo(j)
		}
		return c.oneHot(c.vectors.AtVector(i).Load())
	}
	level--
	x, y := c.sum(i, level), c.sum(i+1<<level, level)
	for g := range x {
		x[g] = c.planes[g][level].AddCarrySave(x[g], y[g])
	}
	return x
}

// oneHot returns a vector for each group g, with 1<<i for the bytes first+8g+i and 0 for all others.
func (c *counter) oneHot(v simd.Vec) (hot []simd.Vec) {
	// The sum has its top bit set for the bytes of other passes, and the lookup then gives 0.
	index := c.first.Xor(v).AddSaturated(c.bias)
	for _, bits := range c.bits {
		hot = append(hot, bits.LookupBytes(index))
	}
	return hot
}

// incrementTwo counts bytes j and j+1 of the scalar share. One load serves both, as loads are scarce too.
func (c *counter) incrementTwo(j int) {
	both := c.scalars.At(j).As(simd.U16).LoadInt()
	for i, v := range []simd.Int{both.Unsigned(simd.U8), both.Shr(8)} {
		c.table.Index(v).At((j + i) % tableLanes * tablePitch).Increment()
	}
}

// addTotals adds a group's eight counts to those at totals.
func (c *counter) addTotals(totals simd.Ptr, group *[planes]simd.Vec) {
	// Transposing each 8×8 bits leaves the counts of value i in the bytes of vector i.
	var v [planes]simd.Vec
	for p, plane := range group {
		v[p] = plane.As(simd.U64)
	}
	for stage, low := range []uint64{0x55, 0x33, 0x0f} {
		d := 1 << stage
		for p := range v {
			if p&d == 0 {
				moved := v[p].Shr(d).Xor(v[p+d]).And(c.Bits(simd.U8, low).As(simd.U64))
				v[p], v[p+d] = v[p].Xor(moved.Shl(d)), v[p+d].Xor(moved)
			}
		}
	}
	for i, counts := range v {
		totals.At(i).AddInt(counts.SumBytes().Reduce(simd.Vec.Add).First())
	}
}

var addLanes = simd.Kernel{
	Name:  "AddLanes",
	Doc:   "adds to counts, whose length is a multiple of Block, so many histograms of table that lie pitch apart.",
	Types: []simd.Elem{simd.U64},
	Body: func(b *simd.Builder) {
		counts, table, lanes := b.Slice("counts"), b.SliceOf("table", simd.U32), b.Int("lanes")
		pitch := table.Bytes(b.Int("pitch"))
		b.Blocks(counts.Len(), unroll*b.Lanes(), func() {
			var sums [unroll]simd.Vec
			for v := range sums {
				sums[v] = counts.AtVector(v).Load()
			}
			lane := table.Copy()
			b.Repeat(lanes, func() {
				for v, sum := range sums {
					sum.Set(sum.Add(lane.At(v * b.Lanes()).LoadWidened(b.T)))
				}
				lane.AdvanceBytes(pitch)
			})
			for v, sum := range sums {
				counts.AtVector(v).Store(sum)
			}
			counts.Advance(unroll * b.Lanes())
			table.Advance(unroll * b.Lanes())
		})
	},
}
