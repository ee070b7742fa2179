// Package vec has the steps that lie between the library's larger kernels: elementary functions, arithmetic by
// elements, reductions, softmax, layer normalisation and gathers.
//
// A matrix is its rows, one after another. Except in [Gather], dst may be x itself, and in [Zip] y; any other overlap
// of dst with an input is an error. A NaN in an element, or in a row, gives a NaN.
//
// # Accuracy
//
// On the CPU, the functions of [Map] and [Zip] are within 4 ulp for every argument, subnormal numbers included, and
// treat infinities and signed zeros as package math does. The exception is [GELU], whose error is below 2·eps·|x|,
// where eps is the distance from 1 to the next number. A device keeps OpenCL's bounds.
//
// Sums are taken in blocks and then as a tree, so that their error hardly grows with the number of terms.
//
// # Backends
//
// The plain functions take slices and run on [backend.Default]. Those that end in On take a backend and buffers.
package vec
