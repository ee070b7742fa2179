package cl

import (
	"encoding/binary"
	"math"
	"runtime"
	"slices"
	"strings"
	"unsafe"
)

// A query reads the properties of one object, and keeps the first error.
type query struct {
	f      Func
	object []uintptr // the arguments before the property's name
	err    error
}

// into reads a property into value, which may be empty, and returns the property's size.
func (q *query) into(name uintptr, value []byte) int {
	if q.err != nil {
		return 0
	}
	var pin runtime.Pinner
	defer pin.Unpin()
	size := new(uintptr)
	pin.Pin(size)
	var data *byte
	if len(value) > 0 {
		data = &value[0]
		pin.Pin(data)
	}
	q.err = run(q.f, append(slices.Clone(q.object),
		name, uintptr(len(value)), uintptr(unsafe.Pointer(data)), uintptr(unsafe.Pointer(size))))
	return int(*size)
}

func (q *query) bytes(name uintptr) []byte {
	value := make([]byte, q.into(name, nil))
	q.into(name, value)
	return value
}

func (q *query) text(name uintptr) string {
	text, _, _ := strings.Cut(string(q.bytes(name)), "\x00")
	return strings.TrimSpace(text)
}

// int64 reads an unsigned property of 32 or 64 bits.
func (q *query) int64(name uintptr) int64 {
	value := q.bytes(name)
	switch len(value) {
	case 4:
		return int64(binary.NativeEndian.Uint32(value))
	case 8:
		return int64(min(binary.NativeEndian.Uint64(value), math.MaxInt64))
	}
	return 0
}

func (q *query) int(name uintptr) int { return int(min(q.int64(name), math.MaxInt)) }

// sizes reads the first three of an array of size_t.
func (q *query) sizes(name uintptr) (sizes [3]int) {
	var words [3]uintptr
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&words)), unsafe.Sizeof(words)), q.bytes(name))
	for i, w := range words {
		sizes[i] = int(min(w, math.MaxInt))
	}
	return sizes
}
