package cl

import "unsafe"

// From cl.h.
const (
	memReadOnly    = 1 << 2
	memCopyHostPtr = 1 << 5

	imageFormatNotSupported      Status = -10
	invalidImageFormatDescriptor Status = -39
	invalidImageSize             Status = -40
)

// An ImageFormat is a cl_image_format.
type ImageFormat struct{ Order, Type uint32 }

// The values of ImageFormat.Order and ImageFormat.Type.
const (
	OrderR    = 0x10B0
	OrderRGBA = 0x10B5

	TypeSNorm16 = 0x10D1
	TypeUNorm8  = 0x10D2
	TypeUNorm16 = 0x10D3
	TypeUint32  = 0x10DC
	TypeFloat   = 0x10DE
)

// NewImage creates a read-only image from packed pixels: 2-D if size[2] is 0, and otherwise 3-D, with a depth of at
// least 2. If the device has no image of that format or size, it returns 0 and no error.
func (c Context) NewImage(format ImageFormat, size [3]int, pixels unsafe.Pointer) (Mem, error) {
	const flags = memReadOnly | memCopyHostPtr
	width, height, depth := uintptr(size[0]), uintptr(size[1]), uintptr(size[2])
	var id uintptr
	var err error
	switch {
	case depth == 0 && addresses[CreateImage2D] != 0:
		id, err = create(CreateImage2D, c.id, flags, uintptr(unsafe.Pointer(&format)), width, height, 0, uintptr(pixels))
	case depth > 1 && addresses[CreateImage3D] != 0:
		id, err = create(CreateImage3D, c.id, flags, uintptr(unsafe.Pointer(&format)), width, height, depth, 0, 0, uintptr(pixels))
	}
	if hasStatus(err, imageFormatNotSupported) || hasStatus(err, invalidImageFormatDescriptor) || hasStatus(err, invalidImageSize) {
		return 0, nil
	}
	return Mem(id), err
}
