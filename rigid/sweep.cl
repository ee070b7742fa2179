// The passes over constraints of the kind RECORD, which lie in transposed bundles.

#define CONSTRAINT PASTE(impulse_, RECORD)

#define WARM 0
#define SOLVE 1
#define RELAX 2

#define LOAD(place) PASTE(load_, RECORD)(bundles, place)

void visit(const int pass, const CONSTRAINT old, __global int *bundles, const int place, __global impulse_Motion *motions,
           __global impulse_Motion *shifts, impulse_Rules rules) {
	CONSTRAINT p = old;
	if (pass == WARM) {
		PASTE(CONSTRAINT, _Warm)(&p, motions);
	} else if (pass == SOLVE) {
		PASTE(CONSTRAINT, _Solve)(&p, motions, &rules);
		PASTE(update_, RECORD)(bundles, place, old, p);
	} else {
		PASTE(CONSTRAINT, _Relax)(&p, motions, shifts, &rules);
		PASTE(update_, RECORD)(bundles, place, old, p);
	}
}

// sweep runs a pass over one stage. Each group solves one sequence, since a barrier synchronises only a group. If split
// is set, all the groups share one batch instead.
//
// A sequence's time is the latency of its batches. With LOADS_AHEAD, each work-item loads its constraint of the next batch
// before it solves this one's, and so waits only for the bodies.
void sweep(const int pass, const int backward, const int split, const impulse_Rules rules, __global const int *sequences,
           __global const int *starts, __global int *bundles, __global impulse_Motion *motions, __global impulse_Motion *shifts) {
	const int sequence = split ? 0 : get_group_id(0), first = sequences[sequence], end = sequences[sequence + 1];
	const int me = split ? get_global_id(0) : get_local_id(0), stride = split ? get_global_size(0) : get_local_size(0);
	const int step = backward ? -1 : 1;
	int batch = backward ? end - 1 : first, start = starts[batch], stop = starts[batch + 1];
	CONSTRAINT ahead;
	if (LOADS_AHEAD && start + me < stop) {
		ahead = LOAD(start + me);
	}
	for (int left = end - first; left > 0; left--) {
		batch += left > 1 ? step : 0;
		const int next_start = starts[batch], next_stop = starts[batch + 1];
		if (LOADS_AHEAD) {
			const CONSTRAINT now = ahead;
			if (left > 1 && next_start + me < next_stop) {
				ahead = LOAD(next_start + me);
			}
			if (start + me < stop) {
				visit(pass, now, bundles, start + me, motions, shifts, rules);
			}
			start += stride;
		}
		// Every item makes the same number of iterations, because Mesa's compiler otherwise crashes on a loop
		// beside a barrier.
		for (; start < stop; start += stride) {
			if (start + me < stop) {
				visit(pass, LOAD(start + me), bundles, start + me, motions, shifts, rules);
			}
		}
		start = next_start;
		stop = next_stop;
		barrier(CLK_GLOBAL_MEM_FENCE);
	}
}

#define SWEEP(name, pass) \
	__kernel void name(const int passes, const int backward, const int split, const impulse_Rules rules, \
	                   RESTRICT(const int, sequences), RESTRICT(const int, starts), BUFFER(int, bundles), \
	                   BUFFER(impulse_Motion, motions), BUFFER(impulse_Motion, shifts)) { \
		for (int i = 0; i < passes; i++) { \
			sweep(pass, backward, split, rules, sequences + sequences_offset, starts + starts_offset, bundles + bundles_offset, \
			      motions + motions_offset, shifts + shifts_offset); \
		} \
	}

SWEEP(warm_pass, WARM)
SWEEP(solve_pass, SOLVE)
SWEEP(relax_pass, RELAX)
