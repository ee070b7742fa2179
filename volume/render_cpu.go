package volume

import (
	"context"
	"math"

	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/volume"
	"github.com/throughput/throughput/internal/kernel/volume/raycast"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

const (
	beamSide = 16 // pixels along a task, whose packets cross empty space together

	castGrain = 1 << 17 // samples that justify one more worker
	rayCost   = 8       // samples that take as long as starting and finishing a ray
)

func castCPU[T Voxel, P channel](ctx context.Context, cpu dev.CPU, v *Volume, s *rendering, pix []P, stride int, depth []float32) {
	columns := mem.CeilDiv(s.width, beamSide)
	tasks := columns * mem.CeilDiv(s.rows, beamSide)
	workers := min(tasks, parallel.Workers(cpu.Workers, int64(s.width)*int64(s.rows)*int64(max(s.Far-s.Near+1, rayCost)), castGrain))
	packets := scratch.Get[raycast.Packet](workers)
	defer packets.Put()
	parallel.For(workers, tasks, castJob[T, P]{*s, ctx, cpu.ISA, v, packets.S, pix, depth, stride, columns})
}

// A castJob has a task for each square of pixels.
type castJob[T Voxel, P channel] struct {
	rendering
	ctx             context.Context
	isa             machine.ISA
	v               *Volume
	packets         []raycast.Packet // one for each worker
	pix             []P
	depth           []float32 // or nil
	stride, columns int
}

func (j castJob[T, P]) Run(worker, task int) {
	if j.ctx.Err() != nil {
		return
	}
	p := &j.packets[worker]
	left, top := task%j.columns*beamSide, task/j.columns*beamSide
	whole := j.beam(left, j.top+top, beamSide)
	first, last := whole.span(&j.Box)
	if j.skip {
		first = whole.advance(j.v, first, last, 1)
		last = whole.advance(j.v, last, first, -1)
	}
	if first > last {
		j.fill(left, top)
		return
	}
	for y := top; y < min(top+beamSide, j.rows); y += raycast.Side {
		for x := left; x < min(left+beamSide, j.width); x += raycast.Side {
			u, v := j.fromMiddle(x, j.top+y)
			kernel.Aim(j.isa, &j.Frame, p, u, v)
			switch {
			case p.First >= p.Last: // every ray misses
			case j.mode == Slice:
				kernel.Section(j.isa, &j.Frame, p, mem.Cast[T](j.v.voxels), j.look.table)
			default:
				j.march(p, x, y, max(first, floor(p.First+(1-j.Reach))), min(last, floor(p.Last+j.Reach)))
			}
			kernel.Finish(j.isa, &j.Frame, p)
			j.store(p, x, y)
		}
	}
}

func floor(x float32) int { return int(math.Floor(float64(x))) }

// march takes a packet from one plane to another, a batch at a time.
func (j *castJob[T, P]) march(p *raycast.Packet, left, top, plane, last int) {
	voxels, l, b := mem.Cast[T](j.v.voxels), j.look, j.beam(left, j.top+top, raycast.Side)
	for going := 1; going != 0; plane += raycast.Batch {
		if j.skip {
			plane = b.advance(j.v, plane, last, 1)
		}
		if plane > last {
			break
		}
		count := min(raycast.Batch, last+1-plane)
		switch j.mode {
		case Maximum:
			going = kernel.Project(j.isa, &j.Frame, p, voxels, float32(plane), count)
		case Isosurface:
			going = kernel.Search(j.isa, &j.Frame, p, voxels, float32(plane), count)
		default:
			going = kernel.Composite(j.isa, &j.Frame, p, voxels, l.table, float32(plane), count)
		}
	}
	if j.mode == Isosurface {
		kernel.Surface(j.isa, &j.Frame, p, voxels, l.table)
	} else if j.mode == Maximum {
		for i, peak := range p.Peak {
			if peak > j.Lowest {
				color := l.curve.at(peak).premultiplied()
				p.Color[0][i], p.Color[1][i], p.Color[2][i], p.Clear[i] = color[0], color[1], color[2], 1-color[3]
			}
		}
	}
}

// store copies the pixels of a finished packet that lie in the image.
func (j *castJob[T, P]) store(p *raycast.Packet, left, top int) {
	columns := min(raycast.Side, j.width-left)
	for y := range min(raycast.Side, j.rows-top) {
		row := j.pix[(top+y)*j.stride+4*left:][:4*columns]
		for x := range columns {
			pixel, i := (*[4]P)(row[4*x:]), y*raycast.Side+x
			if isByte[P]() {
				word := p.Bytes[i]
				pixel[0], pixel[1], pixel[2], pixel[3] = P(uint8(word)), P(uint8(word>>8)), P(uint8(word>>16)), P(uint8(word>>24))
			} else {
				pixel[0], pixel[1], pixel[2], pixel[3] = P(p.Color[0][i]), P(p.Color[1][i]), P(p.Color[2][i]), P(p.Color[3][i])
			}
		}
		for x := 0; j.depth != nil && x < columns; x++ {
			j.depth[(top+y)*j.width+left+x] = j.depthOf(p.Hit[y*raycast.Side+x])
		}
	}
}

// fill gives a task's pixels the background.
func (j *castJob[T, P]) fill(left, top int) {
	var row [4 * beamSide]P
	for i := range row {
		row[i] = toChannel[P](j.Background[i%4])
	}
	for y := top; y < min(top+beamSide, j.rows); y++ {
		copy(j.pix[y*j.stride+4*left:][:4*min(beamSide, j.width-left)], row[:])
		if j.depth != nil {
			mem.Fill(j.depth[y*j.width+left:][:min(beamSide, j.width-left)], float32(math.Inf(1)))
		}
	}
}
