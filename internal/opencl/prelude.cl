// This text comes before every program. The host defines:
//   ELEM      the OpenCL type of the Go type that the program is built for
//   REAL      float or double, if that type is a float or a complex number
//   INDEX     long where the device has 64-bit addresses and integers, else int
//   FLOAT64   1 if the program uses doubles
//   FAST_FMA  1 if fma() is one instruction
//   CUT_LAUNCHES  1 if a grid may be cut into several launches

#if FLOAT64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)

typedef ELEM elem;

// idx counts the elements of any buffer. It matches opencl.Index on the host.
typedef INDEX idx;

#ifdef REAL
typedef REAL real;
typedef PASTE(REAL, 2) real2;
typedef PASTE(REAL, 4) real4;
typedef PASTE(REAL, 8) real8;
typedef PASTE(REAL, 16) real16;
#endif

// MAD is a*b + c at the device's best speed. Its operands have one type.
#if FAST_FMA
#define MAD(a, b, c) fma(a, b, c)
#else
#define MAD(a, b, c) ((a) * (b) + (c))
#endif

// GROUP_ID is the group's place in the whole grid, also when that is cut into several launches.
#if CUT_LAUNCHES
#define GROUP_ID(dim) (get_global_id(dim) / get_local_size(dim))
#else
#define GROUP_ID(dim) get_group_id(dim)
#endif

// A view arrives as two parameters: its buffer, and the element where it starts. BUFFER declares both, and SEEK
// adds them up. RESTRICT is BUFFER for a view that no in-place argument can alias.
#define BUFFER(type, name) __global type *name, const idx name##_offset
#define RESTRICT(type, name) __global type *restrict name, const idx name##_offset
#define SEEK(name) name += name##_offset
