package blas

import (
	"math"

	"github.com/throughput/throughput/internal/machine"
)

// PanelStreams is the number of streams in which [GemmPanel] prefetches. For up to ThinRows rows it can read in them.
const PanelStreams, ThinRows = 4, 3

// ToBFloat16 rounds x to its upper half, with ties to even. A NaN stays one.
func ToBFloat16(x float32) uint16 {
	bits := math.Float32bits(x)
	if x != x {
		return uint16(bits>>16) | 0x40
	}
	return uint16((bits + 0x7fff + bits>>16&1) >> 16)
}

// FromBFloat16 returns the number whose upper half is x.
func FromBFloat16(x uint16) float32 { return math.Float32frombits(uint32(x) << 16) }

// RoundPanel rounds the rows of a panel for [GemmPanelBFloat16]. It interleaves the lanes of each two vectors.
func RoundPanel(isa machine.ISA, dst []uint16, panel []float32) {
	lanes := min(Lanes[float32](isa), TileColumns[float32](isa)/2)
	for i := 0; i < len(panel); i += 2 * lanes {
		to, first, second := dst[i:][:2*lanes], panel[i:][:lanes], panel[i+lanes:][:lanes]
		for l, x := range first {
			to[2*l], to[2*l+1] = ToBFloat16(x), ToBFloat16(second[l])
		}
	}
}

func gemmPanelGo[T float](m, n, k int, alpha T, a []T, lda int, b []T, beta T, c []T, ldc int, _ []T, _, _ int) {
	gemmBlockGo(m, n, k, alpha, a, lda, b, tileColumnsGo, 0, beta, c, ldc, nil, 0)
}

func gemmPanelBFloat16Go(m, n, k int, alpha float32, a []float32, lda int, b []uint16, beta float32, c []float32, ldc int, _ []uint16, _, _ int) {
	var widened [128 * tileColumnsGo]float32
	for done := 0; done < k; beta = 1 {
		depth := min(k-done, len(widened)/tileColumnsGo)
		for p := range depth {
			from, to := (*[tileColumnsGo]uint16)(b[(done+p)*tileColumnsGo:]), (*[tileColumnsGo]float32)(widened[p*tileColumnsGo:])
			to[0], to[2], to[1], to[3] = FromBFloat16(from[0]), FromBFloat16(from[1]), FromBFloat16(from[2]), FromBFloat16(from[3])
		}
		gemmPanelGo(m, n, depth, alpha, a[done:], lda, widened[:], beta, c, ldc, nil, 0, 0)
		done += depth
	}
}
