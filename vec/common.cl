// What the kernels on floats share. The host puts this file first, and defines
//
//   HELD   the elements that a work-item keeps in registers
//   WIDTH  the elements in one load: 16 bytes of them if every length and offset is a multiple of that, or else 1
//
// A team is some neighbouring work-items, a power of two of them, that together hold a segment of up to team*HELD
// elements. Neighbours load neighbouring elements, and each starts all of its loads before it needs the first.

#if WIDTH == 1
typedef real vec;
#else
typedef PASTE(REAL, WIDTH) vec;
#endif

typedef union {
	vec whole;
	real lane[WIDTH];
} Lanes;

#if FLOAT64
#define AS_BITS as_ulong
#define LEAST_NORMAL DBL_MIN
#define GREATEST_EXPONENT 1022
#else
#define AS_BITS as_uint
#define LEAST_NORMAL FLT_MIN
#define GREATEST_EXPONENT 126
#endif
#define AS_REAL PASTE(as_, REAL)

#define EACH_HELD(i) _Pragma("unroll") for (int i = 0; i < HELD; i++)
#define EACH_LOAD(i) _Pragma("unroll") for (int i = 0; i < HELD; i += WIDTH)
#define EACH_LANE(i) _Pragma("unroll") for (int i = 0; i < WIDTH; i++)

typedef struct {
	idx row, column; // where it starts
	idx number;      // among all the segments
	int length;      // 0 beyond the last row
	int team, member;
} Segment;

// find_segment cuts each row into parts of the given length, and returns the one for this work-item's team.
PRIMITIVE Segment find_segment(const idx rows, const idx cols, const idx parts, const idx length, const int team) {
	Segment s;
	s.team = team;
	s.member = item_id() & (team - 1);
	s.number = ((idx)GROUP_ID(0) * GROUP + item_id()) >> (31 - clz(team));
	s.row = s.number / parts;
	s.column = (s.number - s.row * parts) * length;
	s.length = s.row < rows ? min(length, cols - s.column) : 0;
	return s;
}

// group_segment returns the group's part of a single row.
PRIMITIVE Segment group_segment(const idx n) {
	Segment s;
	s.team = GROUP;
	s.member = item_id();
	s.number = GROUP_ID(0);
	s.row = 0;
	s.column = s.number * (GROUP * HELD);
	s.length = min((idx)(GROUP * HELD), n - s.column);
	return s;
}

// place returns where in its segment a work-item's element i is.
PRIMITIVE int place(const Segment s, const int i) { return (i / WIDTH * s.team + s.member) * WIDTH + i % WIDTH; }

PRIMITIVE bool holds(const Segment s, const int i) { return place(s, i - i % WIDTH) < s.length; }

PRIMITIVE Lanes load_lanes(__global const real *from) {
	Lanes v;
	v.whole = *(__global const vec *)from;
	return v;
}

// load fills a work-item's elements, with the given number beyond the segment's end.
PRIMITIVE void load(real *held, __global const real *from, const Segment s, const real beyond) {
	EACH_LOAD(i) {
		Lanes v;
		v.whole = beyond;
		if (holds(s, i)) {
			v = load_lanes(from + place(s, i));
		}
		EACH_LANE(l) held[i + l] = v.lane[l];
	}
}

PRIMITIVE void store(__global real *to, const real *held, const Segment s) {
	EACH_LOAD(i) {
		Lanes v;
		EACH_LANE(l) v.lane[l] = held[i + l];
		if (holds(s, i)) {
			*(__global vec *)(to + place(s, i)) = v.whole;
		}
	}
}

// minimum is Go's min. Where neither is less, their bits together are the same number, or -0, or a NaN.
PRIMITIVE real minimum(const real x, const real y) { return x < y ? x : y < x ? y : AS_REAL(AS_BITS(x) | AS_BITS(y)); }

PRIMITIVE real maximum(const real x, const real y) { return -minimum(-x, -y); }

// The ways to combine two numbers. BY_FMAX passes over a NaN.
enum { BY_ADDING, BY_MINIMUM, BY_FMAX };

PRIMITIVE real combine(const int how, const real x, const real y) {
	return how == BY_ADDING ? x + y : how == BY_MINIMUM ? minimum(x, y) : fmax(x, y);
}

// team_combine gives each work-item the combination of its team's x. Every work-item of the group must call it.
PRIMITIVE real team_combine(Scratch scratch, const int how, real x, const int team) {
	__local real *shared = (__local real *)scratch;
#if WARP_FORM == LOCAL_WARPS // a shuffle would cost two barriers
	const int slot = item_id(), slots = team;
	shared[slot] = x;
#else
	_Pragma("unroll") for (int step = 1; step < WARP; step *= 2) {
		if (step < team) {
			union {
				real value;
				uint words[sizeof(real) / 4];
			} other;
			other.value = x;
			_Pragma("unroll") for (int i = 0; i < sizeof(real) / 4; i++) {
				other.words[i] = warp_shuffle(scratch, other.words[i], lane_id() ^ step);
			}
			x = combine(how, x, other.value);
		}
	}
	if (team <= WARP) {
		return x;
	}
	const int slot = warp_id(), slots = team / WARP;
	if (lane_id() == 0) {
		shared[slot] = x;
	}
#endif
	barrier(CLK_LOCAL_MEM_FENCE);
	shared += slot & -slots;
	x = shared[0];
	for (int i = 1; i < slots; i++) {
		x = combine(how, x, shared[i]);
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	return x;
}
