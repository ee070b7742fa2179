package simd

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/x86"
)

// Gather returns p[index[i]] in each lane i. The indices are signed integers of the element's size.
func (p Ptr) Gather(index Vec) Vec {
	b, e := p.b, p.Elem
	sameElem("Gather", index, index.As(e.Signed()))
	p = p.withoutIndex()
	v := b.ZeroOf(e) // x86 merges into it; zeroing cuts the false dependence
	from := p.Mem().Idx(index.Reg(), uint8(e.Size()))
	gather := byWidth(e, x86.VGATHERDPS, x86.VGATHERQPD)
	switch b.Target {
	case AVX2:
		all := b.NewVec(e)
		b.x86(x86.VPCMPEQD(all.Reg(), all.Reg(), all.Reg()))
		b.x86(gather(all.Reg(), from, v.Reg()))
	case AVX512:
		all := b.NewMask(e)
		b.emit(parse("KXNORW K0, K0, K%w", all))
		b.x86(gather(from, all.Reg(), v.Reg()))
	case NEON:
		p = p.plain()
		address := byWidth(e, "VMOV V%%r.S[%d], R16\nADD R16.SXTW<<2, R%%r, R16\nVLD1 (R16), V%%m.S[%[1]d]",
			"VMOV V%%r.D[%d], R16\nADD R16<<3, R%%r, R16\nVLD1 (R16), V%%m.D[%[1]d]")
		for lane := range b.LanesOf(e) {
			b.arm(fmt.Sprintf(address, lane), index, p, v)
		}
	}
	return v
}

// Gatherer returns a function that loads p[indices[i]] into each lane i of e. The indices are I32 in memory, and
// not negative. Call it outside a loop, as it may set up masks.
//
// It uses plain loads, as x86's gather instruction is slow on AMD's cores and on patched ones of Intel's.
func (b *Builder) Gatherer(e Elem) func(p, indices Ptr) Vec {
	// Loads are the bottleneck, so one brings two indices.
	two := func(indices Ptr) (first, both Int) {
		both = indices.As(U64).LoadInt()
		return both.Unsigned(U32), both
	}
	if b.Target == NEON {
		return func(p, indices Ptr) (v Vec) {
			for lane := 0; lane < b.LanesOf(e); lane += 2 {
				first, both := two(indices.At(lane))
				v = p.Index(both.Shr(32)).loadLane(p.Index(first).loadLane(v, lane), lane+1)
			}
			return v
		}
	}
	blend := b.blender(e)
	var tree func(p, indices Ptr, lanes int) Vec
	tree = func(p, indices Ptr, lanes int) Vec {
		if half := lanes / 2; half > 1 {
			return blend(tree(p, indices, half), tree(p, indices.At(half), half), half)
		}
		first, both := two(indices)
		return blend(p.Index(first).Broadcast(), p.Index(both.Shr(32)).Broadcast(), 1)
	}
	return func(p, indices Ptr) Vec { return tree(p, indices, b.LanesOf(e)) }
}

// loadLane loads one lane of v, on NEON. Lane 0 starts a new vector.
func (p Ptr) loadLane(v Vec, lane int) Vec {
	if lane == 0 {
		return p.loadLow(p.Elem.Size())
	}
	p.b.arm(fmt.Sprintf("VLD1 (R%%r), V%%m.%s[%d]", byWidth(p.Elem, "S", "D"), lane), p.plain(), v)
	return v
}

// blender returns a function that takes alternate runs of lanes from even and from odd, on x86.
func (b *Builder) blender(e Elem) func(even, odd Vec, run int) Vec {
	oddLanes := func(run int) (bits int) {
		for lane := range b.LanesOf(e) {
			bits |= lane / run % 2 << lane
		}
		return bits
	}
	if b.Target == AVX2 {
		return func(even, odd Vec, run int) Vec {
			v := b.NewVec(e)
			b.x86(byWidth(e, x86.VBLENDPS, x86.VBLENDPD)(operand.U8(oddLanes(run)), odd.Reg(), even.Reg(), v.Reg()))
			return v
		}
	}
	masks := map[int]Mask{}
	for run := 1; run < b.LanesOf(e); run *= 2 {
		masks[run] = b.NewMask(e)
		b.x86(x86.KMOVQ(b.Number(oddLanes(run)).Reg(), masks[run].Reg()))
	}
	return func(even, odd Vec, run int) Vec { return masks[run].Select(odd, even) }
}

// GatherRecords reads, for each of bases, the record at base.Index(offsets[i]) into each 32-bit lane i, and returns
// its first words, from one to four, as vectors of U32. It may read 16 bytes of every record.
//
// The offsets are integers in memory, which may have 64 bits. It uses plain loads and shuffles: those match the
// gather instruction where that is fast, and bring four words for the price of one.
func GatherRecords(offsets Ptr, words int, bases ...Ptr) [][]Vec {
	b := offsets.b
	records := make([][]Vec, len(bases))
	if words == 1 && b.Target == AVX2 {
		for lane := range b.LanesOf(U32) {
			offset := offsets.At(lane).LoadInt()
			for i, base := range bases {
				word := base.Index(offset).As(U32).Broadcast()
				if lane > 0 {
					merged := b.NewVec(U32)
					b.x86(x86.VPBLENDD(operand.U8(1<<lane), word.Reg(), records[i][0].Reg(), merged.Reg()))
					word = merged
				}
				records[i] = []Vec{word}
			}
		}
		return records
	}

	// Row r takes the record of lane r of every 16-byte block, and the blocks are then transposed.
	rows := make([][4]Vec, len(bases))
	for r := range 4 {
		for block := range b.blocks() {
			offset := offsets.At(4*block + r).LoadInt()
			for i, base := range bases {
				if record := base.Index(offset).As(U32); block == 0 {
					rows[i][r] = record.loadFirstBlock()
				} else {
					rows[i][r] = rows[i][r].InsertBlock(block, record)
				}
			}
		}
	}
	for i := range bases {
		records[i] = firstColumns(rows[i], words)
	}
	return records
}

// firstColumns is TransposeInBlocks without the work for the columns from n on.
func firstColumns(rows [4]Vec, n int) []Vec {
	var columns []Vec
	for half := 0; len(columns) < n; half++ {
		upper, lower := zipHalf(rows[0], rows[1], half).As(U64), zipHalf(rows[2], rows[3], half).As(U64)
		for part := range min(2, n-len(columns)) {
			columns = append(columns, zipHalf(upper, lower, part).As(U32))
		}
	}
	return columns
}
