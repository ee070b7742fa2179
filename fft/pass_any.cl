// A pass of any smooth radix. One program serves every length. The stages go back and forth between
// two halves of local memory, each of which holds the tile's columns one after another.

// A stage merges r transforms of span points, in columns of n. Each item takes every items-th butterfly.
#define STAGE_PARAMETERS \
	__local real2 *to, __local const real2 *from, __global const real2 *roots, \
	const int n, const int span, const int item, const int items

#define DEFINE_STAGE(r)                                                     \
	void stage##r(STAGE_PARAMETERS) {                                       \
		const int apart = n / r, step = apart / span;                       \
		for (int b = item; b < apart; b += items) {                         \
			const int k = b % span;                                         \
			real2 v[r];                                                     \
			v[0] = from[b];                                                 \
			for (int j = 1; j < r; j++) {                                   \
				v[j] = mul(from[b + j * apart], roots[j * k * step]);       \
			}                                                               \
			butterfly##r(v, 1);                                             \
			for (int j = 0; j < r; j++) {                                   \
				to[(b - k) * r + k + j * span] = v[j];                      \
			}                                                               \
		}                                                                   \
	}

DEFINE_STAGE(2)
DEFINE_STAGE(3)
DEFINE_STAGE(4)
DEFINE_STAGE(5)
DEFINE_STAGE(8)

// prime_stage sums each output on its own, with the twiddle and the butterfly's root as one factor.
void prime_stage(const int r, STAGE_PARAMETERS) {
	const int apart = n / r, merged = span * r;
	for (int i = item; i < n; i += items) {
		const int bin = i % merged, b = i / merged * span + bin % span, step = bin * (n / merged);
		real2 sum = from[b];
		for (int j = 1, e = step; j < r; j++) {
			sum += mul(from[b + j * apart], roots[e]);
			e += e + step < n ? step : step - n;
		}
		to[i] = sum;
	}
}

int next_radix(const int left) {
	if (left % 2 == 0) {
		return left % 8 == 0 && left % 32 != 16 ? 8 : left % 4 == 0 ? 4 : 2;
	}
	int r = 3;
	while (left % r != 0) {
		r += 2;
	}
	return r;
}

// An item_position is a work-item's column within the tile, and its index among that column's items.
typedef struct {
	int column, item;
} item_position;

// position_for assigns neighbouring work-items to neighbouring addresses, in rows of the given width.
item_position position_for(const idx width, const int tile, const int items) {
	const int id = get_local_id(0);
	const item_position along = {id / items, id % items}, across = {id % tile, id / tile};
	return width == 1 ? along : across;
}

__kernel void pass_any(PASS_PARAMETERS, const int radix, const int tile, __local real2 *shared) {
	SEEK_PASS_PARAMETERS;
	const int items = (int)get_local_size(0) / tile, pitch = radix | 1;
	const idx first = (idx)GROUP_ID(0) * tile;

	const item_position in = position_for(columns, tile, items);
	if (first + in.column < lines) {
		const column_place from = place_of(first + in.column, columns, radix, inner, length, IN_STEP);
		const int bin = bin_of(first + in.column, run, inner);
		for (int r = in.item; r < radix; r += items) {
			const real2 x = POINT_IN(from, r);
			shared[in.column * pitch + r] = run == inner ? x : mul(x, root_of(coarse, fine, shift, bin * r));
		}
	}
	barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); // dst may be src

	const item_position out = position_for(run, tile, items);
	const bool busy = first + out.column < lines;
	int side = 0;
	for (int span = 1; span < radix; side ^= 1) {
		__local const real2 *from = shared + (side * tile + out.column) * pitch;
		__local real2 *to = shared + ((side ^ 1) * tile + out.column) * pitch;
		const int r = next_radix(radix / span), item = busy ? out.item : radix;
		switch (r) {
		case 2: stage2(to, from, twiddles, radix, span, item, items); break;
		case 3: stage3(to, from, twiddles, radix, span, item, items); break;
		case 4: stage4(to, from, twiddles, radix, span, item, items); break;
		case 5: stage5(to, from, twiddles, radix, span, item, items); break;
		case 8: stage8(to, from, twiddles, radix, span, item, items); break;
		default: prime_stage(r, to, from, twiddles, radix, span, item, items);
		}
		span *= r;
		barrier(CLK_LOCAL_MEM_FENCE);
	}

	if (busy) {
		const column_place to = place_of(first + out.column, run, radix, inner, length, OUT_STEP);
		__local const real2 *column = shared + (side * tile + out.column) * pitch;
		for (int r = out.item; r < radix; r += items) {
			if (OUT_STEP != UNTANGLE) {
				POINT_OUT(to, r, column[r]);
			} else if (2 * r <= radix) {
				BINS_OUT(to, r, column[r], column[r == 0 ? 0 : radix - r], weights[r]);
			}
		}
	}
}
