package conv

// UsesTransforms reports whether the CPU filters such an image by transforms, if its values allow.
func UsesTransforms[T Pixel](m Image[T], w Weights) bool {
	_, speedup := chooseTransform(m.shape(), w)
	return speedup > 1
}

// UsesDoubles reports whether it would do so even if every channel needed float64.
func UsesDoubles[T Pixel](m Image[T], w Weights) bool {
	_, speedup := chooseTransform(m.shape(), w)
	return speedup > doubleCost
}
