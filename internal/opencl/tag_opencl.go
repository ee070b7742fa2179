//go:build opencl

package opencl

// Enabled reports whether the build has the opencl tag. Code behind it always type-checks, and is linked only then.
const Enabled = true
