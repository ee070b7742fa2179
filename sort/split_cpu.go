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
	// bucketsPerWorker is more than one so that work stealing can balance buckets of unequal cost.
	bucketsPerWorker = 8

	// maxBuckets is about the number of pages that a TLB maps, since the scatter writes to one page for each bucket.
	maxBuckets = 2048

	// streamBytes is the size of output from which buckets would leave the L3 cache before they are sorted. From
	// there on they are written with non-temporal stores.
	streamBytes = 8 << 20
)

// bucketsFor returns about how many buckets to split p into. Ideally a bucket and a copy of it fit the L1 cache, and
// the write-combining buffers of all buckets fit half the L2 cache. The count is raised if the buckets would
// otherwise need a second split.
func (s *radixSorter[W, V]) bucketsFor(workers int, p segment) int {
	caches := machine.Caches()
	best := min(p.len()/(caches.L1/2/mem.SizeOf[W]()), caches.L2/2/kernel.BufferBytes)
	fewest := max(p.len()/(s.leafLimit()/2), bucketsPerWorker*workers)
	return min(max(best, fewest), maxBuckets)
}

// split is one pass of the radix sort. It moves p to the other buffer, stably, grouped into buckets of consecutive
// bins. It returns the buckets' bounds, which it stores in boundsBuf.
func (s *radixSorter[W, V]) split(workers int, p segment, d digit[W], boundsBuf []int) []int {
	h := s.count(workers, p, d)
	defer h.counts.Put()
	bucketOf := scratch.Get[uint16](d.bins())
	defer bucketOf.Put()
	bounds := h.groupBins(bucketOf.S, boundsBuf, p.len()/s.bucketsFor(workers, p)+1)
	starts := h.starts(bucketOf.S, bounds)
	defer starts.Put()

	target := segment{p.lo, p.hi, 1 - p.buf, true}
	job := scatterJob[W, V]{histogram: h, bucketOf: bucketOf.S}
	regather := s.mode == permutation && p.isBucket // Argsort has one writable buffer of keys, so it gathers them anew
	if !regather {
		job.keyWriter = newBucketWriter(s.keysOf(target), starts.S, h.stripes)
	}
	if mem.SizeOf[V]() > 0 {
		job.valueWriter = newBucketWriter(s.valuesOf(target), starts.S, h.stripes)
	}
	parallel.For(workers, h.stripes, job)
	job.keyWriter.flush(workers)
	job.valueWriter.flush(workers)
	if regather {
		indices := mem.Cast[int32](s.valuesOf(target))
		parallel.For(workers, workers, gatherJob[W]{s.keysOf(target), s.keys[callerBuf], indices, workers})
	}
	return bounds
}

// groupBins groups consecutive bins into buckets of at least size keys. It fills bucketOf, and returns the buckets'
// bounds. Only a bin that is that large by itself ends a bucket early, so a bucket of twice the size is a single
// bin.
func (h *histogram[W, V]) groupBins(bucketOf []uint16, boundsBuf []int, size int) (bounds []int) {
	bounds = append(boundsBuf[:0], h.segment.lo)
	end := h.segment.lo
	for bin := range bucketOf {
		filled, binSize := end-bounds[len(bounds)-1], h.total(bin)
		if filled > 0 && binSize > 0 && max(filled, binSize) >= size {
			bounds = append(bounds, end)
		}
		bucketOf[bin] = uint16(len(bounds) - 1)
		end += binSize
	}
	return append(bounds, end)
}

// starts returns, for each stripe and bucket, the offset in the segment at which that stripe writes to that bucket.
// It is a prefix sum of the histogram.
func (h *histogram[W, V]) starts(bucketOf []uint16, bounds []int) scratch.Block[int] {
	buckets := len(bounds) - 1
	starts := scratch.Get[int](h.stripes * buckets)
	for bucket := range buckets {
		starts.S[bucket] = bounds[bucket] - h.segment.lo
	}
	for stripe := 1; stripe < h.stripes; stripe++ {
		row := starts.S[stripe*buckets:][:buckets]
		copy(row, starts.S[(stripe-1)*buckets:])
		counts := h.countsOf(stripe - 1)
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

// A scatterJob moves the elements of one stripe to their buckets in each task.
type scatterJob[W kernel.Word, V any] struct {
	histogram[W, V]
	bucketOf    []uint16
	keyWriter   bucketWriter[W]
	valueWriter bucketWriter[V]
}

func (j scatterJob[W, V]) Run(_, stripe int) {
	var buffer [chunkLen]uint32
	p := j.segment.stripe(stripe, j.stripes)
	for keys, values := j.sorter.keysOf(p), j.sorter.valuesOf(p); len(keys) > 0; {
		digits := j.digits(&buffer, keys)
		n := len(digits)
		j.keyWriter.write(j.sorter.isa, stripe, keys[:n], digits, j.bucketOf)
		j.valueWriter.write(j.sorter.isa, stripe, values[:n], digits, j.bucketOf)
		keys, values = keys[n:], values[n:]
	}
}

// A gatherJob sets dst[i] to src[indices[i]].
type gatherJob[W kernel.Word] struct {
	dst, src []W
	indices  []int32
	stripes  int
}

func (j gatherJob[W]) Run(_, stripe int) {
	lo, hi := parallel.Split(len(j.dst), j.stripes, stripe, 1)
	for i, index := range j.indices[lo:hi] {
		j.dst[lo+i] = j.src[index]
	}
}

// A bucketWriter appends elements to their buckets. Elements of four or eight bytes without pointers go through
// software write-combining buffers, which reach memory as whole cache lines that need not be read first. The zero
// bucketWriter does nothing.
type bucketWriter[T any] struct {
	dst     []T
	buckets int
	starts  []int // indexed by stripe and bucket, like next and buffers
	next    scratch.Block[int]
	buffers scratch.Block[T]
}

func newBucketWriter[T any](dst []T, starts []int, stripes int) bucketWriter[T] {
	w := bucketWriter[T]{dst: dst, buckets: len(starts) / stripes, starts: starts, next: scratch.Get[int](len(starts))}
	copy(w.next.S, starts)
	if size := mem.SizeOf[T](); (size == 4 || size == 8) && unsafe.Alignof(dst[0]) >= 4 && poolFor[T]() == nil {
		w.buffers = scratch.Get[T](len(starts) * w.bufferLen())
	}
	return w
}

// bufferLen returns the number of elements in a write-combining buffer.
func (w *bucketWriter[T]) bufferLen() int { return kernel.BufferBytes / max(mem.SizeOf[T](), 1) }

// write appends src[i] to the bucket bucketOf[digits[i]], in the given stripe's part of that bucket.
func (w *bucketWriter[T]) write(isa machine.ISA, stripe int, src []T, digits []uint32, bucketOf []uint16) {
	if w.dst == nil {
		return
	}
	next := w.next.S[stripe*w.buckets:]
	if w.buffers.S == nil {
		for i, d := range digits {
			position := &next[bucketOf[d]]
			w.dst[*position] = src[i]
			*position++
		}
		return
	}
	buffers := w.buffers.S[stripe*w.buckets*w.bufferLen():][:w.buckets*w.bufferLen()]
	if mem.SizeOf[T]() == 4 {
		distribute[uint32](isa, w.dst, src, buffers, digits, bucketOf, next)
	} else {
		distribute[uint64](isa, w.dst, src, buffers, digits, bucketOf, next)
	}
}

func distribute[W wideWord, T any](isa machine.ISA, dst, src, buffers []T, digits []uint32, bucketOf []uint16, next []int) {
	streaming := 0
	if uintptr(unsafe.Pointer(&dst[0]))%scratch.Align == 0 && len(dst)*mem.SizeOf[T]() >= streamBytes {
		streaming = 1
	}
	kernel.Distribute(isa, mem.Cast[W](dst), mem.Cast[W](src), mem.Cast[W](buffers), digits, bucketOf, &next[0], streaming)
}

// flush writes out the partly filled buffers, and frees the scratch memory. Call it only when every stripe has
// finished: a stripe's first full buffer may overwrite the end of its neighbour's output, which flush repairs.
func (w *bucketWriter[T]) flush(workers int) {
	if w.buffers.S != nil {
		parallel.For(workers, len(w.starts)/w.buckets, flushJob[T]{*w})
	}
	w.next.Put()
	w.buffers.Put()
}

// A flushJob writes out the partly filled buffers of one stripe in each task.
type flushJob[T any] struct{ bucketWriter[T] }

func (j flushJob[T]) Run(_, stripe int) {
	bufferLen := j.bufferLen()
	for i := stripe * j.buckets; i < (stripe+1)*j.buckets; i++ {
		end := j.next.S[i]
		start := max(end-end%bufferLen, j.starts[i])
		copy(j.dst[start:end], j.buffers.S[i*bufferLen+start%bufferLen:])
	}
}
