package cl

import "unsafe"

// A WarpForm is the way in which a device's work-items exchange values.
type WarpForm uint8

// The forms, as warp.cl in package opencl numbers them.
const (
	LocalWarps    WarpForm = iota // through local memory, which every device can
	SubGroupWarps                 // by the Khronos sub-group extensions
	PTXWarps                      // by NVIDIA's own instructions
)

// Extras are what a device offers beyond OpenCL 1.1. With none, it runs only the portable kernels.
type Extras struct {
	Warps WarpForm

	// ForwardProgress says that a group which has started goes on running while others wait for it.
	ForwardProgress bool

	// MatrixUnits says that PTX's mma.sync is faster than multiply-adds, for float64 and for float32 in three parts.
	MatrixUnits bool

	// DeclaredLocalMemory, if set, is the most bytes that a kernel's own __local arrays may have. Arguments are still
	// limited to Device.LocalMemory.
	DeclaredLocalMemory int
}

// From cl.h and cl_ext.h.
const (
	deviceCapabilityMajorNV      = 0x4000
	kernelMaxSubGroupSizeNDRange = 0x2033
)

// NVIDIA's generations, by the first number of their compute capability.
const (
	volta  = 7 // the first whose warps' lanes are scheduled independently
	hopper = 9 // the only one on which the matrix kernels and large local arrays have been measured

	hopperLocalMemory = 227 << 10
)

func extrasOf(d *Device, q *query) (e Extras) {
	switch {
	case d.HasExtension("cl_nv_device_attribute_query"):
		generation := q.int(deviceCapabilityMajorNV)
		if generation >= volta {
			e.Warps, e.ForwardProgress = PTXWarps, true
		}
		if generation == hopper {
			e.MatrixUnits, e.DeclaredLocalMemory = true, hopperLocalMemory
		}
	case d.HasExtension("cl_khr_subgroup_shuffle") && d.HasExtension("cl_khr_subgroup_ballot") &&
		d.Version >= "OpenCL 2.1" && addresses[GetKernelSubGroupInfo] != 0:
		e.Warps = SubGroupWarps
	}
	return e
}

// SubGroupSize returns the size of a kernel's sub-groups in groups of so many items, on a device with [SubGroupWarps].
func (p Program) SubGroupSize(k *Kernel, group int) (int, error) {
	local, size := uintptr(group), uintptr(0)
	err := call(GetKernelSubGroupInfo, k.id, p.device, kernelMaxSubGroupSizeNDRange,
		unsafe.Sizeof(local), uintptr(unsafe.Pointer(&local)), unsafe.Sizeof(size), uintptr(unsafe.Pointer(&size)), 0)
	return int(size), err
}
