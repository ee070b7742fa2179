package simd

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/x86"
)

// BlockBytes is the size of the blocks that a vector consists of. x86 moves lanes within blocks more cheaply
// than across them, and a NEON vector is one block.
const BlockBytes = 16

func (b *Builder) blocks() int { return b.Target.Bytes() / BlockBytes }

// LoadBlocks returns a vector of which each block comes from its own address.
func LoadBlocks(address func(block int) Ptr) Vec {
	v := address(0).loadFirstBlock()
	for block := 1; block < v.b.blocks(); block++ {
		v = v.InsertBlock(block, address(block))
	}
	return v
}

func (p Ptr) loadFirstBlock() Vec {
	if p.b.Target == NEON {
		return p.Load()
	}
	v := p.b.NewVec(p.Elem)
	p.b.x86(x86.VMOVUPS(p.Mem(), v.X()))
	return v
}

// BroadcastBlock returns the 16 bytes at p in every block.
func (p Ptr) BroadcastBlock() Vec {
	if p.b.Target == NEON {
		return p.Load()
	}
	v := p.b.NewVec(p.Elem)
	if p.b.Target == AVX2 {
		p.b.x86(x86.VBROADCASTF128(p.Mem(), v.Reg()))
	} else {
		p.b.x86(x86.VBROADCASTF32X4(p.Mem(), v.Reg()))
	}
	return v
}

// InsertBlock returns v with the 16 bytes at p as the given block.
func (v Vec) InsertBlock(block int, p Ptr) Vec {
	b, z := v.b, v.b.NewVec(v.Elem)
	switch b.Target {
	case AVX2:
		b.x86(x86.VINSERTF128(operand.U8(block), p.Mem(), v.Reg(), z.Reg()))
	case AVX512:
		b.x86(x86.VINSERTF32X4(operand.U8(block), p.Mem(), v.Reg(), z.Reg()))
	case NEON:
		return p.As(v.Elem).Load()
	}
	return z
}

// StoreBlock writes one block of v at p.
func (p Ptr) StoreBlock(v Vec, block int) {
	switch b := p.b; {
	case b.Target == NEON:
		p.Store(v)
	case block == 0:
		b.x86(x86.VMOVUPS(v.X(), p.Mem()))
	case b.Target == AVX2:
		b.x86(x86.VEXTRACTF128(operand.U8(block), v.Reg(), p.Mem()))
	default:
		b.x86(x86.VEXTRACTF32X4(operand.U8(block), v.Reg(), p.Mem()))
	}
}

// InterleaveInBlocks is [Interleave] of each block on its own, for lanes of 32 or 64 bits.
func InterleaveInBlocks(x, y Vec) (lo, hi Vec) { return zipHalf(x, y, 0), zipHalf(x, y, 1) }

// DeinterleaveInBlocks undoes [InterleaveInBlocks].
func DeinterleaveInBlocks(lo, hi Vec) (even, odd Vec) {
	return unzipHalf(lo, hi, 0), unzipHalf(lo, hi, 1)
}

// zipHalf returns one result of InterleaveInBlocks.
func zipHalf(x, y Vec, half int) Vec {
	zip := [2]op{
		{signed: [4]form{2: x86.VUNPCKLPS, 3: x86.VUNPCKLPD}, neon: [3]string{1: "zip1"}, name: "zip"},
		{signed: [4]form{2: x86.VUNPCKHPS, 3: x86.VUNPCKHPD}, neon: [3]string{1: "zip2"}, name: "zip"},
	}
	bits := x.Elem.Signed()
	return zip[half].binary(x.As(bits), y.As(bits)).As(x.Elem)
}

// The orders in which an x86 shuffle takes two of the four parts of each of its inputs.
const evenParts, oddParts, lowerParts, upperParts operand.U8 = 0x88, 0xdd, 0x44, 0xee

// unzipHalf returns one result of DeinterleaveInBlocks.
func unzipHalf(lo, hi Vec, half int) Vec {
	if byWidth(lo.Elem, false, true) {
		return zipHalf(lo, hi, half)
	}
	b, z := lo.b, lo.b.NewVec(lo.Elem)
	if b.Target == NEON {
		b.arm([]string{"uzp1", "uzp2"}[half]+" v%w.T, v%r.T, v%r.T", z, lo, hi)
	} else {
		b.x86(x86.VSHUFPS([]operand.U8{evenParts, oddParts}[half], hi.Reg(), lo.Reg(), z.Reg()))
	}
	return z
}

// unzipBlocks returns the even blocks of x and then y, and the odd ones.
func unzipBlocks(x, y Vec) (even, odd Vec) {
	b := x.b
	even, odd = b.NewVec(x.Elem), b.NewVec(x.Elem)
	if b.Target == AVX2 {
		b.x86(x86.VINSERTF128(operand.U8(1), y.X(), x.Reg(), even.Reg()))
		b.x86(x86.VPERM2F128(operand.U8(0x31), y.Reg(), x.Reg(), odd.Reg()))
	} else {
		b.x86(x86.VSHUFF32X4(evenParts, y.Reg(), x.Reg(), even.Reg()))
		b.x86(x86.VSHUFF32X4(oddParts, y.Reg(), x.Reg(), odd.Reg()))
	}
	return even, odd
}

// TransposeInBlocks transposes the square matrices that the blocks of rows form: it takes four vectors of
// 32-bit lanes, or two of 64-bit lanes.
func TransposeInBlocks(rows []Vec) []Vec {
	e := rows[0].Elem
	lo01, hi01 := InterleaveInBlocks(rows[0], rows[1])
	if e.Size() == 8 {
		return []Vec{lo01, hi01}
	}
	lo23, hi23 := InterleaveInBlocks(rows[2], rows[3])
	c0, c1 := InterleaveInBlocks(lo01.As(F64), lo23.As(F64))
	c2, c3 := InterleaveInBlocks(hi01.As(F64), hi23.As(F64))
	return []Vec{c0.As(e), c1.As(e), c2.As(e), c3.As(e)}
}

// TransposeWholeBlocks transposes a square matrix whose elements are the blocks of rows.
func TransposeWholeBlocks(rows []Vec) []Vec {
	for round := 1; round < len(rows); round *= 2 {
		next := make([]Vec, len(rows))
		for i := range len(rows) / 2 {
			next[i], next[i+len(rows)/2] = unzipBlocks(rows[2*i], rows[2*i+1])
		}
		rows = next
	}
	return rows
}

// LookupBytes returns, for each byte of index, the byte that its low four bits number in the same block of
// table, or 0 if its top bit is set.
func (table Vec) LookupBytes(index Vec) Vec {
	if b := table.b; b.Target == NEON {
		index = index.As(U8).And(b.Bits(U8, 0x8f))
	}
	return table.lookup(index)
}

// lookup is LookupBytes for indices that are below 16 or above 127.
func (table Vec) lookup(index Vec) Vec {
	b, z := table.b, table.b.NewVec(table.Elem)
	if b.Target == NEON {
		b.arm("tbl v%w.16b, {v%r.16b}, v%r.16b", z, table, index)
	} else {
		b.emit(foldable(b.fromAvo(x86.VPSHUFB(index.Reg(), table.Reg(), z.Reg()))))
	}
	return z
}

// Byte returns byte i of each 32-bit lane, as an I32 from 0 to 255.
func (v Vec) Byte(i int) Vec {
	const zeros = 0x80808000 // indices that select nothing
	return v.lookup(v.b.Pattern(U32, func(lane int) uint64 { return uint64(zeros | (lane%4*4 + i)) })).As(I32)
}
