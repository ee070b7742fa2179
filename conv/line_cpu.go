package conv

import (
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/scratch"
)

// A lineLayout is for filters that go down the columns first, reading the source in place. A line holds their results
// for a tile's columns and for a halo at each side. Those beyond the image are copies of others in the line.
type lineLayout struct {
	len      int // of the line
	from, to int // the elements of a source row that it holds
	at       int // where those start in it

	sources scratch.Block[int] // for each other element, the one that it copies, or -1 for a zero
}

// lineTiling returns a tiling whose strips hold the pixels that their borders copy, and are long beside the halo.
func lineTiling(cpu dev.CPU, s shape, border Border, stripLen, across, down, cost int) tiling {
	const halos = 4
	if stripLen = max(stripLen, halos*across*s.channels); border == Wrap {
		stripLen = s.rowLen()
	} else {
		strips := (s.rowLen()-1)/stripLen + 1
		stripLen = roundUp((s.rowLen()-1)/strips+1, stripUnit)
	}
	return newTiling(cpu, s, stripLen, down, cost)
}

// newLineLayout lays out the line for a window of size pixels.
func newLineLayout(s shape, t tile, size int, border Border) lineLayout {
	x0, x1, channels := t.x0-size/2, t.x1+size/2, s.channels
	from, to := max(x0, 0), min(x1, s.width)
	l := lineLayout{len: (x1 - x0) * channels, from: from * channels, to: to * channels, at: (from - x0) * channels}
	l.sources = scratch.Get[int](l.len - l.inside())
	sources := l.sources.S[:0]
	for _, outside := range [...][2]int{{x0, from}, {to, x1}} {
		for x := outside[0]; x < outside[1]; x++ {
			source := border.beyond(x, s.width)
			for c := range channels {
				if source < 0 {
					sources = append(sources, -1)
				} else {
					sources = append(sources, (source-x0)*channels+c)
				}
			}
		}
	}
	return l
}

// inside returns the number of elements that lie in the image.
func (l *lineLayout) inside() int { return l.to - l.from }

func (l *lineLayout) free() { l.sources.Put() }

// extend fills the elements of a line that lie beyond the image.
func extend[A int16 | int32 | float32](line []A, l *lineLayout) {
	fill := func(dst []A, sources []int) {
		for i, source := range sources[:len(dst)] {
			if uint(source) < uint(len(line)) {
				dst[i] = line[source]
			} else {
				dst[i] = 0
			}
		}
	}
	fill(line[:l.at], l.sources.S)
	fill(line[l.at+l.inside():l.len], l.sources.S[l.at:])
}

// A rowSource gives the part of each row of an image that a line holds, with the border applied.
type rowSource[T Pixel] struct {
	src      checkedImage[T]
	from, to int
	border   Border
	zeros    scratch.Block[T]
}

func newRowSource[T Pixel](src checkedImage[T], l *lineLayout, border Border) rowSource[T] {
	s := rowSource[T]{src, l.from, l.to, border, scratch.Get[T](l.inside())}
	scratch.Clear(s.zeros.S)
	return s
}

func (s *rowSource[T]) row(y int) []T {
	if y = s.border.locate(y, s.src.height); y < 0 {
		return s.zeros.S
	}
	return s.src.Host[y*s.src.stride:][s.from:s.to]
}

func (s *rowSource[T]) free() { s.zeros.Put() }
