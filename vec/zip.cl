// The values of Binary.
enum { ADD, SUB, MUL, DIV, MIN, MAX, HYPOT };

#define CASE(constant, result) \
	case constant: \
		EACH_HELD(i) xs[i] = result; \
		break

// In zip, y repeats after period elements, and step is the distance between a work-item's loads modulo that.
GROUP_KERNEL void zip(const int f, const idx n, const idx period, const idx step,
                      BUFFER(real, dst), BUFFER(const real, x), BUFFER(const real, y)) {
	SEEK(dst);
	SEEK(x);
	SEEK(y);
	const Segment s = group_segment(n);
	real xs[HELD], ys[HELD];
	load(xs, x + s.column, s, 1);
	if (period == n) {
		load(ys, y + s.column, s, 1);
	} else if (period == 1) {
		EACH_HELD(i) ys[i] = y[0];
	} else {
		idx phase = (s.column + place(s, 0)) % period;
		EACH_LOAD(i) {
			const Lanes v = load_lanes(y + phase);
			EACH_LANE(l) ys[i + l] = v.lane[l];
			phase += phase < period - step ? step : step - period;
		}
	}
	switch (f) {
		CASE(ADD, xs[i] + ys[i]);
		CASE(SUB, xs[i] - ys[i]);
		CASE(MUL, xs[i] * ys[i]);
		CASE(DIV, xs[i] / ys[i]);
		CASE(MIN, minimum(xs[i], ys[i]));
		CASE(MAX, maximum(xs[i], ys[i]));
		CASE(HYPOT, hypot(xs[i], ys[i]));
	}
	store(dst + s.column, xs, s);
}
