// A packed matrix is row-major, with rows of a multiple of four elements. The host defines
//
//   BFLOAT16  1 if an element is the upper half of a float
//   ROWS      the rows of C that packed_product computes
//   DEPTH     the columns of A that it keeps in local memory

#if BFLOAT16
typedef ushort stored;
typedef ushort4 stored4;

// narrow rounds to nearest, with ties to even.
stored narrow(real x) {
    const uint bits = as_uint(x);
    return isnan(x) ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

real4 widen(stored4 x) { return as_float4(convert_uint4(x) << 16); }
#else
typedef real stored;
typedef real4 stored4;

stored narrow(real x) { return x; }
real4 widen(stored4 x) { return x; }
#endif

// pack_matrix copies a k×n matrix whose rows and columns lie the given steps apart.
KERNEL void pack_matrix(idx k, idx n, idx width, BUFFER(stored, to), BUFFER(const real, b), idx row_step, idx column_step) {
    const idx i = get_global_id(0), row = i / width, column = i % width;
    if (row < k) {
        to[to_offset + i] = narrow(column < n ? b[b_offset + row * row_step + column * column_step] : 0);
    }
}

// widen_matrix makes a plain matrix of a packed one, four elements to an item.
KERNEL void widen_matrix(idx fours, BUFFER(real, to), BUFFER(const stored, from)) {
    const idx i = get_global_id(0);
    if (i < fours) {
        ((__global real4 *)(to + to_offset))[i] = widen(((__global const stored4 *)(from + from_offset))[i]);
    }
}

#define LOADS (ROWS < 16 ? 16 : 8) // in flight, as far as the sums leave registers

// packed_product is for a rounded B and an A of at most ROWS rows, where reading B is what takes the time. Each item has four columns
// of C, and each group a part of k that is depth long. The parts go to consecutive m×n matrices, which merge adds.
KERNEL void packed_product(int m, idx n, idx k, idx width, idx depth, BUFFER(const real, a), idx lda,
                           BUFFER(const stored, b), BUFFER(real, sums)) {
    __local real factors[DEPTH][ROWS] __attribute__((aligned(16)));
    SEEK(a);
    SEEK(b);
    const idx groups = (width - 1) / (4 * GROUP) + 1; // in each part
    const idx part = GROUP_ID(0) / groups;
    const idx column = ((GROUP_ID(0) - part * groups) * GROUP + get_local_id(0)) * 4;
    const idx end = part * depth + min(depth, k - part * depth);
    b += min(column, width - 4);

    real4 sum[ROWS];
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
        sum[i] = 0;
    }
    for (idx front = part * depth; front < end; front += DEPTH) {
        const int count = min((idx)DEPTH, end - front);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int e = get_local_id(0); e < DEPTH * ROWS; e += GROUP) {
            const int p = e / ROWS, i = e % ROWS;
            factors[p][i] = p < count && i < m ? a[i * lda + front + p] : 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int p = 0; p < count; p += LOADS) {
            stored4 loaded[LOADS];
#pragma unroll
            for (int j = 0; j < LOADS; j++) {
                loaded[j] = p + j < count ? *(__global const stored4 *)(b + (front + p + j) * width) : (stored4)(0);
            }
#pragma unroll
            for (int j = 0; j < LOADS; j++) {
#pragma unroll
                for (int i = 0; i < ROWS; i++) {
                    sum[i] = MAD(widen(loaded[j]), (real4)(factors[p + j][i]), sum[i]);
                }
            }
        }
    }

    sums += sums_offset + part * m * n + column;
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
        const real lanes[4] = {sum[i].x, sum[i].y, sum[i].z, sum[i].w};
        if (i < m && n % 4 == 0 && column < n) {
            *(__global real4 *)(sums + i * n) = sum[i];
        } else if (i < m) {
#pragma unroll
            for (int j = 0; j < 4; j++) {
                if (column + j < n) {
                    sums[i * n + j] = lanes[j];
                }
            }
        }
    }
}
