// Matrix times vector. Both kernels read the m×n matrix once, along its rows, in teams of
// `team` neighbouring work-items; the host narrows the teams for short rows.
//
// When y is too short to fill the device, the host cuts the sums into parts of `depth` terms.
// Part p then writes the p-th copy of y in a scratch buffer, and merge adds the copies.

// gemv_rows sets y to alpha*A*x + beta*y. A team sums one row.
KERNEL void gemv_rows(idx m, idx n, idx depth, int team, real alpha,
                      BUFFER(const real, a), idx lda, BUFFER(const real, x), real beta, BUFFER(real, y)) {
    __local real scratch[GROUP];
    SEEK(a);
    SEEK(x);
    SEEK(y);
    const int item = get_local_id(0);
    const int teams = GROUP / team;
    const int member = item & (team - 1);
    const idx group = GROUP_ID(0);
    const idx groups = (m - 1) / teams + 1; // in each part
    const idx part = group / groups;
    const idx row = (group - part * groups) * teams + item / team;

    real sum = 0;
    if (row < m) {
        const idx first = part * depth;
        const idx count = min(depth, n - first);
        const idx whole = count - count % VEC;
        a += row * lda + first;
        x += first;
        vec lanes = 0;
#pragma unroll 4
        for (idx j = member * VEC; j < whole; j += team * VEC) {
            lanes += load(a + j) * load(x + j);
        }
        sum = sum_lanes(lanes);
        for (idx j = whole + member; j < count; j += team) {
            sum += a[j] * x[j];
        }
    }

    sum = sum_team(scratch, sum, team);
    if (row < m && member == 0) {
        update(y + part * m + row, alpha * sum, beta);
    }
}

// gemv_columns sets y to alpha*Aᵀ*x + beta*y. A group sums team*VEC columns, with its teams
// taking the rows in turn.
KERNEL void gemv_columns(idx m, idx n, idx depth, int team, real alpha,
                         BUFFER(const real, a), idx lda, BUFFER(const real, x), real beta, BUFFER(real, y)) {
    __local vec scratch[GROUP];
    SEEK(a);
    SEEK(x);
    SEEK(y);
    const int item = get_local_id(0);
    const int teams = GROUP / team;
    const idx group = GROUP_ID(0);
    const idx groups = (n - 1) / (team * VEC) + 1; // in each part
    const idx part = group / groups;
    const idx column = ((group - part * groups) * team + (item & (team - 1))) * VEC;
    const idx first = part * depth + item / team;
    const idx end = part * depth + min(depth, m - part * depth);
    a += column;

    vec sum = 0;
    real lanes[VEC] = {0};
    if (column + VEC <= n) {
#pragma unroll 4
        for (idx i = first; i < end; i += teams) {
            sum += load(a + i * lda) * x[i];
        }
    } else if (column < n) {
        for (idx i = first; i < end; i += teams) {
#pragma unroll
            for (int j = 0; j < VEC; j++) {
                lanes[j] += column + j < n ? a[i * lda + j] * x[i] : 0;
            }
        }
        sum = pack(lanes);
    }

    scratch[item] = sum;
    for (int step = GROUP / 2; step >= team; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < step) {
            sum += scratch[item + step];
            scratch[item] = sum;
        }
    }
    unpack(lanes, sum);
#pragma unroll
    for (int j = 0; j < VEC; j++) {
        if (item < team && column + j < n) {
            update(y + part * n + column + j, alpha * lanes[j], beta);
        }
    }
}
