// Package native loads C libraries at run time and calls them, without cgo. Only a build with the opencl or the mpi tag
// can; any other stays static.
package native

// A Scope says who sees a library's symbols.
type Scope int

const (
	Local  Scope = iota
	Global       // the libraries that are loaded later too
)
