// Package volume holds the inner loops of the ray caster: generated assembly, and a portable twin of each routine.
package volume

import (
	"math"

	"github.com/throughput/throughput/internal/kernel/volume/raycast"
)

type (
	frame  = raycast.Frame
	packet = raycast.Packet
)

type voxel interface {
	~uint8 | ~int16 | ~uint16 | ~float32
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func aimGo(f *frame, p *packet, left, top float32) {
	p.First, p.Last = f.Far, f.Near
	for i := range raycast.Width {
		r := f.Ray(left+float32(i%raycast.Side), top+float32(i/raycast.Side))
		for a := range 3 {
			p.Origin[a][i], p.Direction[a][i] = r.Origin[a], r.Direction[a]
			p.Heading[a][i], p.Color[a][i] = r.Direction[a]*f.Stretch[a]/r.Length, 0
		}
		p.Length[i], p.Enter[i], p.Exit[i], p.Facing[i], p.FaceEnd[i] = r.Length, r.Enter, r.Exit, r.Facing, r.FaceEnd
		p.Clear[i], p.Peak[i], p.Hit[i] = 1, float32(math.Inf(-1)), float32(math.Inf(1))
		p.First, p.Last = min(p.First, r.Enter), max(p.Last, r.Exit)
	}
}

func finishGo(f *frame, p *packet) {
	for i, transmitted := range p.Clear {
		alpha := 1 - transmitted
		p.Color[3][i], p.Bytes[i] = alpha, 0
		for c := range p.Color {
			channel := min(p.Color[c][i], alpha) + transmitted*f.Background[c]
			p.Color[c][i] = channel
			p.Bytes[i] |= uint32(255*channel+0.5) << (8 * c)
		}
	}
}
