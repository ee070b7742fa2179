package conv

import (
	"github.com/throughput/throughput/internal/dev"
	kernel "github.com/throughput/throughput/internal/kernel/conv"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

// Halving bytes with Linear, as pyramids and mipmaps do, has the same small weights everywhere. So it needs no table and
// no transposition, and works in 16 bits.

const (
	halveGroup   = 4        // blocks, which the kernel takes together
	halveBlocks  = 1 << 10  // the most in one call
	halveTask    = 64 << 10 // bytes of dst
	leastHalving = 64       // bytes in a row of dst, which hold a group and the pixels at both ends
)

func isHalving[T Pixel](dst, src shape, how Interpolation) bool {
	return isByte[T]() && how == Linear && src.width == 2*dst.width && src.height == 2*dst.height && dst.rowLen() >= leastHalving
}

func halveCPU[T Pixel](cpu dev.CPU, dst, src checkedImage[T]) {
	j := halveJob{isa: cpu.ISA, dst: mem.Cast[uint8](dst.Host), src: mem.Cast[uint8](src.Host), to: dst.shape, from: src.shape}
	channels := dst.channels
	j.step, j.rows = kernel.HalveSums/channels*channels, max(halveTask/dst.rowLen(), 16)
	for i := range j.order {
		const zero = 0x80
		if j.order[i] = zero; i%2 == 0 && i%16/2 < j.step {
			out := i % 16 / 2
			j.order[i] = uint8((out/channels*2+i/16)*channels + out%channels)
		}
	}
	parallel.For(cpu.Workers, mem.CeilDiv(dst.height, j.rows), j)
}

type halveJob struct {
	isa        machine.ISA
	dst, src   []uint8
	to, from   shape
	order      [32]uint8
	step, rows int // the bytes of a block, and the rows of a task
}

func (j halveJob) Run(_, task int) {
	// The kernel makes the bytes from lo to hi. Its loads of 16 bytes would pass the end of a row if it made any more.
	n, channels := j.to.rowLen(), j.to.channels
	lo, hi := channels, n-channels
	if j.step < kernel.HalveSums {
		hi -= channels
	}
	blocks := (hi - lo) / (j.step * halveGroup) * halveGroup
	row, carried := scratch.Get[uint8](n+16), scratch.Get[uint16]((blocks+halveGroup)*kernel.HalveSums)
	defer row.Put()
	defer carried.Put()

	first, end := task*j.rows, min((task+1)*j.rows, j.to.height)
	for y := max(first, 1) - 1; y < min(end, j.to.height-1); y++ { // the row before the first only fills carried
		upper, lower := j.src[(2*y+1)*j.from.stride:], j.src[(2*y+2)*j.from.stride:]
		run := func(at, block, count int) {
			kernel.Halve(j.isa, row.S[at:], upper[2*at-channels:], lower[2*at-channels:], carried.S[block*kernel.HalveSums:],
				j.order[:], count, j.step, channels)
		}
		for block := 0; block < blocks; block += halveBlocks {
			run(lo+block*j.step, block, min(halveBlocks, blocks-block))
		}
		run(hi-halveGroup*j.step, blocks, halveGroup) // overlaps the others
		if y >= max(first, 1) {
			copy(j.dst[y*j.to.stride+lo:], row.S[lo:hi])
			j.edge(y, 0, 1)
			j.edge(y, hi/channels, j.to.width)
		}
	}
	if first == 0 {
		j.edge(0, 0, j.to.width)
	}
	if end == j.to.height {
		j.edge(end-1, 0, j.to.width)
	}
}

// edge makes some pixels of a row, whose windows may be cut off by the image's edges.
func (j *halveJob) edge(y, first, end int) {
	// taps returns where the outer ones lie and their weights. One that is missing has none.
	taps := func(i, size int) (before, after int, weights [2]uint32) {
		before, after = max(2*i-1, 0), min(2*i+2, size-1)
		return before, after, [2]uint32{uint32(2*i - before), uint32(after - 2*i - 1)}
	}
	above, below, down := taps(y, j.from.height)
	stride, channels := j.from.stride, j.from.channels
	top, upper, lower, bottom := j.src[above*stride:], j.src[2*y*stride:], j.src[(2*y+1)*stride:], j.src[below*stride:]
	column := func(at int) uint32 {
		return down[0]*uint32(top[at]) + 3*(uint32(upper[at])+uint32(lower[at])) + down[1]*uint32(bottom[at])
	}
	for x := first; x < end; x++ {
		left, right, across := taps(x, j.from.width)
		total := (6 + down[0] + down[1]) * (6 + across[0] + across[1])
		for c := range channels {
			middle := 2*x*channels + c
			sum := across[0]*column(left*channels+c) + 3*(column(middle)+column(middle+channels)) + across[1]*column(right*channels+c)
			j.dst[y*j.to.stride+x*channels+c] = uint8((sum + total/2) / total)
		}
	}
}
