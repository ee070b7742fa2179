// Each work-group adds to a table in local memory, and at its end adds that to the totals.
//
// A slot of the histogram has several copies side by side, and neighbouring work-items use different ones. With 32
// copies, a wavefront has no bank conflicts, whatever the data. A histogram too large for local memory uses the
// table as a cache: an entry belongs to the first slot that claims it, and the others go straight to the totals. So
// data that is nearly constant stays local.
//
// The totals have 64 bits, as pairs of words, since a device may have only 32-bit atomics. The host defines:
//   CACHED  1 if the table is a cache
//   WIDE    1 if its entries have 64 bits too

#define INLINE __attribute__((always_inline))
#define UNCLAIMED 0xffffffffu

// ADD_64 adds a value of two words, low first. The carry goes with whichever addition wraps the low word.
#define ADD_64(words, value) { \
	const uint carry = value.x && atomic_add(words, value.x) > ~value.x; \
	if (value.y + carry) { \
		atomic_add(words + 1, value.y + carry); \
	} \
}

typedef struct {
	__global uint *totals;
	__local uint *values, *owners;
	uint entries; // a power of two if CACHED
	uint shift;   // a slot has 1 << shift copies
	uint copy;    // this work-item's
} table;

INLINE uint local_item(void) { return get_local_id(1) * get_local_size(0) + get_local_id(0); }
INLINE uint local_items(void) { return get_local_size(0) * get_local_size(1); }

INLINE table open_table(__global uint *totals, __local uint *memory, const uint entries, const uint shift) {
	const table t = {totals, memory, memory + (entries << WIDE), entries, shift, local_item() & ((1 << shift) - 1)};
	for (uint i = local_item(); i < entries * (1 + WIDE + CACHED); i += local_items()) {
		memory[i] = i < entries << WIDE ? 0 : UNCLAIMED;
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	return t;
}

INLINE void add_total(const table *t, const uint slot, const uint2 value) {
	__global uint *words = t->totals + 2 * (idx)slot;
	ADD_64(words, value)
}

INLINE void add(const table *t, const uint slot, const uint2 value) {
	uint entry = (slot << t->shift) + t->copy;
	if (CACHED) {
		entry &= t->entries - 1;
		const uint owner = atomic_cmpxchg(t->owners + entry, UNCLAIMED, slot);
		if (owner != UNCLAIMED && owner != slot) {
			add_total(t, slot, value);
			return;
		}
	}
	__local uint *words = t->values + (entry << WIDE);
	if (WIDE) {
		ADD_64(words, value)
	} else {
		atomic_inc(words);
	}
}

INLINE void count(const table *t, const uint slot) { add(t, slot, (uint2)(1, 0)); }

INLINE void close_table(const table *t) {
	barrier(CLK_LOCAL_MEM_FENCE);
	if (CACHED || WIDE) {
		for (uint i = local_item(); i < t->entries; i += local_items()) {
			const uint2 value = (uint2)(t->values[i << WIDE], WIDE ? t->values[2 * i + 1] : 0);
			if (value.x | value.y) {
				add_total(t, CACHED ? t->owners[i] : i >> t->shift, value);
			}
		}
		return;
	}
	const uint copies = 1 << t->shift;
	for (uint slot = local_item(); slot < t->entries >> t->shift; slot += local_items()) {
		uint sum = 0;
		for (uint i = 0; i < copies; i++) {
			sum += t->values[(slot << t->shift) + ((i + slot) & (copies - 1))]; // neighbours start in different banks
		}
		add_total(t, slot, (uint2)(sum, 0));
	}
}

