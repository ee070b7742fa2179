// Tiled matrix multiplication: C = alpha*op(A)*op(B) + beta*C, row-major.
//
// A group computes a TILE_M×TILE_N tile of C, and each of its work-items keeps ITEM_M×ITEM_N of those sums in
// registers. The group steps along k by TILE_K, and a slab is the part of A or B that one step reads. Slabs are
// double-buffered: while the group multiplies one pair from local memory, it loads the next through registers into a
// second local buffer, so a step costs one barrier and no waiting.
//
// The loop checks no bounds. Rows and columns beyond the matrix repeat its last ones, and
// their sums are never stored. The slab that k leaves incomplete goes first, padded with zeros.
//
// Besides those sizes, all powers of two, the host defines
//
//   ALONG_K_A, ALONG_K_B  1 if neighbours in that operand's memory are neighbours along k
//   PIPELINED             1 for large tiles, whose few resident items must hide latency themselves
//   NARROW                1 if an int can index A and B, which saves registers

#if NARROW
typedef int offset_t;
#else
typedef idx offset_t;
#endif

// Each warp of 32 items, which a GPU runs in lockstep, covers a compact LANES_M×LANES_N patch, so that it reads few
// distinct words of local memory. An item's sums are VEC×VEC blocks, a patch apart.
#define LANES_M (TILE_N < 8 * ITEM_N ? 8 : 4)
#define LANES_N (32 / LANES_M)
#define PATCHES_N (TILE_N / (LANES_N * ITEM_N))

// In local memory a slab is TILE_K rows. A vec of padding in each row avoids bank conflicts.
#define PITCH_A (TILE_M + VEC)
#define PITCH_B (TILE_N + VEC)
#define SLAB_A (TILE_K * PITCH_A)
#define SLAB_B (TILE_K * PITCH_B)

// The number of elements of a slab that each item copies from global to local memory.
#define SHARE_A (TILE_M * TILE_K / GROUP)
#define SHARE_B (TILE_N * TILE_K / GROUP)

// The number of elements in one global load.
#define WIDTH_A (ALIGNED && SHARE_A >= VEC ? VEC : 1)
#define WIDTH_B (ALIGNED && SHARE_B >= VEC ? VEC : 1)

// A Layout says how the group loads the slabs of one operand. Its fields are constants, so
// each function that takes one compiles to straight code.
typedef struct {
    int size;    // TILE_M or TILE_N
    int along_k; // ALONG_K_A or ALONG_K_B
    int width;   // WIDTH_A or WIDTH_B
} Layout;

#define INLINE __attribute__((always_inline))
#define MAX_SHARE (SHARE_A > SHARE_B ? SHARE_A : SHARE_B)

// EACH_LOAD counts to a bound that the preprocessor knows, so that every compiler unrolls it.
#define EACH_LOAD(i, l) for (int i = 0; i < MAX_SHARE; i++) if (i < (l).size * TILE_K / GROUP / (l).width)

// load_position returns where in the slab this item's i-th load starts: x across the tile, y along k.
INLINE int2 load_position(Layout l, int i) {
    const uint run = l.along_k ? TILE_K : l.size;
    const uint mine = (uint)get_local_id(0) * l.width;
    const uint before = i * GROUP * l.width;
    const int line = mine / run + before / run;
    const int within = mine % run + before % run;
    return l.along_k ? (int2)(line, within) : (int2)(within, line);
}

// locate finds the offsets of this item's loads, for a tile with `left` rows or columns
// between its start and the matrix's edge.
INLINE void load_offsets(Layout l, offset_t *offset, idx left, idx ld) {
#pragma unroll
    EACH_LOAD(i, l) {
        const int2 at = load_position(l, i);
        if (l.along_k) {
            offset[i] = min((idx)at.x, left - 1) * ld + at.y;
        } else {
            offset[i] = at.y * ld + min((idx)at.x, left - l.width);
        }
    }
}

// fetch loads this item's share of a slab that is `depth` deep, and zeros beyond that.
INLINE void load_global(Layout l, real *share, __global const real *slab, const offset_t *offset, int depth) {
#pragma unroll
    EACH_LOAD(i, l) {
        const bool inside = depth == TILE_K || load_position(l, i).y < depth;
        if (l.width == 1) {
            share[i] = inside ? slab[offset[i]] : 0;
        } else {
            unpack(share + i * VEC, inside ? *(__global const vec *)(slab + offset[i]) : (vec)(0));
        }
    }
}

// deposit stores this item's share of a slab in local memory.
INLINE void store_local(Layout l, __local real *slab, const real *share) {
    const int pitch = l.size + VEC;
#pragma unroll
    EACH_LOAD(i, l) {
        const int2 at = load_position(l, i);
        __local real *to = slab + at.y * pitch + at.x;
        if (l.width == 1) {
            *to = share[i];
        } else if (l.along_k) {
#pragma unroll
            for (int j = 0; j < VEC; j++) {
                to[j * pitch] = share[i * VEC + j];
            }
        } else {
            *(__local vec *)to = pack(share + i * VEC);
        }
    }
}

// A Fragments holds what an item multiplies for one k: a piece of a column of A and of a row of B.
typedef struct {
    real a[ITEM_M];
    real b[ITEM_N];
} Fragments;

INLINE void read_fragments(Fragments *f, __local const real *a, __local const real *b) {
#pragma unroll
    for (int i = 0; i < ITEM_M; i += VEC) {
        unpack(f->a + i, *(__local const vec *)(a + i * LANES_M));
    }
#pragma unroll
    for (int j = 0; j < ITEM_N; j += VEC) {
        unpack(f->b + j, *(__local const vec *)(b + j * LANES_N));
    }
}

// accumulate adds the outer product of the fragments to the sums. It takes the rows in serpentine order, so that
// each step shares an operand with the one before.
INLINE void accumulate(real *sums, const Fragments *f) {
#pragma unroll
    for (int i = 0; i < ITEM_M; i++) {
#pragma unroll
        for (int step = 0; step < ITEM_N; step++) {
            const int j = i % 2 ? ITEM_N - 1 - step : step;
            sums[i * ITEM_N + j] = MAD(f->a[i], f->b[j], sums[i * ITEM_N + j]);
        }
    }
}

// multiply_slab accumulates the whole of a slab.
INLINE void multiply_slab(real *sums, __local const real *a, __local const real *b) {
#pragma unroll
    for (int p = 0; p < TILE_K; p++) {
        Fragments f;
        read_fragments(&f, a + p * PITCH_A, b + p * PITCH_B);
        accumulate(sums, &f);
    }
}

// write_sums updates this item's elements of C. They start at c, which has `rows` rows and
// `columns` columns between it and the matrix's edges.
INLINE void write_sums(__global real *c, idx ldc, idx rows, idx columns,
                       real alpha, const real *sums, real beta) {
#pragma unroll
    for (int i = 0; i < ITEM_M; i++) {
        const int row = i / VEC * VEC * LANES_M + i % VEC;
#pragma unroll
        for (int j = 0; j < ITEM_N; j += VEC) {
            const int column = j * LANES_N;
            const real *sum = sums + i * ITEM_N + j;
#if ALIGNED
            if (row < rows && column < columns) {
                __global real *to = c + row * ldc + column;
                vec value = alpha * pack(sum);
                if (beta != 0) {
                    value += beta * load(to);
                }
                store(to, value);
            }
#else
#pragma unroll
            for (int lane = 0; lane < VEC; lane++) {
                if (row < rows && column + lane < columns) {
                    update(c + row * ldc + column + lane, alpha * sum[lane], beta);
                }
            }
#endif
        }
    }
}

// gemm gives each group a tile, counted row by row through a batch of matrices.
// The matrix with index `last` is k_last deep, which lets a batch stand for the parts of one
// deep product.
KERNEL void gemm(idx m, idx n, idx k, idx last, idx k_last, real alpha,
                 RESTRICT(const real, a), idx lda, idx a_stride,
                 RESTRICT(const real, b), idx ldb, idx b_stride,
                 real beta, BUFFER(real, c), idx ldc, idx c_stride) {
    __local vec memory_a[2 * SLAB_A / VEC];
    __local vec memory_b[2 * SLAB_B / VEC];
    __local real *slabs_a = (__local real *)memory_a;
    __local real *slabs_b = (__local real *)memory_b;
    const Layout layout_a = {TILE_M, ALONG_K_A, WIDTH_A};
    const Layout layout_b = {TILE_N, ALONG_K_B, WIDTH_B};

    SEEK(a);
    SEEK(b);
    SEEK(c);

    // The group's tile.
    const idx tile = GROUP_ID(0);
    const idx tiles_m = (m - 1) / TILE_M + 1;
    const idx tiles_n = (n - 1) / TILE_N + 1;
    const idx matrix = tile / tiles_n / tiles_m;
    const idx top = tile / tiles_n % tiles_m * TILE_M;
    const idx left = tile % tiles_n * TILE_N;
    const idx a_step = ALONG_K_A ? 1 : lda;
    const idx b_step = ALONG_K_B ? 1 : ldb;
    a += matrix * a_stride + top * (ALONG_K_A ? lda : 1);
    b += matrix * b_stride + left * (ALONG_K_B ? ldb : 1);
    if (matrix == last) {
        k = k_last;
    }

    // The item's corner in the tile. Each four lanes form a square, which lets NVIDIA's GPUs
    // merge their reads of local memory.
    const uint patch = get_local_id(0) / 32;
    const uint lane = get_local_id(0) % 32;
    const int row = patch / PATCHES_N * LANES_M * ITEM_M + (lane / (2 * LANES_N) * 2 + lane % 2) * VEC;
    const int column = patch % PATCHES_N * LANES_N * ITEM_N + lane / 2 % LANES_N * VEC;

    offset_t offset_a[SHARE_A], offset_b[SHARE_B];
    real share_a[SHARE_A], share_b[SHARE_B];
    load_offsets(layout_a, offset_a, m - top, lda);
    load_offsets(layout_b, offset_b, n - left, ldb);

    const int depth = (k - 1) % TILE_K + 1;
    load_global(layout_a, share_a, a, offset_a, depth);
    load_global(layout_b, share_b, b, offset_b, depth);
    store_local(layout_a, slabs_a, share_a);
    store_local(layout_b, slabs_b, share_b);
    a += depth * a_step;
    b += depth * b_step;
    barrier(CLK_LOCAL_MEM_FENCE);

    real sums[ITEM_M * ITEM_N];
#pragma unroll
    for (int i = 0; i < ITEM_M * ITEM_N; i++) {
        sums[i] = 0;
    }

    int current = 0; // the local buffer that holds the current slab
#if PIPELINED
    // The fragments for the next k are read while those for this one are multiplied, even across the barrier. The
    // last slab is handled after the loop, which keeps the loop free of branches.
    Fragments fragments[2];
    read_fragments(&fragments[0], slabs_a + row, slabs_b + column);
    for (offset_t rest = k - depth; rest > 0; rest -= TILE_K) {
        load_global(layout_a, share_a, a, offset_a, TILE_K);
        load_global(layout_b, share_b, b, offset_b, TILE_K);
        a += TILE_K * a_step;
        b += TILE_K * b_step;
#pragma unroll
        for (int p = 1; p < TILE_K; p++) {
            read_fragments(&fragments[p % 2], slabs_a + current * SLAB_A + p * PITCH_A + row,
                           slabs_b + current * SLAB_B + p * PITCH_B + column);
            accumulate(sums, &fragments[(p - 1) % 2]);
        }
        current ^= 1;
        store_local(layout_a, slabs_a + current * SLAB_A, share_a);
        store_local(layout_b, slabs_b + current * SLAB_B, share_b);
        barrier(CLK_LOCAL_MEM_FENCE);
        read_fragments(&fragments[0], slabs_a + current * SLAB_A + row, slabs_b + current * SLAB_B + column);
        accumulate(sums, &fragments[1]);
    }
    multiply_slab(sums, slabs_a + current * SLAB_A + row, slabs_b + current * SLAB_B + column);
#else
    for (offset_t rest = k - depth; rest >= 0; rest -= TILE_K) {
        if (rest > 0) {
            load_global(layout_a, share_a, a, offset_a, TILE_K);
            load_global(layout_b, share_b, b, offset_b, TILE_K);
            a += TILE_K * a_step;
            b += TILE_K * b_step;
        }
        multiply_slab(sums, slabs_a + current * SLAB_A + row, slabs_b + current * SLAB_B + column);
        current ^= 1;
        store_local(layout_a, slabs_a + current * SLAB_A, share_a);
        store_local(layout_b, slabs_b + current * SLAB_B, share_b);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#endif

    c += matrix * c_stride + (top + row) * ldc + left + column;
    write_sums(c, ldc, m - top - row, n - left - column, alpha, sums, beta);
}
