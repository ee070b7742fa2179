package spmd

import (
	"github.com/throughput/throughput/asm/simd"
)

// Structs reach the lanes four words at a time. The loads and stores do the part of the transposition that crosses
// 16-byte blocks, which is cheaper than either gathers or whole-vector shuffles.

// gather returns the first n words of each lane's struct. It reads nothing beyond them.
func gather(b *simd.Builder, n int, record func(lane int) simd.Ptr) []simd.Vec {
	rows := make([][4]simd.Vec, (n+3)/4)
	start := func(quad int) int { return min(4*quad, n-4) }
	for lane := range b.Lanes() {
		p := record(lane)
		for quad := range rows {
			if row, words := &rows[quad][lane%4], p.At(start(quad)); lane < 4 {
				*row = words.BroadcastBlock()
			} else {
				*row = row.InsertBlock(lane/4, words)
			}
		}
	}
	columns := make([]simd.Vec, n)
	for quad := range rows {
		copy(columns[start(quad):], simd.TransposeInBlocks(rows[quad][:]))
	}
	return columns
}

// scatter undoes gather, for a multiple of four words.
func scatter(b *simd.Builder, columns []simd.Vec, record func(lane int) simd.Ptr) {
	var rows [][]simd.Vec
	for first := 0; first < len(columns); first += 4 {
		rows = append(rows, simd.TransposeInBlocks(columns[first:first+4]))
	}
	for lane := range b.Lanes() {
		p := record(lane)
		for quad := range rows {
			p.At(4*quad).StoreBlock(rows[quad][lane%4], lane/4)
		}
	}
}
