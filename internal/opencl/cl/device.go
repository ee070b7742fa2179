package cl

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/throughput/throughput/internal/native"
)

// A Vendor is the maker of a device.
type Vendor uint8

// The vendors whose devices are worth telling apart.
const (
	OtherVendor Vendor = iota
	NVIDIA
	AMD
	Intel
	Qualcomm
	ARM
	Apple
)

// A Device describes an OpenCL device and its limits. Sizes are in bytes.
type Device struct {
	Name, VendorName, Platform string
	Version, Driver            string // Adreno names its model in Version
	Extensions                 string // separated by spaces
	Vendor                     Vendor
	GPU                        bool
	UnifiedMemory              bool // the device shares the host's memory
	Watchdog                   bool // the system may reset the device during a long kernel

	ComputeUnits int
	ClockMHz     int
	Wavefront    int    // work-items that run in lockstep; the vendor's usual figure where the driver gives none
	MaxGroup     int    // work-items in a group; a built kernel may allow fewer
	MaxGroupDims [3]int // the same, along each dimension
	LocalMemory  int
	Memory       int64
	MaxAlloc     int64 // the largest single buffer
	AddressBits  int
	LaunchOps    int64  // if set, the most work in a launch; otherwise that follows from the kind of device
	MaxImage2D   [2]int // pixels along each dimension; 0 without images
	MaxImage3D   [3]int

	Float64 bool
	Int64   bool
	FastFMA bool // fma() on floats is one instruction
	Images  bool
	CanFill bool // Queue.Fill works: it came with OpenCL 1.2

	// FiltersFloats says that a sampler interpolates images of floats. The embedded profile leaves that undefined before 2.0.
	FiltersFloats bool

	Extras

	platform, id uintptr
}

// HasExtension reports whether the device lists the named extension.
func (d *Device) HasExtension(name string) bool {
	return slices.Contains(strings.Fields(d.Extensions), name)
}

// From cl.h and cl_ext.h.
const (
	platformName = 0x0902

	deviceType              = 0x1000
	deviceMaxComputeUnits   = 0x1002
	deviceMaxWorkGroupSize  = 0x1004
	deviceMaxWorkItemSizes  = 0x1005
	deviceMaxClockFrequency = 0x100C
	deviceAddressBits       = 0x100D
	deviceMaxMemAllocSize   = 0x1010
	deviceImage2DMaxWidth   = 0x1011 // then the height, and the three of a 3-D image
	deviceImageSupport      = 0x1016
	deviceSingleFPConfig    = 0x101B
	deviceGlobalMemSize     = 0x101F
	deviceLocalMemSize      = 0x1023
	deviceAvailable         = 0x1027
	deviceCompilerAvailable = 0x1028
	deviceName              = 0x102B
	deviceVendor            = 0x102C
	driverVersion           = 0x102D
	deviceProfile           = 0x102E
	deviceVersion           = 0x102F
	deviceExtensions        = 0x1030
	deviceHostUnifiedMemory = 0x1035
	deviceWarpSizeNV        = 0x4003
	deviceExecTimeoutNV     = 0x4005
	deviceWavefrontWidthAMD = 0x4043

	deviceTypeGPU = 1 << 2
	deviceTypeAll = 0xFFFFFFFF
	fpFMA         = 1 << 5
)

// Devices lists the usable devices of every platform, best first. One broken platform does not hide the others.
// It returns at least one device, or an error.
func Devices() ([]Device, error) {
	if err := load(); err != nil {
		return nil, err
	}
	defer native.KeepSignalHandlers()()
	platforms, err := list(func(n uintptr, ids *uintptr, count *uint32) error {
		return call(GetPlatformIDs, n, uintptr(unsafe.Pointer(ids)), uintptr(unsafe.Pointer(count)))
	})
	if err != nil {
		return nil, err
	}
	if len(platforms) == 0 {
		return nil, errors.New("no OpenCL platform is installed")
	}
	var devices []Device
	var faults error
	for _, platform := range platforms {
		ids, err := list(func(n uintptr, ids *uintptr, count *uint32) error {
			return call(GetDeviceIDs, platform, deviceTypeAll, n, uintptr(unsafe.Pointer(ids)), uintptr(unsafe.Pointer(count)))
		})
		faults = errors.Join(faults, err)
		for _, id := range ids {
			d, err := describe(platform, id)
			if err == nil {
				devices = append(devices, d)
			}
			faults = errors.Join(faults, err)
		}
	}
	if len(devices) == 0 {
		return nil, cmp.Or(faults, errors.New("no OpenCL platform has a device"))
	}
	slices.SortStableFunc(devices, betterFirst)
	return devices, nil
}

// list asks for a count and then for that many handles. Finding none is no error.
func list(get func(n uintptr, ids *uintptr, count *uint32) error) ([]uintptr, error) {
	var count uint32
	err := get(0, nil, &count)
	if hasStatus(err, PlatformNotFound) || hasStatus(err, DeviceNotFound) {
		return nil, nil
	}
	if err != nil || count == 0 {
		return nil, err
	}
	ids := make([]uintptr, count)
	if err := get(uintptr(count), &ids[0], nil); err != nil {
		return nil, err
	}
	return ids, nil
}

// betterFirst orders discrete GPUs, then integrated GPUs, then the rest, and each kind by raw speed.
func betterFirst(a, b Device) int {
	rank := func(d Device) int {
		switch {
		case !d.GPU:
			return 0
		case d.UnifiedMemory:
			return 1
		}
		return 2
	}
	speed := func(d Device) int64 { return int64(d.ComputeUnits) * int64(max(d.ClockMHz, 1)) }
	return cmp.Or(cmp.Compare(rank(b), rank(a)), cmp.Compare(speed(b), speed(a)))
}

func describe(platform, id uintptr) (Device, error) {
	p := query{f: GetPlatformInfo, object: []uintptr{platform}}
	q := query{f: GetDeviceInfo, object: []uintptr{id}}
	d := Device{
		Name:         q.text(deviceName),
		VendorName:   q.text(deviceVendor),
		Platform:     p.text(platformName),
		Version:      q.text(deviceVersion),
		Driver:       q.text(driverVersion),
		Extensions:   q.text(deviceExtensions),
		GPU:          q.int64(deviceType)&deviceTypeGPU != 0,
		ComputeUnits: max(q.int(deviceMaxComputeUnits), 1),
		ClockMHz:     q.int(deviceMaxClockFrequency),
		MaxGroup:     q.int(deviceMaxWorkGroupSize),
		MaxGroupDims: q.sizes(deviceMaxWorkItemSizes),
		LocalMemory:  q.int(deviceLocalMemSize),
		Memory:       q.int64(deviceGlobalMemSize),
		MaxAlloc:     q.int64(deviceMaxMemAllocSize),
		AddressBits:  q.int(deviceAddressBits),
		Images:       q.int(deviceImageSupport) != 0,
		platform:     platform,
		id:           id,
	}
	if d.Images {
		limit := func(i uintptr) int { return q.int(deviceImage2DMaxWidth + i) }
		d.MaxImage2D, d.MaxImage3D = [2]int{limit(0), limit(1)}, [3]int{limit(2), limit(3), limit(4)}
	}
	d.Vendor = vendorOf(d.VendorName)
	d.Float64 = d.HasExtension("cl_khr_fp64")
	fullProfile := q.text(deviceProfile) == "FULL_PROFILE"
	d.FiltersFloats = fullProfile || d.Version >= "OpenCL 2.0"
	d.Int64 = fullProfile || d.HasExtension("cles_khr_int64")
	// Adreno emulates fma().
	d.FastFMA = q.int64(deviceSingleFPConfig)&fpFMA != 0 && d.Vendor != Qualcomm
	// clEnqueueFillBuffer is reported to fill wrongly on Apple's own GPUs.
	d.CanFill = addresses[EnqueueFillBuffer] != 0 && d.Version >= "OpenCL 1.2" && d.Vendor != Apple
	usable := q.int(deviceAvailable) != 0 && q.int(deviceCompilerAvailable) != 0
	if err := cmp.Or(p.err, q.err); err != nil {
		return Device{}, err
	}
	if !usable {
		return Device{}, fmt.Errorf("%s is not available or has no compiler", d.Name)
	}
	// A driver may refuse these two questions: the first is deprecated, the second an extension.
	d.UnifiedMemory = q.int(deviceHostUnifiedMemory) != 0
	q.err = nil
	d.Wavefront = wavefront(&d, &q)
	d.Extras = extrasOf(&d, &q)
	d.Watchdog = d.GPU && !unwatched(&d, &q)
	return d, nil
}

// unwatched reports whether a GPU says that its kernels have no time limit, which only NVIDIA's can. Windows resets
// any that drives a display after two seconds, and other systems have limits too.
func unwatched(d *Device, q *query) bool {
	return d.HasExtension("cl_nv_device_attribute_query") && q.int(deviceExecTimeoutNV) == 0 && q.err == nil && runtime.GOOS != "windows"
}

func vendorOf(name string) Vendor {
	name = strings.ToLower(name)
	switch {
	case strings.Contains(name, "nvidia"):
		return NVIDIA
	case strings.Contains(name, "advanced micro devices"), strings.Contains(name, "amd"):
		return AMD
	case strings.Contains(name, "intel"):
		return Intel
	case strings.Contains(name, "qualcomm"):
		return Qualcomm
	case strings.HasPrefix(name, "arm"):
		return ARM
	case strings.Contains(name, "apple"):
		return Apple
	}
	return OtherVendor
}

func wavefront(d *Device, q *query) int {
	reported := 0
	if d.HasExtension("cl_nv_device_attribute_query") {
		reported = q.int(deviceWarpSizeNV)
	} else if d.HasExtension("cl_amd_device_attribute_query") {
		reported = q.int(deviceWavefrontWidthAMD)
	}
	switch {
	case !d.GPU:
		return 1
	case reported > 0:
		return reported
	case d.Vendor == AMD, d.Vendor == Qualcomm:
		return 64
	case d.Vendor == Intel, d.Vendor == ARM:
		return 16
	}
	return 32
}
