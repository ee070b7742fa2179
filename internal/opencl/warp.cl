// The primitives by which work-items exchange values. They follow the prelude in the programs of BuildGroup and
// TryGroup, which define:
//   GROUP      the work-items in a group, along one dimension
//   WARP_FORM  how the primitives work: through local memory, by the Khronos sub-group extensions, or in NVIDIA's PTX
//
// A warp is WARP consecutive work-items, which are its lanes. Every work-item of the group must reach every call of a
// primitive, since one form waits at barriers. A kernel looks like this:
//
//   #define ADD(a, b) ((a) + (b))
//   DEFINE_REDUCE(sum, real, ADD)
//
//   GROUP_KERNEL void total(BUFFER(real, x)) {
//       DECLARE_SCRATCH(scratch);
//       SEEK(x);
//       x[item_id()] /= group_sum(scratch, x[item_id()]);
//   }

#define LOCAL_WARPS 0
#define SUB_GROUP_WARPS 1
#define PTX_WARPS 2

#define WARP (GROUP < 32 ? GROUP : 32)
#define WARPS (GROUP / WARP)
#define PRIMITIVE __attribute__((always_inline))

#if WARP_FORM == SUB_GROUP_WARPS && defined(cl_intel_required_subgroup_size)
#define GROUP_KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1), intel_reqd_sub_group_size(32)))
#else
#define GROUP_KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#endif

// Scratch is the primitives' local memory. It holds values of up to 8 bytes.
typedef __local uint2 *Scratch;
#define DECLARE_SCRATCH(name) __local uint2 name[WARP_FORM == LOCAL_WARPS ? GROUP : WARPS]

// item_id stands in for get_local_id(0), since a driver may deal work-items to sub-groups in any order.
PRIMITIVE uint item_id(void) {
#if WARP_FORM == SUB_GROUP_WARPS
	return get_sub_group_id() * get_max_sub_group_size() + get_sub_group_local_id();
#else
	return get_local_id(0);
#endif
}

PRIMITIVE uint lane_id(void) { return item_id() % WARP; }
PRIMITIVE uint warp_id(void) { return item_id() / WARP; }

// count_lanes returns the number of bits that are set in a mask.
PRIMITIVE uint count_lanes(uint mask) {
#if WARP_FORM == LOCAL_WARPS // OpenCL 1.1 has no popcount
	mask -= mask >> 1 & 0x55555555u;
	mask = (mask & 0x33333333u) + (mask >> 2 & 0x33333333u);
	return ((mask + (mask >> 4)) & 0x0f0f0f0fu) * 0x01010101u >> 24;
#else
	return popcount(mask);
#endif
}

// warp_barrier orders a warp's accesses to local memory.
PRIMITIVE void warp_barrier(void) {
#if WARP_FORM == PTX_WARPS
	__asm__ volatile("bar.warp.sync -1;" ::: "memory");
#elif WARP_FORM == SUB_GROUP_WARPS
	sub_group_barrier(CLK_LOCAL_MEM_FENCE);
#else
	barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

// warp_shuffle returns the x of the given lane, which is below WARP.
PRIMITIVE uint warp_shuffle(Scratch scratch, uint x, const uint lane) {
#if WARP_FORM == PTX_WARPS
	__asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(x) : "r"(lane));
#elif WARP_FORM == SUB_GROUP_WARPS // a sub-group is one warp or several
	x = sub_group_shuffle(x, get_sub_group_local_id() - lane_id() + lane);
#else
	scratch[item_id()].x = x;
	warp_barrier();
	x = scratch[item_id() - lane_id() + lane].x;
	warp_barrier();
#endif
	return x;
}

// DEFINE_REDUCE(name, type, combine) defines warp_name(scratch, x) and group_name(scratch, x), which give every
// work-item the combination of all the x. The type has 4 or 8 bytes, and combine(a, b) is commutative. The order in
// which values are combined is fixed for a device.
#define DEFINE_REDUCE(name, type, combine) \
	DEFINE_WARP_REDUCE(warp_##name, type, combine) \
	PRIMITIVE type group_##name(Scratch scratch, type x) { \
		__local type *of_warp = (__local type *)scratch; \
		x = warp_##name(scratch, x); \
		if (WARPS > 1) { \
			if (lane_id() == 0) { \
				of_warp[warp_id()] = x; \
			} \
			barrier(CLK_LOCAL_MEM_FENCE); \
			x = of_warp[0]; \
			for (uint i = 1; i < WARPS; i++) { \
				const type other = of_warp[i]; \
				x = combine(x, other); \
			} \
			barrier(CLK_LOCAL_MEM_FENCE); \
		} \
		return x; \
	}

#if WARP_FORM == LOCAL_WARPS
#define DEFINE_WARP_REDUCE(function, type, combine) \
	PRIMITIVE type function(Scratch scratch, type x) { \
		__local type *of_lane = (__local type *)scratch + warp_id() * WARP; \
		of_lane[lane_id()] = x; \
		warp_barrier(); \
		if (lane_id() == 0) { \
			for (uint i = 1; i < WARP; i++) { \
				const type other = of_lane[i]; \
				x = combine(x, other); \
			} \
			of_lane[0] = x; \
		} \
		warp_barrier(); \
		x = of_lane[0]; \
		warp_barrier(); \
		return x; \
	}
#else
#define DEFINE_WARP_REDUCE(function, type, combine) \
	PRIMITIVE type function(Scratch scratch, type x) { \
		_Pragma("unroll") for (uint step = WARP / 2; step > 0; step /= 2) { \
			union { \
				type value; \
				uint words[sizeof(type) / 4]; \
			} other; \
			other.value = x; \
			_Pragma("unroll") for (uint i = 0; i < sizeof(type) / 4; i++) { \
				other.words[i] = warp_shuffle(scratch, other.words[i], lane_id() ^ step); \
			} \
			x = combine(x, other.value); \
		} \
		return x; \
	}
#endif

// warp_ballot returns a mask with a bit for each lane whose vote is true.
#if WARP_FORM == PTX_WARPS
PRIMITIVE uint warp_ballot(Scratch scratch, const bool vote) {
	uint mask;
	__asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }" : "=r"(mask) : "r"((uint)vote));
	return mask;
}
#elif WARP_FORM == SUB_GROUP_WARPS
PRIMITIVE uint warp_ballot(Scratch scratch, const bool vote) {
	const uint4 masks = sub_group_ballot(vote);
	const uint warp = get_sub_group_local_id() / WARP;
	return warp == 0 ? masks.s0 : warp == 1 ? masks.s1 : warp == 2 ? masks.s2 : masks.s3;
}
#else
#define UNION_OF(a, b) ((a) | (b))
DEFINE_WARP_REDUCE(warp_union, uint, UNION_OF)
PRIMITIVE uint warp_ballot(Scratch scratch, const bool vote) { return warp_union(scratch, (uint)vote << lane_id()); }
#endif

// warp_match returns a mask of the lanes that have the same x, which is below 2^bits. A ballot for each bit is faster
// than PTX's own match.any, whose time grows with the number of distinct values.
PRIMITIVE uint warp_match(Scratch scratch, const uint x, const uint bits) {
#if WARP_FORM == LOCAL_WARPS
	uint peers = 0;
	scratch[item_id()].x = x;
	warp_barrier();
	for (uint lane = 0; lane < WARP; lane++) {
		peers |= (uint)(scratch[item_id() - lane_id() + lane].x == x) << lane;
	}
	warp_barrier();
#else
	uint peers = ~0u;
#pragma unroll
	for (uint bit = 0; bit < bits; bit++) {
#if WARP_FORM == PTX_WARPS // the compiler then keeps the bit in a predicate
		uint alike;
		__asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; @!p not.b32 %0, %0; }"
		                 : "=r"(alike) : "r"(x & 1u << bit));
		peers &= alike;
#else
		const uint set = warp_ballot(scratch, x >> bit & 1);
		peers &= x >> bit & 1 ? set : ~set;
#endif
	}
#endif
	return peers;
}

// warp_scan returns the sum of x over the earlier lanes, and sets total to the sum over all.
PRIMITIVE uint warp_scan(Scratch scratch, const uint x, uint *total) {
#if WARP_FORM == LOCAL_WARPS
	__local uint *of_lane = (__local uint *)scratch + warp_id() * WARP;
	of_lane[lane_id()] = x;
	warp_barrier();
	if (lane_id() == 0) {
		for (uint i = 1, sum = x; i < WARP; i++) {
			sum += of_lane[i];
			of_lane[i] = sum;
		}
	}
	warp_barrier();
	const uint sum = of_lane[lane_id()];
	*total = of_lane[WARP - 1];
	warp_barrier();
#else
	uint sum = x;
#pragma unroll
	for (uint step = 1; step < WARP; step *= 2) {
		const uint earlier = warp_shuffle(scratch, sum, (lane_id() - step) % WARP);
		sum += lane_id() >= step ? earlier : 0;
	}
	*total = warp_shuffle(scratch, sum, WARP - 1);
#endif
	return sum - x;
}

// group_scan is warp_scan over the whole group. It is also a barrier for local memory.
PRIMITIVE uint group_scan(Scratch scratch, const uint x, uint *total) {
	__local uint *of_warp = (__local uint *)scratch;
	uint before = warp_scan(scratch, x, total);
	if (lane_id() == 0) {
		of_warp[warp_id()] = *total;
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	*total = 0;
#pragma unroll
	for (uint i = 0; i < WARPS; i++) {
		before += i < warp_id() ? of_warp[i] : 0;
		*total += of_warp[i];
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	return before;
}

// Groups that run at the same time can pass each other single words by publish and observe.
PRIMITIVE void publish(__global uint *word, const uint x) {
#if WARP_FORM == PTX_WARPS // a volatile access there goes to the cache that all groups share
	*(volatile __global uint *)word = x;
#else
	atomic_xchg(word, x);
#endif
}

PRIMITIVE uint observe(__global uint *word) {
#if WARP_FORM == PTX_WARPS
	return *(volatile __global uint *)word;
#else
	return atomic_or(word, 0);
#endif
}

// load_once reads a word that no other work-item reads. NVIDIA's caches can be told so, and then keep other data longer.
PRIMITIVE uint load_once(__global const uint *word) {
#if WARP_FORM == PTX_WARPS
	uint x;
	__asm__ volatile("ld.global.cs.b32 %0, [%1];" : "=r"(x) : "l"((ulong)word));
	return x;
#else
	return *word;
#endif
}

#if FLOAT64 // an embedded profile may lack 64-bit integers otherwise
PRIMITIVE ulong load_once64(__global const ulong *word) {
#if WARP_FORM == PTX_WARPS
	ulong x;
	__asm__ volatile("ld.global.cs.b64 %0, [%1];" : "=l"(x) : "l"((ulong)word));
	return x;
#else
	return *word;
#endif
}
#endif

// copy_async starts to copy a type of 4, 8 or 16 bytes from global to local memory. If it is not wanted, it writes
// zeros and reads nothing. commit_copies ends a batch of a work-item's copies, and await_copies waits until no more
// than so many of its latest batches are under way. A barrier then shows the copies to the other work-items.
// The PTX form builds from compute capability 8.0 on.
#if WARP_FORM == PTX_WARPS
#define copy_async(type, to, from, wanted) \
	do { \
		const uint address = (uint)(size_t)(to), bytes = (wanted) ? sizeof(type) : 0; \
		if (sizeof(type) == 16) { \
			__asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from), "r"(bytes) : "memory"); \
		} else { \
			__asm__ volatile("cp.async.ca.shared.global [%0], [%1], %3, %2;" ::"r"(address), "l"(from), "r"(bytes), "n"(sizeof(type)) : "memory"); \
		} \
	} while (0)
#define commit_copies() __asm__ volatile("cp.async.commit_group;" ::: "memory")
#define await_copies(pending) __asm__ volatile("cp.async.wait_group %0;" ::"n"(pending) : "memory")
#else
#define copy_async(type, to, from, wanted) (*(__local type *)(to) = (wanted) ? *(__global const type *)(from) : (type)(0))
#define commit_copies()
#define await_copies(pending)
#endif
