// Package collide detects collisions between convex shapes and triangle meshes.
//
// A [Scene] follows objects as they move. It finds the pairs that are near each other, their manifolds of contact, and
// what rays hit.
//
// A [Set] finds the distance between convex shapes, or how deeply they overlap, for many pairs at once. Register the
// shapes, place them as [Object] values, and ask about any [Pair] of those. Shapes that are apart are measured by the
// algorithm of Gilbert, Johnson and Keerthi (GJK), and shapes that overlap by the expanding polytope algorithm (EPA).
//
// # Accuracy of a set
//
// A pair is measured in the frame of its first object, so a distance is as good far from the origin as near it: within
// 1e-4 of the pair's size, and usually 1e-6. The size is the sum of the shapes' bounding radii, or the distance between
// their centres if that is more. The closest points are float32 world coordinates, and are rounded as such.
//
// GJK takes at most 64 steps, and EPA 252 (124 on OpenCL). Only round hulls of hundreds of points with nearly the same
// centre need more. Their depth may then be too large, but moving by it along the normal still parts them.
package collide
