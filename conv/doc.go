// Package conv filters, resizes and converts images: convolution with any weights, separable filters, Gaussian and box
// blurs, the edge-preserving bilateral filter, [Resize], [Convert] and [Lookup]. For a long filter over a stream of
// samples, see package fft's Convolver.
//
// Each of these has a plain form, which runs on [backend.Default], and an On form, which takes a
// backend and images that may stay on a device.
//
// # Conventions
//
// They are OpenCV's, and for Resize Pillow's. Weights are not flipped, and their anchor is at the centre. Integer
// results are rounded and saturated. A filter's source and destination have the same size and channels, and must not
// overlap.
//
// A filter into another type does not rescale, so uint8 gives float32 levels of 0 to 255. But for [FromImage] and
// [ToImage] white is 1 in float32. Convert goes between the two.
//
// An image's top left corner is always (0, 0), so [Image.Sub] does not take the coordinates of package image.
//
// # Alpha
//
// Alpha is a channel like the others, which is right for premultiplied colours, as [ViewRGBA] and
// [FromImage] give them. [Gaussian], [Box] and weights that are not negative never make a colour
// exceed its alpha. Weights that overshoot, such as [Sharpen], can; [ToImage] limits the colours again.
// Weights that sum to 0, such as [SobelX], make an opaque image invisible: first Convert it to 1 or 3 channels.
//
// # Accuracy
//
// Sums are taken in float32, so integer results are within one level of exact arithmetic unless
// large weights cancel. The bilateral filter's exponential has a relative error below 3·10⁻⁶
// on the CPU, or 8·10⁻⁵ for uint8, where that is at most a hundredth of a level.
// A NaN or an infinity affects only the pixels whose window holds it. [Filter] says what holds for large weights.
package conv
