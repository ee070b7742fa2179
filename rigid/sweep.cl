// The passes over constraints of the kind RECORD, which lie in transposed bundles.

#define CONSTRAINT PASTE(impulse_, RECORD)

#define WARM 0
#define SOLVE 1
#define RELAX 2

void visit(const int pass, __global int *bundles, const int place, __global impulse_Motion *motions,
           __global impulse_Motion *shifts, impulse_Rules rules) {
	const CONSTRAINT old = PASTE(load_, RECORD)(bundles, place);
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
void sweep(const int pass, const int backward, const int split, const impulse_Rules rules, __global const int *sequences,
           __global const int *starts, __global int *bundles, __global impulse_Motion *motions, __global impulse_Motion *shifts) {
	const int sequence = split ? 0 : get_group_id(0), first = sequences[sequence], end = sequences[sequence + 1];
	const int me = split ? get_global_id(0) : get_local_id(0), stride = split ? get_global_size(0) : get_local_size(0);
	for (int done = 0; done < end - first; done++) {
		const int batch = backward ? end - 1 - done : first + done;
		// Every item makes the same number of iterations, because Mesa's compiler otherwise crashes on a loop
		// beside a barrier.
		const int stop = starts[batch + 1];
		for (int start = starts[batch]; start < stop; start += stride) {
			if (start + me < stop) {
				visit(pass, bundles, start + me, motions, shifts, rules);
			}
		}
		barrier(CLK_GLOBAL_MEM_FENCE);
	}
}

#define SWEEP(name, pass) \
	__kernel void name(const int backward, const int split, const impulse_Rules rules, RESTRICT(const int, sequences), \
	                   RESTRICT(const int, starts), BUFFER(int, bundles), BUFFER(impulse_Motion, motions), \
	                   BUFFER(impulse_Motion, shifts)) { \
		sweep(pass, backward, split, rules, sequences + sequences_offset, starts + starts_offset, bundles + bundles_offset, \
		      motions + motions_offset, shifts + shifts_offset); \
	}

SWEEP(warm_pass, WARM)
SWEEP(solve_pass, SOLVE)
SWEEP(relax_pass, RELAX)
