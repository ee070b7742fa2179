package vec

import (
	"strconv"
	"unsafe"

	"github.com/throughput/throughput/internal/dev"
)

// Float is the set of element types.
type Float interface{ ~float32 | ~float64 }

// shortLen is the length up to which the call scope is a noticeable part of a call's cost, and one worker is best.
const shortLen = blockLen

// short reports whether n elements suit [dev.ShortCall].
func short(n int) bool { return uint(n-1) < shortLen }

// shortPair reports whether an output and an input of its length do.
func shortPair[T Float](dst, x []T) bool {
	return short(len(x)) && len(dst) == len(x) && sameOrApart(dst, x)
}

// sameOrApart reports whether two slices of one length are the same memory, or share none.
func sameOrApart[T Float](a, b []T) bool {
	distance := uintptr(unsafe.Pointer(unsafe.SliceData(a))) - uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	size := uintptr(len(a)) * unsafe.Sizeof(a[0])
	return distance+size-1 >= 2*size-1 || distance == 0
}

// constantName returns the name of constant i of a type.
func constantName(typeName string, names []string, i int) string {
	if i < 0 || i >= len(names) {
		return typeName + "(" + strconv.Itoa(i) + ")"
	}
	return names[i]
}

func checkLengths(call *dev.Call, aName string, a int, bName string, b int) {
	if a != b {
		call.Invalid("%s has %d elements and %s has %d", aName, a, bName, b)
	}
}

// checkDivides checks that the n elements of x are a whole number of times the length of another argument.
func checkDivides(call *dev.Call, n int, name string, length int) {
	if n > 0 && (length == 0 || n%length != 0) {
		call.Invalid("x has %d elements, which is no multiple of the %d of %s", n, length, name)
	}
}
