package cl

import "strconv"

// A Status is an OpenCL error code.
type Status int32

// The statuses that callers tell apart.
const (
	Success                    Status = 0
	DeviceNotFound             Status = -1
	DeviceNotAvailable         Status = -2
	MemObjectAllocationFailure Status = -4
	OutOfResources             Status = -5
	OutOfHostMemory            Status = -6
	BuildProgramFailure        Status = -11
	MapFailure                 Status = -12
	PlatformNotFound           Status = -1001
)

// The names of the statuses from 0 down, and from firstInvalid down, as in cl.h.
var (
	failureNames = [...]string{
		"SUCCESS", "DEVICE_NOT_FOUND", "DEVICE_NOT_AVAILABLE", "COMPILER_NOT_AVAILABLE",
		"MEM_OBJECT_ALLOCATION_FAILURE", "OUT_OF_RESOURCES", "OUT_OF_HOST_MEMORY", "PROFILING_INFO_NOT_AVAILABLE",
		"MEM_COPY_OVERLAP", "IMAGE_FORMAT_MISMATCH", "IMAGE_FORMAT_NOT_SUPPORTED", "BUILD_PROGRAM_FAILURE",
		"MAP_FAILURE", "MISALIGNED_SUB_BUFFER_OFFSET", "EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST",
	}
	invalidNames = [...]string{
		"VALUE", "DEVICE_TYPE", "PLATFORM", "DEVICE", "CONTEXT", "QUEUE_PROPERTIES", "COMMAND_QUEUE", "HOST_PTR",
		"MEM_OBJECT", "IMAGE_FORMAT_DESCRIPTOR", "IMAGE_SIZE", "SAMPLER", "BINARY", "BUILD_OPTIONS", "PROGRAM",
		"PROGRAM_EXECUTABLE", "KERNEL_NAME", "KERNEL_DEFINITION", "KERNEL", "ARG_INDEX", "ARG_VALUE", "ARG_SIZE",
		"KERNEL_ARGS", "WORK_DIMENSION", "WORK_GROUP_SIZE", "WORK_ITEM_SIZE", "GLOBAL_OFFSET", "EVENT_WAIT_LIST",
		"EVENT", "OPERATION", "GL_OBJECT", "BUFFER_SIZE", "MIP_LEVEL", "GLOBAL_WORK_SIZE", "PROPERTY",
	}
)

const firstInvalid = -30

func (s Status) String() string {
	switch {
	case s <= 0 && s > -Status(len(failureNames)):
		return "CL_" + failureNames[-s]
	case s <= firstInvalid && s > firstInvalid-Status(len(invalidNames)):
		return "CL_INVALID_" + invalidNames[firstInvalid-s]
	case s == PlatformNotFound:
		return "CL_PLATFORM_NOT_FOUND_KHR"
	}
	return "status " + strconv.Itoa(int(s))
}

// An Error is a failed call into the driver.
type Error struct {
	Func   Func
	Status Status
	Log    string // the compiler's output, after a failed build
}

func (e *Error) Error() string {
	text := e.Func.String() + ": " + e.Status.String()
	if e.Log != "" {
		text += "\n" + e.Log
	}
	return text
}

// OutOfMemory reports whether the call failed for want of memory. Outside an allocation, CL_OUT_OF_RESOURCES is how
// drivers report a crashed kernel.
func (e *Error) OutOfMemory() bool {
	return e.Status == MemObjectAllocationFailure || e.Status == OutOfHostMemory ||
		e.Status == MapFailure || e.Status == OutOfResources && e.Func == CreateBuffer
}

func check(f Func, s Status) error {
	if s == Success {
		return nil
	}
	return &Error{Func: f, Status: s}
}

func hasStatus(err error, s Status) bool {
	e, ok := err.(*Error)
	return ok && e.Status == s
}
