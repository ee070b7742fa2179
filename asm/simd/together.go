package simd

import "github.com/throughput/throughput/asm/regalloc"

// Together emits body for each i below n, and interleaves the instructions of the n copies. The processor then
// has independent work while a long dependency chain, such as a polynomial, waits for its results. The copies
// must not branch, or depend on one another through values or memory.
func (b *Builder) Together(n int, body func(i int)) {
	before := b.code
	copies, longest := make([][]*regalloc.Instr, n), 0
	for i := range copies {
		b.code = nil
		labels := b.labels
		body(i)
		if b.labels != labels {
			fail("a branch or loop inside Together")
		}
		copies[i], longest = b.code, max(longest, len(b.code))
	}
	b.code = before
	for step := range longest {
		for _, code := range copies {
			if step < len(code) {
				b.emit(code[step])
			}
		}
	}
}
