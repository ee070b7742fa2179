package volume

import (
	"math"

	"github.com/throughput/throughput/internal/kernel/volume/raycast"
)

func lerp(a, b, t float32) float32 { return a + t*(b-a) }

// A place is where a sample lies among the stored voxels.
type place struct {
	offset  int // of the first voxel of its cell
	x, y, z float32
}

// An axis is one of the frame's, in the integers that scalar code is faster with.
type axis struct {
	last, snap, smooth float32
	perSide            uint32 // 2³¹ over a brick's side, rounded up
	pitch, jump        int    // elements to the next voxel, and how many more if that is in the next brick
}

func axesOf(f *frame) (axes [3]axis) {
	for a := range axes {
		side, pitch := int(f.Side[a]), int(f.Pitch[a])
		axes[a] = axis{f.Last[a], f.Snap, f.Smooth, 1<<31/uint32(side) + 1, pitch, int(f.Order[a])*int(f.Units)*raycast.BrickUnit - side*pitch}
	}
	return axes
}

// split returns a coordinate's part of an offset, and its fraction.
func (a *axis) split(position float32) (offset int, fraction float32) {
	position = raycast.Clamp(position, a.last)
	whole := int32(position + a.snap)
	return int(whole+1)*a.pitch + int(uint64(whole)*uint64(a.perSide)>>31)*a.jump, (position - float32(whole)) * a.smooth
}

func locate(axes *[3]axis, p *packet, i int, plane float32) place {
	x, fx := axes[0].split(p.Origin[0][i] + plane*p.Direction[0][i])
	y, fy := axes[1].split(p.Origin[1][i] + plane*p.Direction[1][i])
	z, fz := axes[2].split(p.Origin[2][i] + plane*p.Direction[2][i])
	return place{x + y + z, fx, fy, fz}
}

func alongX[T voxel](voxels []T, offset int, x float32) float32 {
	return lerp(float32(voxels[offset]), float32(voxels[offset+1]), x)
}

// interpolate returns the value at the place that lies shift elements after at.
func interpolate[T voxel](f *frame, voxels []T, at place, shift int) float32 {
	front, row := at.offset+shift, int(f.Row)
	back := front + int(f.Slice)
	return lerp(
		lerp(alongX(voxels, front, at.x), alongX(voxels, front+row, at.x), at.y),
		lerp(alongX(voxels, back, at.x), alongX(voxels, back+row, at.x), at.y), at.z)
}

// weight returns how much of ray i within half a plane of the given one is in the volume. It is not positive outside.
func weight(p *packet, i int, plane float32) float32 {
	from, to := plane-0.5, plane+0.5
	if from < p.Enter[i] {
		from = p.Enter[i]
	}
	if to > p.Exit[i] {
		to = p.Exit[i]
	}
	return to - from
}

// opacity returns 1 - exp(-depth) to within 3e-5. It squares the series of exp(depth/8) three times, and keeps
// the excess over 1 so that a small depth loses no digits.
func opacity(depth float32) float32 {
	x := min(depth, 32) / 8
	excess := x * (1 + x*(1.0/2+x*(1.0/6+x*(1.0/24))))
	for range 3 {
		excess *= excess + 2
	}
	return excess / (excess + 1)
}

func light[T voxel](f *frame, p *packet, i int, voxels []T, at place) (diffuse, specular float32) {
	var steepness, along float32
	for a, pitch := range [3]int{1, int(f.Row), int(f.Slice)} {
		g := (interpolate(f, voxels, at, pitch) - interpolate(f, voxels, at, -pitch)) * f.Gain[a]
		steepness, along = steepness+g*g, along+g*p.Heading[a][i]
	}
	if !(steepness < raycast.Steepest) {
		steepness, along = 0, 0
	}
	flatness := 1 / (steepness + 1)
	facing := min(along*along*flatness, 1)
	specular = max(facing, raycast.Dullest)
	for range 4 {
		specular *= specular
	}
	return raycast.Ambient + raycast.Diffuse*sqrt(facing+flatness), raycast.Specular * specular
}

func compositeGo[T voxel](f *frame, p *packet, voxels []T, table []float32, first float32, count int) (going int) {
	axes := axesOf(f)
	for i := range raycast.Width {
		for k := 0; k < count && p.Clear[i] > raycast.Opaque; k++ {
			plane := first + float32(k)
			inside := weight(p, i, plane)
			if inside <= 0 {
				continue
			}
			if f.Confined != 0 {
				plane = confine(p, i, plane)
			}
			at := locate(&axes, p, i, plane)
			value := interpolate(f, voxels, at, 0)
			if !(f.Lowest < value && value < f.Highest) {
				continue
			}
			entry := table[4*int(f.Entry(value)+0.5):][:4]
			share := p.Clear[i] * opacity(entry[3]*inside*p.Length[i])
			diffuse, specular := float32(1), float32(0)
			if f.Shaded != 0 && plane < p.FaceEnd[i] {
				diffuse = raycast.FaceLight(p.Facing[i])
			} else if f.Shaded != 0 && share > 0 {
				diffuse, specular = light(f, p, i, voxels, at)
			}
			for c := range 3 {
				p.Color[c][i] += share * (entry[c]*diffuse + specular)
			}
			p.Clear[i] -= share
		}
		if p.Clear[i] > raycast.Opaque && first-0.5 < p.Exit[i] {
			going++
		}
	}
	return going
}

func projectGo[T voxel](f *frame, p *packet, voxels []T, first float32, count int) (going int) {
	axes := axesOf(f)
	for i := range raycast.Width {
		for k := range count {
			plane := first + float32(k)
			if weight(p, i, plane) <= 0.5-f.Reach || p.Enter[i] >= p.Exit[i] {
				continue
			}
			if f.Confined != 0 {
				plane = confine(p, i, plane)
			}
			if value := interpolate(f, voxels, locate(&axes, p, i, plane), 0); p.Peak[i] < value && value <= math.MaxFloat32 {
				p.Peak[i] = value
			}
		}
		if f.Entry(p.Peak[i]) < f.LastEntry {
			going++
		}
	}
	return going
}
