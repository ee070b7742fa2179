// Package vqsort calls the vectorised quicksort of Google's Highway library.
package vqsort

// #cgo pkg-config: libhwy-contrib libhwy
// #cgo CXXFLAGS: -std=c++17
// #include "vqsort.h"
import "C"

import "unsafe"

// Sort sorts keys in ascending order, on one thread.
func Sort[K uint32 | float32 | uint64 | float64](keys []K) {
	first, n := unsafe.Pointer(unsafe.SliceData(keys)), C.size_t(len(keys))
	switch {
	case K(1)/2 != 0 && unsafe.Sizeof(K(0)) == 8:
		C.vqsort_float64((*C.double)(first), n)
	case K(1)/2 != 0:
		C.vqsort_float32((*C.float)(first), n)
	case unsafe.Sizeof(K(0)) == 4:
		C.vqsort_uint32((*C.uint32_t)(first), n)
	default:
		C.vqsort_uint64((*C.uint64_t)(first), n)
	}
}

// LimitToAVX2 keeps Highway from using wider instruction sets. Call it before Sort.
func LimitToAVX2() { C.vqsort_limit_to_avx2() }

// Version returns Highway's version and the instruction set that it uses.
func Version() string { return C.GoString(C.vqsort_version()) }
