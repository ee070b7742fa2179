package volume

import (
	"math"

	"github.com/throughput/throughput/internal/kernel/volume/raycast"
)

// confine returns the plane nearest to the given one at which ray i is in the volume.
func confine(p *packet, i int, plane float32) float32 {
	if plane < p.Enter[i] {
		return p.Enter[i]
	}
	if plane > p.Exit[i] {
		return p.Exit[i]
	}
	return plane
}

// ValueAt interpolates the voxels at a position.
func ValueAt[T voxel](f *frame, voxels []T, position [3]float32) float32 {
	axes := axesOf(f)
	x, fx := axes[0].split(position[0])
	y, fy := axes[1].split(position[1])
	z, fz := axes[2].split(position[2])
	return interpolate(f, voxels, place{x + y + z, fx, fy, fz}, 0)
}

func searchGo[T voxel](f *frame, p *packet, voxels []T, first float32, count int) (going int) {
	axes := axesOf(f)
	for i := range raycast.Width {
		searching := p.Hit[i] > math.MaxFloat32 && p.Enter[i] < p.Exit[i]
		for k := 0; k < count && searching; k++ {
			plane := confine(p, i, first+float32(k))
			if f.Encloses(interpolate(f, voxels, locate(&axes, p, i, plane), 0)) {
				p.Hit[i], searching = plane, false
			}
			searching = searching && plane < p.Exit[i]
		}
		if searching {
			going++
		}
	}
	return going
}

func surfaceGo[T voxel](f *frame, p *packet, voxels []T, table []float32) {
	axes := axesOf(f)
	for i, hit := range p.Hit {
		if hit > math.MaxFloat32 {
			continue
		}
		from := max(float32(math.Ceil(float64(hit)))-1, p.Enter[i])
		stride, before := (hit-from)/(raycast.Batch-1), float32(math.Inf(1))
		for k := range raycast.Batch {
			plane := from + float32(k)*stride
			value := interpolate(f, voxels, locate(&axes, p, i, plane), 0)
			if f.Encloses(value) {
				hit = min(hit, plane-f.Overshoot(before, value)*f.Smooth*stride)
				break
			}
			before = value
		}

		at := locate(&axes, p, i, hit)
		value, diffuse, specular := interpolate(f, voxels, at, 0), raycast.FaceLight(p.Facing[i]), float32(0)
		if hit > p.Enter[i] {
			value = lerp(value, f.Level, f.Smooth)
			diffuse, specular = light(f, p, i, voxels, at)
		}
		for c, own := range table[4*int(f.Entry(value)+0.5):][:3] {
			p.Color[c][i] = own*diffuse + specular
		}
		p.Hit[i], p.Clear[i] = hit, 0
	}
}

func sectionGo[T voxel](f *frame, p *packet, voxels []T, table []float32) {
	axes := axesOf(f)
	for i := range raycast.Width {
		value := interpolate(f, voxels, locate(&axes, p, i, 0), 0)
		if p.Enter[i] < p.Exit[i] && f.Lowest < value && value < f.Highest {
			entry := table[4*int(f.Entry(value)+0.5):][:4]
			p.Color[0][i], p.Color[1][i], p.Color[2][i], p.Clear[i] = entry[0], entry[1], entry[2], 1-entry[3]
		}
	}
}
