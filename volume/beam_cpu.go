package volume

import (
	"math"

	"github.com/throughput/throughput/internal/kernel/volume/raycast"
)

// A beam is a frustum that bounds the rays of a square of pixels, for empty-space skipping. On plane k they lie
// within radius + k·growth of origin + k·direction along each axis, so one lookup in the grid serves them all.
type beam struct {
	origin, direction [3]float32
	radius, growth    [3]float32
	last              [3]float32
	planesPerVoxel    [2][3]float32 // planes in which its lower and its upper side move out by one voxel
}

// slack widens a beam by more than its rays' rounding errors, in voxels.
const slack = 0.125

func (s *rendering) beam(left, top, side int) beam {
	half := float32(side-1) / 2
	u, v := s.fromMiddle(left, top)
	u, v = u+half, v+half
	b := beam{last: s.Last}
	for a := range 3 {
		aside, across := u*s.Right[a]+v*s.Down[a], half*(abs(s.Right[a])+abs(s.Down[a]))
		b.origin[a], b.direction[a] = s.Origin[a]+aside*s.Spread, s.Forward[a]+aside*s.Widening
		// The first plane may lie half a plane behind the eye, where the rays have crossed.
		b.radius[a], b.growth[a] = across*(s.Spread+s.Widening)+slack, across*s.Widening
		if s.Confined != 0 { // a sample may lie up to a plane along its ray from where it crosses its own
			b.radius[a] += abs(b.direction[a]) + b.growth[a]
		}
		b.planesPerVoxel[0][a] = 1 / max(b.growth[a]-b.direction[a], raycast.Parallel)
		b.planesPerVoxel[1][a] = 1 / max(b.growth[a]+b.direction[a], raycast.Parallel)
	}
	return b
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// span returns the first and the last plane on which one of the beam's rays may have a sample.
func (b *beam) span(box *raycast.Box) (first, last int) {
	enter, exit := box.Near, box.Far
	// limit keeps the planes k for which offset + k·slope is not negative.
	limit := func(offset, slope float32) {
		switch {
		case slope > 0:
			enter = max(enter, -offset/slope)
		case slope < 0:
			exit = min(exit, -offset/slope)
		case offset < 0:
			exit = box.Near - 1
		}
	}
	for a := range 3 {
		limit(b.origin[a]+b.radius[a]+0.5, b.direction[a]+b.growth[a])
		limit(b.last[a]+0.5-b.origin[a]+b.radius[a], b.growth[a]-b.direction[a])
	}
	if !(enter <= exit) {
		return 1, 0
	}
	return floor(enter), floor(exit) + 1
}

// advance steps from plane towards end, in the direction of sign, and returns the first plane on which the beam may
// touch a visible cell. If there is none, the result is past end.
func (b *beam) advance(v *Volume, plane, end, sign int) int {
	clearance, size := v.classification.clearance, &v.grid.size
	lower, upper := &b.planesPerVoxel[(1-sign)/2], &b.planesPerVoxel[(1+sign)/2]
	for (end-plane)*sign >= 0 {
		k := float32(plane)
		var middle [3]float32
		for a := range middle {
			middle[a] = raycast.Clamp(b.origin[a]+k*b.direction[a], b.last[a])
		}
		cell := [3]int{int(middle[0]) / cellSide, int(middle[1]) / cellSide, int(middle[2]) / cellSide}
		cells := clearance[cell[0]+size[0]*(cell[1]+size[1]*cell[2])]
		if cells == 0 {
			break
		}
		// The beam can advance until one of its six sides leaves the cube of empty cells around the middle.
		planes := float32(maxPlanes)
		for a := range middle {
			margin := float32((int(cells)-1)*cellSide) - b.radius[a] - k*b.growth[a]
			into := middle[a] - float32(cell[a]*cellSide)
			planes = min(planes, (margin+into)*lower[a], (margin+cellSide-into)*upper[a])
		}
		if planes < 0 {
			break
		}
		plane += sign * (int(planes) + 1)
	}
	return plane
}
