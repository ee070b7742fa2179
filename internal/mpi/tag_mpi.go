//go:build mpi

package mpi

// Enabled says whether the build has the mpi tag. Without it, the linker drops the code that this guards.
const Enabled = true
