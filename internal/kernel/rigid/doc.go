// Package rigid holds the inner loops of the public package of that name, which asm/kernel/rigid generates from package
// impulse.
//
// A bundle is BundleLanes constraints, transposed: the first word of each, then the second of each, and so on. No two of
// them share a body that can move. In portable code a bundle is simply one constraint.
package rigid

// fetchGo does nothing, since Go has no such hint.
func fetchGo([]int32, []float32, int, int) {}
