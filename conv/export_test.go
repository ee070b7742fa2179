package conv

// UsesTransforms reports whether the CPU filters such an image by transforms, if its values allow.
func UsesTransforms[T Pixel](m Image[T], w Weights) bool {
	_, ok := chooseTransform(m.shape(), w)
	return ok
}
