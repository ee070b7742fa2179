// Package apply holds the generated code of the operation tests.
package apply

// The builder's operations have no portable form, so there are no lanes to compute.
const lanesGo = 0

func applyGo[T number](int, []T, []T) {}

func exactGo(int, []uint8, []uint8) {}

func functionGo[T number](int, []T) {}

type number interface {
	~uint8 | ~int16 | ~uint32 | ~int32 | ~int64 | ~float32 | ~float64
}
