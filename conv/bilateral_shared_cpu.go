package conv

import (
	kernel "github.com/throughput/throughput/internal/kernel/conv"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/scratch"
)

// sharesWeights reports whether [sharedWeights] pays. Its rows, whose number grows with the cube of the radius, must
// stay in the L2 cache, and the weights that it makes around the image must be few beside those within.
func (d disc) sharesWeights(s shape) bool {
	return d.radius <= 5 && s.width >= 24*d.radius && s.height >= 4*d.radius
}

// sharedWeights computes the weight between two pixels once, for both. It keeps a row of weights for each neighbour to
// the right or below, until the row that holds that neighbour has been filtered.
type sharedWeights struct {
	disc
	width, plane, channels int // of the rows of pixels
	bytes                  int // 1 if those hold bytes
	rows                   scratch.Block[float32]
}

func newSharedWeights(d disc, width, plane, channels int, bytes bool) sharedWeights {
	s := sharedWeights{disc: d, width: width, plane: plane, channels: channels}
	if bytes {
		s.bytes = 1
	}
	s.rows = scratch.Get[float32](d.weightRows() * plane)
	clear(s.rows.S)
	return s
}

// weightRows returns the number of rows that [sharedWeights] keeps.
func (d disc) weightRows() (rows int) {
	d.eachLater(func(_, dy int) { rows += dy + 1 })
	return rows
}

// eachLater calls f with each neighbour that follows the centre in the order of memory.
func (d disc) eachLater(f func(dx, dy int)) {
	for dy := 0; dy <= d.radius; dy++ {
		for dx := -d.radius; dx <= d.radius; dx++ {
			if (dy > 0 || dx > 0) && dx*dx+dy*dy <= d.radius*d.radius {
				f(dx, dy)
			}
		}
	}
}

// advance makes the weights of the window's middle row, which is row y of a tile that starts at row 0. Like
// [disc.neighbours] it lists that row's neighbours, with the places of their weights.
func (s *sharedWeights) advance(isa machine.ISA, taps, places []int64, window *ring[float32], y int) (n int) {
	r, first := s.radius, 0
	s.eachLater(func(dx, dy int) {
		// A row of weights starts at the leftmost pixel that has either end of the pair in the tile.
		lead, kept := max(dx, 0), dy+1
		now, then := first+(y+r)%kept*s.plane, first+(y+r+1)%kept*s.plane
		own, later := int(window.rows[r])+r, int(window.rows[r+dy])+r+dx
		if y+dy >= 0 {
			length := roundUp(s.width+max(dx, -dx), kernel.BilateralBlock)
			kernel.RangeWeights(isa, s.rows.S[now:][:length], window.data, own-lead, later-lead, s.falloff*float32(dx*dx+dy*dy), s.scale, s.plane, s.channels, s.bytes)
		}
		taps[n], places[n] = int64(later), int64(now+lead)
		taps[n+1], places[n+1] = window.rows[r-dy]+int64(r-dx), int64(then+lead-dx)
		n, first = n+2, first+kept*s.plane
	})
	return n
}

func (s *sharedWeights) free() { s.rows.Put() }
