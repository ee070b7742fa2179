// Package mem measures memory, and views it as other types.
package mem

import (
	"reflect"
	"unsafe"
)

// Cast returns the memory of s as whole elements of another type, for which it must be aligned.
func Cast[To, From any](s []From) []To {
	n := uintptr(len(s))
	if to, from := unsafe.Sizeof(*(*To)(nil)), unsafe.Sizeof(*(*From)(nil)); to != from {
		n = n * from / to
	}
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), n)
}

// BytesOf returns the memory of one value.
func BytesOf[T any](v *T) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(v)), unsafe.Sizeof(*v)) }

// SameStart reports whether two slices begin at one address.
func SameStart[A, B any](a []A, b []B) bool {
	return unsafe.Pointer(unsafe.SliceData(a)) == unsafe.Pointer(unsafe.SliceData(b))
}

// Apart reports whether two slices share no byte. It may say no of an empty one that lies within the other.
func Apart[A, B any](a []A, b []B) bool {
	gap := uintptr(unsafe.Pointer(unsafe.SliceData(b))) - uintptr(unsafe.Pointer(unsafe.SliceData(a)))
	return gap >= uintptr(len(a))*unsafe.Sizeof(a[0]) && -gap >= uintptr(len(b))*unsafe.Sizeof(b[0])
}

// HasPointers reports whether a value of the type holds anything that the collector must see.
func HasPointers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() > 0 && HasPointers(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if HasPointers(t.Field(i).Type) {
				return true
			}
		}
		return false
	}
	return t.Kind() > reflect.Complex128
}
