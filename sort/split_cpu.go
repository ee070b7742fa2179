package sort

import (
	"unsafe"

	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/parallel"
	"github.com/throughput/throughput/internal/scratch"
)

const (
	// bucketsPerWorker lets workers that fall behind be helped.
	bucketsPerWorker = 8

	// maxBuckets is about as many pages as a TLB maps.
	maxBuckets = 2048

	// streamBytes is the size from which buckets would not stay in a shared cache until their turn.
	streamBytes = 8 << 20
)

// bucketsFor returns about how many buckets to split p into. Each would best fit the first-level cache
// along with a copy, but their buffers should fit half the second, unless the buckets then need
// splitting again.
func (s *sorter[W, V]) bucketsFor(workers int, p part) int {
	caches := machine.Caches()
	best := min(p.len()/(caches.L1/2/mem.SizeOf[W]()), caches.L2/2/kernel.BufferBytes)
	fewest := max(p.len()/(s.leafLimit()/2), bucketsPerWorker*workers)
	return min(max(best, fewest), maxBuckets)
}

// split moves p to the other side, stably, as buckets of consecutive bins. It returns their bounds,
// in the room that it is given.
func (s *sorter[W, V]) split(workers int, p part, d digit[W], room []int) []int {
	c := s.count(workers, p, d)
	defer c.counts.Put()
	bucketOf := scratch.Get[uint16](d.bins())
	defer bucketOf.Put()
	bounds := c.cut(bucketOf.S, room, p.len()/s.bucketsFor(workers, p)+1)
	starts := c.starts(bucketOf.S, bounds)
	defer starts.Put()

	target := part{p.lo, p.hi, 1 - p.side, true}
	job := splitJob[W, V]{census: c, bucketOf: bucketOf.S}
	refetch := s.goal == permutation && p.nested // the keys have no room to move to
	if !refetch {
		job.keyOutlet = newOutlet(s.keysOf(target), starts.S, c.stripes)
	}
	if mem.SizeOf[V]() > 0 {
		job.valueOutlet = newOutlet(s.valuesOf(target), starts.S, c.stripes)
	}
	parallel.For(workers, c.stripes, job)
	job.keyOutlet.close(workers)
	job.valueOutlet.close(workers)
	if refetch {
		indices := mem.Cast[int32](s.valuesOf(target))
		parallel.For(workers, workers, fetchJob[W]{s.keysOf(target), s.keys[home], indices, workers})
	}
	return bounds
}

// cut groups the bins into buckets of at least size keys. Only a bin that is that large by itself
// ends a bucket early, so a bucket of twice the size is a single bin.
func (c *census[W, V]) cut(bucketOf []uint16, room []int, size int) (bounds []int) {
	bounds = append(room[:0], c.part.lo)
	end := c.part.lo
	for bin := range bucketOf {
		filled, more := end-bounds[len(bounds)-1], c.total(bin)
		if filled > 0 && more > 0 && max(filled, more) >= size {
			bounds = append(bounds, end)
		}
		bucketOf[bin] = uint16(len(bounds) - 1)
		end += more
	}
	return append(bounds, end)
}

// starts returns, for each stripe, where in the part its share of each bucket begins.
func (c *census[W, V]) starts(bucketOf []uint16, bounds []int) scratch.Block[int] {
	buckets := len(bounds) - 1
	starts := scratch.Get[int](c.stripes * buckets)
	for bucket := range buckets {
		starts.S[bucket] = bounds[bucket] - c.part.lo
	}
	for stripe := 1; stripe < c.stripes; stripe++ {
		row := starts.S[stripe*buckets:][:buckets]
		copy(row, starts.S[(stripe-1)*buckets:])
		counts := c.countsOf(stripe - 1)
		for bin := 0; bin < len(counts); {
			bucket, sum := bucketOf[bin], 0
			for ; bin < len(counts) && bucketOf[bin] == bucket; bin++ {
				sum += int(counts[bin])
			}
			row[bucket] += sum
		}
	}
	return starts
}

type splitJob[W kernel.Word, V any] struct {
	census[W, V]
	bucketOf    []uint16
	keyOutlet   outlet[W]
	valueOutlet outlet[V]
}

func (j splitJob[W, V]) Run(_, stripe int) {
	var buffer [chunkLen]uint32
	p := j.part.stripe(stripe, j.stripes)
	for keys, values := j.keysOf(p), j.valuesOf(p); len(keys) > 0; {
		digits := j.digits(&buffer, keys)
		n := len(digits)
		j.keyOutlet.send(j.isa, stripe, keys[:n], digits, j.bucketOf)
		j.valueOutlet.send(j.isa, stripe, values[:n], digits, j.bucketOf)
		keys, values = keys[n:], values[n:]
	}
}

// A fetchJob sets dst[i] to src[indices[i]].
type fetchJob[W kernel.Word] struct {
	dst, src []W
	indices  []int32
	stripes  int
}

func (j fetchJob[W]) Run(_, stripe int) {
	lo, hi := parallel.Split(len(j.dst), j.stripes, stripe, 1)
	for i, index := range j.indices[lo:hi] {
		j.dst[lo+i] = j.src[index]
	}
}

// An outlet writes elements to their buckets. Plain ones of four or eight bytes gather in buffers,
// which go to memory as whole cache lines that need not be read first. The zero outlet does nothing.
type outlet[T any] struct {
	dst     []T
	buckets int
	starts  []int // by stripe and bucket, like the next two
	next    scratch.Block[int]
	buffers scratch.Block[T]
}

func newOutlet[T any](dst []T, starts []int, stripes int) outlet[T] {
	o := outlet[T]{dst: dst, buckets: len(starts) / stripes, starts: starts, next: scratch.Get[int](len(starts))}
	copy(o.next.S, starts)
	if size := mem.SizeOf[T](); (size == 4 || size == 8) && unsafe.Alignof(dst[0]) >= 4 && poolFor[T]() == nil {
		o.buffers = scratch.Get[T](len(starts) * o.places())
	}
	return o
}

// places returns the number of elements in a buffer.
func (o *outlet[T]) places() int { return kernel.BufferBytes / max(mem.SizeOf[T](), 1) }

func (o *outlet[T]) send(isa machine.ISA, stripe int, src []T, digits []uint32, bucketOf []uint16) {
	if o.dst == nil {
		return
	}
	next := o.next.S[stripe*o.buckets:]
	if o.buffers.S == nil {
		for i, d := range digits {
			position := &next[bucketOf[d]]
			o.dst[*position] = src[i]
			*position++
		}
		return
	}
	buffers := o.buffers.S[stripe*o.buckets*o.places():][:o.buckets*o.places()]
	if mem.SizeOf[T]() == 4 {
		distribute[uint32](isa, o.dst, src, buffers, digits, bucketOf, next)
	} else {
		distribute[uint64](isa, o.dst, src, buffers, digits, bucketOf, next)
	}
}

func distribute[W fullWord, T any](isa machine.ISA, dst, src, buffers []T, digits []uint32, bucketOf []uint16, next []int) {
	streaming := 0
	if uintptr(unsafe.Pointer(&dst[0]))%scratch.Align == 0 && len(dst)*mem.SizeOf[T]() >= streamBytes {
		streaming = 1
	}
	kernel.Distribute(isa, mem.Cast[W](dst), mem.Cast[W](src), mem.Cast[W](buffers), digits, bucketOf, &next[0], streaming)
}

// close empties the buffers. It must wait for every stripe, since it also repairs the places that a
// neighbour's first full buffer has overwritten.
func (o *outlet[T]) close(workers int) {
	if o.buffers.S != nil {
		parallel.For(workers, len(o.starts)/o.buckets, drainJob[T]{*o})
	}
	o.next.Put()
	o.buffers.Put()
}

type drainJob[T any] struct{ outlet[T] }

func (j drainJob[T]) Run(_, stripe int) {
	places := j.places()
	for i := stripe * j.buckets; i < (stripe+1)*j.buckets; i++ {
		end := j.next.S[i]
		start := max(end-end%places, j.starts[i])
		copy(j.dst[start:end], j.buffers.S[i*places+start%places:])
	}
}
