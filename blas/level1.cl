// Operations on vectors. All are limited by memory bandwidth, so each work-item moves whole vecs, and neighbouring
// items move neighbouring ones.

// axpby sets y to alpha*x + beta*y, one vec to an item. A zero factor's vector is not read.
KERNEL void axpby(idx n, real alpha, BUFFER(const real, x), real beta, BUFFER(real, y)) {
    SEEK(x);
    SEEK(y);
    idx i = (idx)get_global_id(0) * VEC;
    if (i + VEC > n) {
        for (; i < n; i++) {
            update(y + i, alpha != 0 ? alpha * x[i] : 0, beta);
        }
    } else if (alpha != 0 && beta != 0) {
        store(y + i, alpha * load(x + i) + beta * load(y + i));
    } else if (alpha != 0) {
        store(y + i, alpha * load(x + i));
    } else if (beta != 0) {
        store(y + i, beta * load(y + i));
    } else {
        store(y + i, (vec)(0));
    }
}

// The reductions run just enough groups to fill the device. Their items stride through the
// whole vecs, and the first few take one each of the elements that are left.

// dot_sums writes each group's share of the dot product of x and y to sums.
KERNEL void dot_sums(idx n, BUFFER(const real, x), BUFFER(const real, y), BUFFER(real, sums)) {
    __local real scratch[GROUP];
    SEEK(x);
    SEEK(y);
    SEEK(sums);
    const idx item = get_global_id(0);
    const idx stride = get_global_size(0) * VEC;
    const idx whole = n - n % VEC;

    vec lanes = 0;
#pragma unroll 4
    for (idx i = item * VEC; i < whole; i += stride) {
        lanes += load(x + i) * load(y + i);
    }
    real sum = sum_lanes(lanes);
    if (whole + item < n) {
        sum += x[whole + item] * y[whole + item];
    }

    sum = sum_team(scratch, sum, GROUP);
    if (get_local_id(0) == 0) {
        sums[get_group_id(0)] = sum;
    }
}

#if FLOAT64
#define SMALL 0x1p-400
#define BIG 0x1p400
#else
#define SMALL 0x1p-50f
#define BIG 0x1p40f
#endif

// Squares holds a sum of squares in three parts, so that none overflows or underflows (Blue,
// ACM TOMS 4, 1978). Elements below SMALL are multiplied by scale before they are squared,
// and those above BIG are divided by it. The host passes scale, a power of two.
typedef struct {
    real small, medium, big;
} Squares;

void add_square(Squares *s, real x, real scale) {
    const real size = fabs(x);
    if (size > BIG) {
        const real scaled = x * (1 / scale);
        s->big += scaled * scaled;
    } else if (size < SMALL) {
        const real scaled = x * scale;
        s->small += scaled * scaled;
    } else {
        s->medium += x * x; // NaNs come here
    }
}

// square_sums writes each group's share of the Squares of x to three elements of sums.
KERNEL void square_sums(idx n, real scale, BUFFER(const real, x), BUFFER(real, sums)) {
    __local real scratch[GROUP];
    SEEK(x);
    SEEK(sums);
    const idx item = get_global_id(0);
    const idx stride = get_global_size(0) * VEC;
    const idx whole = n - n % VEC;

    Squares s = {0, 0, 0};
#pragma unroll 4
    for (idx i = item * VEC; i < whole; i += stride) {
        real lanes[VEC];
        unpack(lanes, load(x + i));
#pragma unroll
        for (int j = 0; j < VEC; j++) {
            add_square(&s, lanes[j], scale);
        }
    }
    if (whole + item < n) {
        add_square(&s, x[whole + item], scale);
    }

    s.small = sum_team(scratch, s.small, GROUP);
    barrier(CLK_LOCAL_MEM_FENCE);
    s.medium = sum_team(scratch, s.medium, GROUP);
    barrier(CLK_LOCAL_MEM_FENCE);
    s.big = sum_team(scratch, s.big, GROUP);
    if (get_local_id(0) == 0) {
        sums += 3 * get_group_id(0);
        sums[0] = s.small;
        sums[1] = s.medium;
        sums[2] = s.big;
    }
}
