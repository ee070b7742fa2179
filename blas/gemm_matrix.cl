// Matrix multiplication on matrix units (NVIDIA's tensor cores): C = alpha*op(A)*op(B) + beta*C, row-major.
//
// A group computes a TILE_M×TILE_N tile of C, and each warp a patch of it, in blocks of 16×8. The group steps along k
// by TILE_K, and a slab is the part of A or B that one step reads. Local memory holds STAGES pairs of slabs, and
// asynchronous copies fill the others while the group multiplies one pair. Whatever lies beyond a matrix is zero there.
//
// The units multiply float64 exactly as a multiply-add does. Of a float32 they read only 11 bits (TF32), so each is
// split into a high and a low part, and three products of parts stand for the whole, within 6·2^-23 of it. The units
// round their sums toward zero, so those of 16 terms are added up outside them (Ootomo and Yokota, 2022). Infinities,
// NaNs and numbers below TINY cannot be split. A tile that meets one is computed again by multiply-adds, and so is every
// tile where the instruction is missing.
//
// The host defines the sizes and ALONG_K_A and ALONG_K_B as for gemm.cl, and STAGES.

// A block's product takes 8 terms. A lane holds rows lane/4 and lane/4 + 8 of each block, and two columns from
// lane%4*2 on.
#define BLOCK_K 8
#define BLOCKS_M (ITEM_M / 2)
#define BLOCKS_N (ITEM_N / 2)
#define PATCH_M (16 * BLOCKS_M)
#define PATCH_N (8 * BLOCKS_N)

// A slab keeps its operand's order. Its rows are padded so that a warp's lanes read different banks.
#define PITCH(size, along_k) ((along_k) ? TILE_K + 4 : (size) + 2 * VEC)
#define SLAB(size, along_k) (((along_k) ? (size) : TILE_K) * PITCH(size, along_k))
#define SLAB_A SLAB(TILE_M, ALONG_K_A)
#define STAGE (SLAB_A + SLAB(TILE_N, ALONG_K_B))
#define AT(x, k, size, along_k) ((along_k) ? (x) * PITCH(size, 1) + (k) : (k) * PITCH(size, 0) + (x))
#define AT_A(row, k) AT(row, k, TILE_M, ALONG_K_A)
#define AT_B(k, column) AT(column, k, TILE_N, ALONG_K_B)

#if ALIGNED
typedef vec copied;
#else
typedef real copied;
#endif
#define WIDTH (ALIGNED ? VEC : 1)

#define INLINE __attribute__((always_inline))
#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)
#define HAS_UNITS (WARP_FORM == PTX_WARPS)

// An Operand is what is left of A or B for a group.
typedef struct {
    __global const real *next; // this item's first element of the next slab
    idx ld;
    int across;                // rows of op(A), or columns of op(B), from the tile's start to the edge
} Operand;

// The items copy a slab in the order of memory, some whole lines at a time.
#define RUN(size, along_k) ((along_k) ? TILE_K : (size))
#define FIRST_LINE(size, along_k) ((int)(item_id() * WIDTH / RUN(size, along_k)))
#define WITHIN_LINE(size, along_k) ((int)(item_id() * WIDTH % RUN(size, along_k)))

INLINE Operand operand_at(__global const real *matrix, idx ld, idx first, idx count, const int size, const int along_k) {
    matrix += first * (along_k ? ld : 1) + FIRST_LINE(size, along_k) * ld + WITHIN_LINE(size, along_k);
    const Operand o = {matrix, ld, (int)min(count - first, (idx)size)};
    return o;
}

// copy_slab starts one of so many parts of the copy of an operand's next slab, of which depth terms exist.
INLINE void copy_slab(__local real *slab, Operand *o, int depth, const int part, const int parts, const int size, const int along_k) {
    const int lines = GROUP * WIDTH / RUN(size, along_k), line = FIRST_LINE(size, along_k), within = WITHIN_LINE(size, along_k);
    const int lines_left = within < (along_k ? depth : o->across) ? (along_k ? o->across : depth) - line : 0;
    const int copies = size * TILE_K / GROUP / WIDTH;
    slab += line * PITCH(size, along_k) + within;
    EACH(i, (TILE_M + TILE_N) * TILE_K / GROUP) {
        if (i < copies && i * parts / copies == part) {
            copy_async(copied, slab + i * lines * PITCH(size, along_k), o->next, i * lines < lines_left);
            o->next += lines * o->ld;
        }
    }
    if (along_k && part == parts - 1) {
        o->next += TILE_K - size * o->ld;
    }
}

INLINE void copy_stage(__local real *stage, Operand *a, Operand *b, int depth, const int part, const int parts) {
    copy_slab(stage, a, depth, part, parts, TILE_M, ALONG_K_A);
    copy_slab(stage + SLAB_A, b, depth, part, parts, TILE_N, ALONG_K_B);
    if (part == parts - 1) {
        commit_copies();
    }
}

// Sums are an item's elements of C.
typedef struct {
    real of[BLOCKS_M][BLOCKS_N][4];
    uint least; // see split
} Sums;

// These are where the warp's patch starts in the tile, and how far element e of an item's block (i, j) is from its first.
#define PATCH_ROW (warp_id() / (TILE_N / PATCH_N) * PATCH_M)
#define PATCH_COLUMN (warp_id() % (TILE_N / PATCH_N) * PATCH_N)
#define ROW_OF(i, e) (16 * (i) + 8 * ((e) / 2))
#define COLUMN_OF(j, e) (8 * (j) + (e) % 2)

// start_tile clears the sums and starts to fill all the stages but one.
INLINE void start_tile(Sums *sums, __local real *stages, Operand *a, Operand *b, int k) {
    EACH(i, BLOCKS_M) EACH(j, BLOCKS_N) EACH(e, 4) {
        sums->of[i][j][e] = 0;
    }
    sums->least = UINT_MAX;
    EACH(s, STAGES - 1) {
        copy_stage(stages + s * STAGE, a, b, k - s * TILE_K, 0, 1);
    }
}

#define NEXT_STAGE(s) ((s) == STAGES - 1 ? 0 : (s) + 1)

// multiply_plainly sets the sums to the product of a and b over k terms, by multiply-adds.
INLINE void multiply_plainly(Sums *sums, __local real *stages, Operand a, Operand b, int k) {
    start_tile(sums, stages, &a, &b, k);
#pragma unroll 1
    for (int current = 0, vacant = STAGES - 1; k > 0; k -= TILE_K, vacant = current, current = NEXT_STAGE(current)) {
        await_copies(STAGES - 2);
        barrier(CLK_LOCAL_MEM_FENCE);
        copy_stage(stages + vacant * STAGE, &a, &b, k - (STAGES - 1) * TILE_K, 0, 1);
        __local const real *x = stages + current * STAGE + AT_A(PATCH_ROW + lane_id() / 4, 0);
        __local const real *y = stages + current * STAGE + SLAB_A + AT_B(0, PATCH_COLUMN + lane_id() % 4 * 2);
#pragma unroll 2
        for (int p = 0; p < TILE_K; p++, x += AT_A(0, 1), y += AT_B(1, 0)) {
            EACH(i, BLOCKS_M) EACH(j, BLOCKS_N) EACH(e, 4) {
                sums->of[i][j][e] = MAD(x[AT_A(ROW_OF(i, e), 0)], y[AT_B(0, COLUMN_OF(j, e))], sums->of[i][j][e]);
            }
        }
    }
    await_copies(0);
}

#if HAS_UNITS
// A slab is multiplied in steps. Each takes one row of the patch's blocks through a chain of blocks along k.
#define CHAIN (FLOAT64 ? 1 : 2)
#define CHAINS (TILE_K / BLOCK_K / CHAIN)
#define STEPS (CHAINS * BLOCKS_M)

// Fragments are the elements of A and B that the instruction wants from a lane in one step.
typedef struct {
    real a[CHAIN][4], b[CHAIN][BLOCKS_N][2];
} Fragments;

// load_fragments leaves those of B as they are within a chain.
INLINE void load_fragments(Fragments *f, __local const real *stage, const int step) {
    __local const real *a = stage + AT_A(PATCH_ROW + lane_id() / 4, lane_id() % 4);
    __local const real *b = stage + SLAB_A + AT_B(lane_id() % 4, PATCH_COLUMN + lane_id() / 4);
    const int i = step % BLOCKS_M, front = step / BLOCKS_M * CHAIN * BLOCK_K;
    EACH(p, CHAIN) {
        EACH(e, 4) {
            f->a[p][e] = a[AT_A(16 * i + 8 * (e % 2), front + p * BLOCK_K + 4 * (e / 2))];
        }
        EACH(j, BLOCKS_N) EACH(e, 2) if (i == 0) {
            f->b[p][j][e] = b[AT_B(front + p * BLOCK_K + 4 * e, 8 * j)];
        }
    }
}

#if FLOAT64
typedef Fragments Factors;

INLINE void prepare(Factors *factors, const Fragments *f, const int i, Sums *sums) { *factors = *f; }

INLINE void multiply_row(Sums *sums, const Factors *f, const int i) {
    EACH(p, CHAIN) EACH(j, BLOCKS_N) {
        real *d = sums->of[i][j];
        const real *a = f->a[p], *b = f->b[p][j];
        __asm__ volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                         : "+d"(d[0]), "+d"(d[1]), "+d"(d[2]), "+d"(d[3])
                         : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
    }
}
#else
typedef struct {
    uint a_high[CHAIN][4], a_low[CHAIN][4], b_high[CHAIN][BLOCKS_N][2], b_low[CHAIN][BLOCKS_N][2];
} Factors;

// split rounds x to its high part, and leaves the rest in the low one. Sums.least is the least of twice the bits of any
// magnitude, less one, so that zeros count as large.
INLINE void split(const float x, uint *high, uint *low, Sums *sums) {
    __asm__("cvt.rn.tf32.f32 %0, %1;" : "=r"(*high) : "f"(x));
    *low = as_uint(x - as_float(*high));
    sums->least = min(sums->least, 2 * as_uint(x) - 1);
}

INLINE void prepare(Factors *factors, const Fragments *f, const int i, Sums *sums) {
    EACH(p, CHAIN) {
        EACH(e, 4) {
            split(f->a[p][e], &factors->a_high[p][e], &factors->a_low[p][e], sums);
        }
        EACH(j, BLOCKS_N) EACH(e, 2) if (i == 0) {
            split(f->b[p][j][e], &factors->b_high[p][j][e], &factors->b_low[p][j][e], sums);
        }
    }
}

INLINE void multiply_add_block(float *d, const uint *a, const uint *b) {
    __asm__ volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                     : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                     : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

// multiply_row adds up a chain on the units, the small products first.
INLINE void multiply_row(Sums *sums, const Factors *f, const int i) {
    float d[BLOCKS_N][4] = {{0}};
    EACH(p, CHAIN) {
        EACH(j, BLOCKS_N) {
            multiply_add_block(d[j], f->a_low[p], f->b_high[p][j]);
        }
        EACH(j, BLOCKS_N) {
            multiply_add_block(d[j], f->a_high[p], f->b_low[p][j]);
        }
    }
    EACH(p, CHAIN) EACH(j, BLOCKS_N) {
        multiply_add_block(d[j], f->a_high[p], f->b_high[p][j]);
    }
    EACH(j, BLOCKS_N) EACH(e, 4) {
        sums->of[i][j][e] += d[j][e];
    }
}

// From TINY up, every bit of a float32 is a normal number, and so is its low part.
#define TINY 0x1p-103f

DEFINE_REDUCE(any, uint, max)

// split_failed reports whether the group has met a number that it could not split.
INLINE bool split_failed(Scratch scratch, const Sums *sums) {
    float zero = 0; // or NaN
    EACH(i, BLOCKS_M) EACH(j, BLOCKS_N) EACH(e, 4) {
        zero = MAD(sums->of[i][j][e], 0.0f, zero);
    }
    return group_any(scratch, isnan(zero) || sums->least < 2 * as_uint(TINY) - 1);
}
#endif

// multiply_on_units is multiply_plainly on the matrix units. To keep them busy, each step first loads the fragments of the
// next, and starts its share of the copies.
INLINE void multiply_on_units(Sums *sums, __local real *stages, Operand a, Operand b, int k) {
    Fragments fragments;
    Factors factors;
    start_tile(sums, stages, &a, &b, k);
    await_copies(STAGES - 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    load_fragments(&fragments, stages, 0);
#pragma unroll 1
    for (int current = 0, vacant = STAGES - 1; k > 0; k -= TILE_K) {
        EACH(step, STEPS) {
            prepare(&factors, &fragments, step % BLOCKS_M, sums);
            if (step == STEPS - 1) {
                await_copies(STAGES - 2);
                barrier(CLK_LOCAL_MEM_FENCE);
                vacant = current;
                current = NEXT_STAGE(current);
            }
            load_fragments(&fragments, stages + current * STAGE, (step + 1) % STEPS);
            if (step < STEPS - 1) {
                copy_stage(stages + vacant * STAGE, &a, &b, k - (STAGES - 1) * TILE_K, step, STEPS - 1);
            }
            multiply_row(sums, &factors, step % BLOCKS_M);
        }
    }
    await_copies(0);
}
#endif

// write_sums updates a tile of C that has so many rows and columns.
INLINE void write_sums(__global real *c, idx ldc, int rows, int columns, real alpha, const Sums *sums, real beta) {
    EACH(i, BLOCKS_M) EACH(pair, 2) EACH(j, BLOCKS_N) {
        const int row = PATCH_ROW + lane_id() / 4 + ROW_OF(i, 2 * pair), column = PATCH_COLUMN + lane_id() % 4 * 2 + COLUMN_OF(j, 0);
        real2 value = alpha * (real2)(sums->of[i][j][2 * pair], sums->of[i][j][2 * pair + 1]);
        __global real *to = c + row * ldc + column;
        if (row < rows && column < columns) {
#if ALIGNED
            if (beta != 0) {
                value += beta * *(__global real2 *)to;
            }
            *(__global real2 *)to = value;
#else
            update(to, value.x, beta);
            if (column + 1 < columns) {
                update(to + 1, value.y, beta);
            }
#endif
        }
    }
}

// gemm_matrix has the parameters of gemm in gemm.cl.
GROUP_KERNEL void gemm_matrix(idx m, idx n, idx k, idx last, idx k_last, real alpha,
                              RESTRICT(const real, a), idx lda, idx a_stride,
                              RESTRICT(const real, b), idx ldb, idx b_stride,
                              real beta, BUFFER(real, c), idx ldc, idx c_stride) {
    __local vec memory[STAGES * STAGE / VEC];
    const uint tile = GROUP_ID(0), tiles_m = (m - 1) / TILE_M + 1, tiles_n = (n - 1) / TILE_N + 1;
    const idx matrix = tile / tiles_n / tiles_m, top = (idx)(tile / tiles_n % tiles_m) * TILE_M, left = (idx)(tile % tiles_n) * TILE_N;
    const Operand rows = operand_at(a + a_offset + matrix * a_stride, lda, top, m, TILE_M, ALONG_K_A);
    const Operand columns = operand_at(b + b_offset + matrix * b_stride, ldb, left, n, TILE_N, ALONG_K_B);
    const int depth = matrix == last ? k_last : k;

    Sums sums;
    __local real *stages = (__local real *)memory;
#if !HAS_UNITS
    multiply_plainly(&sums, stages, rows, columns, depth);
#elif FLOAT64
    multiply_on_units(&sums, stages, rows, columns, depth);
#else
    DECLARE_SCRATCH(scratch);
    multiply_on_units(&sums, stages, rows, columns, depth);
    if (split_failed(scratch, &sums)) {
        multiply_plainly(&sums, stages, rows, columns, depth);
    }
#endif
    write_sums(c + c_offset + matrix * c_stride + top * ldc + left, ldc, rows.across, columns.across, alpha, &sums, beta);
}
