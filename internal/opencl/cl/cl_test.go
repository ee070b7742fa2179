package cl

import (
	"slices"
	"strings"
	"testing"
)

func TestStatusNames(t *testing.T) {
	for status, want := range map[Status]string{
		0: "CL_SUCCESS", -5: "CL_OUT_OF_RESOURCES", -11: "CL_BUILD_PROGRAM_FAILURE", -30: "CL_INVALID_VALUE",
		-46: "CL_INVALID_KERNEL_NAME", -54: "CL_INVALID_WORK_GROUP_SIZE", -64: "CL_INVALID_PROPERTY",
		-1001: "CL_PLATFORM_NOT_FOUND_KHR", -15: "status -15", -65: "status -65", 1: "status 1",
	} {
		if got := status.String(); got != want {
			t.Errorf("status %d is %q, want %q", status, got, want)
		}
	}
}

func TestWiden(t *testing.T) {
	for _, c := range []struct {
		i        int
		evenWord bool
		want     []uintptr
	}{
		{1, false, []uintptr{1, 2, 0, 3, 4}},
		{1, true, []uintptr{1, 0, 2, 0, 3, 4}},
		{2, true, []uintptr{1, 2, 3, 0, 4}},
		{3, true, []uintptr{1, 2, 3, 0, 4, 0}},
	} {
		if got := widen([]uintptr{1, 2, 3, 4}, c.i, c.evenWord); !slices.Equal(got, c.want) {
			t.Errorf("argument %d, even word %v: %v, want %v", c.i, c.evenWord, got, c.want)
		}
	}
}

func TestGPUsComeFirst(t *testing.T) {
	devices := []Device{
		{Name: "processor", ComputeUnits: 256, ClockMHz: 4000},
		{Name: "integrated", GPU: true, UnifiedMemory: true, ComputeUnits: 96, ClockMHz: 1400},
		{Name: "small", GPU: true, ComputeUnits: 20, ClockMHz: 1500},
		{Name: "large", GPU: true, ComputeUnits: 132, ClockMHz: 1500},
	}
	slices.SortStableFunc(devices, betterFirst)
	for i, want := range []string{"large", "small", "integrated", "processor"} {
		if devices[i].Name != want {
			t.Errorf("device %d is %s, want %s", i, devices[i].Name, want)
		}
	}
}

func TestVendors(t *testing.T) {
	for name, want := range map[string]Vendor{
		"NVIDIA Corporation": NVIDIA, "Advanced Micro Devices, Inc.": AMD, "Intel(R) Corporation": Intel,
		"QUALCOMM": Qualcomm, "ARM": ARM, "Apple": Apple, "Oclgrind": OtherVendor,
	} {
		if got := vendorOf(name); got != want {
			t.Errorf("%s is vendor %d, want %d", name, got, want)
		}
	}
}

func TestMissingLibrary(t *testing.T) {
	var table [funcCount]uintptr
	err := loadFirst([]string{t.TempDir() + "/libOpenCL.so"}, &table)
	if err == nil || !strings.Contains(err.Error(), "loading the OpenCL library") {
		t.Errorf("got %v", err)
	}
}
