package mem

const (
	copyChunk = 512 << 10 // bytes that copy moves in well under 100 µs, during which Go cannot preempt it
	fillChunk = 64 << 10  // bytes of a fill that stay in cache while they are repeated
)

// Copy is copy for slices that may be long, so that the collector need not wait for all of it.
func Copy[T any](dst, src []T) {
	step := CeilDiv(copyChunk, max(SizeOf[T](), 1))
	for n := min(len(dst), len(src)); n > 0; n -= step {
		done := copy(dst[:min(n, step)], src)
		dst, src = dst[done:], src[done:]
	}
}

// Fill sets every element of dst.
func Fill[T any](dst []T, value T) {
	if len(dst) == 0 || SizeOf[T]() == 0 {
		return
	}
	dst[0] = value
	step := CeilDiv(fillChunk, SizeOf[T]())
	for done := 1; done < len(dst); {
		done += copy(dst[done:], dst[:min(done, step)])
	}
}
