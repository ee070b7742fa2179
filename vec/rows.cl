// The kernels of a normalisation of rows. They follow softmax.cl or layernorm.cl, which defines
//
//   BEYOND       what a work-item holds beyond its segment's end
//   measure      which returns the statistics of a segment, as a real4, and may change what is held
//   merge        which returns those of a row, from those of its parts
//   prepare      which changes what is held as measure does, given the statistics
//   finish       which makes the results of that
//
// A row that a team can hold is read once, by whole_rows. A longer one takes the other three kernels in turn.

#define PARAMETERS \
	const idx rows, const idx cols, const idx parts, const int team, const real eps, BUFFER(real4, statistics), \
		BUFFER(real, dst), BUFFER(const real, x), BUFFER(const real, gain), BUFFER(const real, bias)

GROUP_KERNEL void whole_rows(PARAMETERS) {
	DECLARE_SCRATCH(scratch);
	const Segment s = find_segment(rows, cols, 1, cols, team);
	x += x_offset + s.row * cols;
	real held[HELD];
	load(held, x, s, BEYOND);
	finish(held, s, measure(scratch, held, x, s, eps), eps, gain + gain_offset, bias + bias_offset);
	store(dst + dst_offset + s.row * cols, held, s);
}

GROUP_KERNEL void measure_parts(PARAMETERS) {
	DECLARE_SCRATCH(scratch);
	const Segment s = find_segment(rows, cols, parts, GROUP * HELD, GROUP);
	x += x_offset + s.row * cols + s.column;
	real held[HELD];
	load(held, x, s, BEYOND);
	const real4 of_part = measure(scratch, held, x, s, eps);
	if (s.member == 0) {
		statistics[statistics_offset + rows + s.number] = of_part;
	}
}

// merge_parts has a group for each row. The rows' statistics come before those of their parts.
GROUP_KERNEL void merge_parts(PARAMETERS) {
	DECLARE_SCRATCH(scratch);
	SEEK(statistics);
	const idx row = GROUP_ID(0);
	const real4 of_row = merge(scratch, statistics + rows + row * parts, parts, cols);
	if (item_id() == 0) {
		statistics[row] = of_row;
	}
}

GROUP_KERNEL void finish_parts(PARAMETERS) {
	const Segment s = find_segment(rows, cols, parts, GROUP * HELD, GROUP);
	const idx start = s.row * cols + s.column;
	const real4 of_row = statistics[statistics_offset + s.row];
	real held[HELD];
	load(held, x + x_offset + start, s, BEYOND);
	prepare(held, of_row);
	finish(held, s, of_row, eps, gain + gain_offset + s.column, bias + bias_offset + s.column);
	store(dst + dst_offset + start, held, s);
}
