// The values of Reduction.
enum { SUM, SUM_ABS, SUM_SQUARES, LEAST, GREATEST };

// reduce sets an element of dst for each part of each row. A team takes its part in rounds of what it can hold.
// The greatest element is the negative of the least of the negatives.
GROUP_KERNEL void reduce(const int f, const idx rows, const idx cols, const idx parts, const idx length, const int team,
                         BUFFER(real, dst), BUFFER(const real, x)) {
	DECLARE_SCRATCH(scratch);
	SEEK(dst);
	SEEK(x);
	Segment s = find_segment(rows, cols, parts, length, team);
	const real neutral = f < LEAST ? 0 : INFINITY, sign = f == GREATEST ? -1 : 1;
	real result = neutral;
	for (x += s.row * cols + s.column; s.length > 0; s.length -= team * HELD, x += team * HELD) {
		real held[HELD], sum = 0;
		load(held, x, s, sign * neutral);
		if (f < LEAST) {
			EACH_HELD(i) sum += f == SUM_SQUARES ? held[i] * held[i] : f == SUM_ABS ? fabs(held[i]) : held[i];
			result += sum;
		} else {
			EACH_HELD(i) result = minimum(result, f == GREATEST ? -held[i] : held[i]);
		}
	}
	result = team_combine(scratch, f < LEAST ? BY_ADDING : BY_MINIMUM, result, team);
	if (s.row < rows && s.member == 0) {
		dst[s.number] = f == GREATEST ? -result : result;
	}
}
