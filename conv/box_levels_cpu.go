package conv

import (
	kernel "github.com/throughput/throughput/internal/kernel/conv"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/scratch"
)

// Along a line, each level sums boxRadix windows of the one before, until at most boxTerms of its own fit in the square.
const boxRadix, boxTerms = 4, 11

// lineSums holds a line, and levels of the sums of its windows of 4, 16, … pixels. A few of those make up a square's.
type lineSums struct {
	levels            scratch.Block[float32]
	start, len, pitch int // of the line, and from one level to the next
	channels, depth   int
	scale             float32

	// The windows that make up a square's: where they start in levels, and their weights.
	taps    [4 * boxTerms]int64
	weights [4 * boxTerms]float32
	count   int
}

func newLineSums(l *lineLayout, size, channels int, scale float32) lineSums {
	const align = scratch.Align / 4
	s := lineSums{start: roundUp(l.at, align) - l.at, len: l.len, pitch: roundUp(l.len+align, align) | align, channels: channels, scale: scale}
	span := 1
	for ; size/span > boxTerms; span *= boxRadix {
		s.depth++
	}
	s.levels = scratch.Get[float32]((s.depth + 1) * s.pitch)
	for level, x := s.depth, 0; level >= 0; level, span = level-1, span/boxRadix {
		for ; x+span <= size; x += span {
			s.taps[s.count], s.weights[s.count] = int64(level*s.pitch+x*channels), 1
			if level == 0 {
				s.taps[s.count], s.weights[s.count] = int64(s.start+x*channels), scale
			}
			s.count++
		}
	}
	return s
}

func (s *lineSums) line() []float32 { return s.levels.S[s.start:] }

// sumLevels fills the levels from the line. Memory would be idle meanwhile, so it prefetches ahead.
func (s *lineSums) sumLevels(isa machine.ISA, ahead []float32) {
	src, n, step, weight := s.line(), s.len, s.channels, s.scale
	for level := 1; level <= s.depth; level++ {
		n -= (boxRadix - 1) * step
		dst := s.levels.S[level*s.pitch:][:n]
		for x := 0; x < n; x += callLen {
			part := dst[x:min(x+callLen, n)]
			kernel.SumFour(converter(isa, len(part)), part, src[x:], step, weight, ahead[min(x, len(ahead)):])
		}
		src, step, weight = dst, step*boxRadix, 1
	}
}

func (s *lineSums) free() { s.levels.Put() }
