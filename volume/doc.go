// Package volume renders CT scans and other grids of voxels by ray casting.
//
// Read a [Scan] with [ReadFile] or make one with [FromSlice], copy it to a backend with [New], and draw it with
// [Volume.Render] as a [Camera] sees it. [Volume.Orbit] and the zero [Options] show any scan. The options also cut
// the volume by planes, and draw an [Isosurface] with its depths or a [Slice]. [Volume.Pick] finds the point under a pixel.
//
// # Space
//
// The volume is a box whose middle is the origin. Each voxel fills a cell of the scan's Spacing and has its value at
// that cell's centre. Values between centres are interpolated trilinearly, and the outermost hold to the box's faces.
// A scan of [Scan.Labels] is not interpolated: each cell has its voxel's value throughout.
// [Volume.FromFile] brings a point from the file's own coordinates into this space.
//
// # Light
//
// Rays are sampled on planes that face the camera, Step apart. A sample of opacity α that stands for a length d of
// its ray lets (1-α)ᵈ of the light through, with d in units of the finest spacing, so Step changes only how finely
// the volume is sampled. A ray stops once less than 1/512 of the light is left. Shading takes its normals from
// central differences, and leaves an even material its own colour. A cut face is lit as a flat one.
//
// A sample that touches a NaN or an infinite voxel is transparent, and one whose gradient does is not shaded.
//
// # Cost and accuracy
//
// On the CPU a volume takes at most 1.4 times its voxels' own bytes, or more if it is under 32 voxels along an axis.
// Labels take two bytes each. On a device it takes 1.02 times, and must fit in one buffer. An axis has at most 2¹⁹ voxels, and a ray 2²⁰ samples.
// The first frame with another transfer function or Level also finds the empty space anew, which reads no voxel.
//
// The fast backends are within 45 dB PSNR of the naive one, or 40 dB where a device's sampler interpolates. They
// look values up in a table, which may move a jump in a transfer function by 2⁻¹⁷ of the span of its points. On one
// backend and instruction set, images have the same bits for any number of workers.
package volume
