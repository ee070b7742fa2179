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
		u, v := left+float32(i%raycast.Side), top+float32(i/raycast.Side)
		across, down := u*f.Slant, v*f.Slant
		p.Length[i] = sqrt(across*across + down*down + f.Step*f.Step)
		enter, exit := f.Near, f.Far
		for a := range 3 {
			aside := u*f.Right[a] + v*f.Down[a]
			origin, direction := f.Origin[a]+aside*f.Spread, f.Forward[a]+aside*f.Widening
			p.Origin[a][i], p.Direction[a][i] = origin, direction
			p.Heading[a][i], p.Color[a][i] = direction*f.Stretch[a]/p.Length[i], 0
			if -raycast.Parallel < direction && direction < raycast.Parallel {
				direction = raycast.Parallel
			}
			low, high := (-0.5-origin)/direction, (f.Last[a]+0.5-origin)/direction
			enter, exit = max(enter, min(low, high)), min(exit, max(low, high))
		}
		if !(enter < exit) {
			enter, exit = f.Far, f.Near
		}
		p.Enter[i], p.Exit[i], p.Clear[i], p.Peak[i] = enter, exit, 1, float32(math.Inf(-1))
		p.First, p.Last = min(p.First, enter), max(p.Last, exit)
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
