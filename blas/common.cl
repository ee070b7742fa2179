// What every kernel of the package shares. The host puts this file first, and defines
//
//   GROUP    the number of work-items in a group, a power of two
//   ALIGNED  1 if every vec that load and store touch starts at a multiple of 16 bytes

// A vec is 16 bytes, the widest load that desktop and mobile GPUs issue at once.
#if FLOAT64
typedef real2 vec;
#define VEC 2
#define LOAD_UNALIGNED vload2
#define STORE_UNALIGNED vstore2
#else
typedef real4 vec;
#define VEC 4
#define LOAD_UNALIGNED vload4
#define STORE_UNALIGNED vstore4
#endif

#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))

vec load(__global const real *p) {
#if ALIGNED
    return *(__global const vec *)p;
#else
    return LOAD_UNALIGNED(0, p);
#endif
}

void store(__global real *p, vec v) {
#if ALIGNED
    *(__global vec *)p = v;
#else
    STORE_UNALIGNED(v, 0, p);
#endif
}

// unpack copies the lanes of v to VEC private variables.
void unpack(real *to, vec v) {
    to[0] = v.x;
    to[1] = v.y;
#if VEC == 4
    to[2] = v.z;
    to[3] = v.w;
#endif
}

// pack is the inverse of unpack.
vec pack(const real *from) {
#if VEC == 4
    return (vec)(from[0], from[1], from[2], from[3]);
#else
    return (vec)(from[0], from[1]);
#endif
}

real sum_lanes(vec v) {
#if VEC == 4
    return (v.x + v.y) + (v.z + v.w);
#else
    return v.x + v.y;
#endif
}

// sum_team adds value over each team, and returns the sum to the team's first work-item. A team is size consecutive
// work-items, where size is a power of two. Every item of the group must call it.
real sum_team(__local real *scratch, real value, int size) {
    const int item = get_local_id(0);
    scratch[item] = value;
    for (int step = size / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if ((item & (size - 1)) < step) {
            value += scratch[item + step];
            scratch[item] = value;
        }
    }
    return value;
}

// update sets *out to value + beta * *out, without reading *out if beta is zero.
void update(__global real *out, real value, real beta) {
    if (beta != 0) {
        value += beta * *out;
    }
    *out = value;
}
