// Chains of joints, with a work-item for each link and whole chains in each work-group. A link's block stays in private
// memory. Only the recurrences of the factorisation and the substitutions take the links in turn, and hand their values on
// through local memory.

// The phases of a pass, in their order. They match the constants of stepper_joints.go.
#define REWIND_BODIES 0
#define STIFFEN 1
#define WARM_LINKS 2
#define WARM_BODIES 3
#define AIM 4
#define COUPLE 5
#define ELIMINATE 6
#define MEASURE 7
#define FORWARD 8
#define BACK 9
#define APPLY 10
#define MOVE_BODIES 11

// Neighbours share a body, so in the phases that change both of a link's, the even links go first and then the odd.
#define BY_PARITY (1 << STIFFEN | 1 << WARM_LINKS | 1 << AIM | 1 << APPLY)
#define IN_TURN (1 << ELIMINATE | 1 << FORWARD | 1 << BACK)

typedef geom_Vec3_array3 Matrix;
typedef struct { int first, end, longest; } ChainGroup;
typedef struct { int passes, first, odd, even; impulse_Round rounds[2]; } Script;

// A Handover is what a link leaves for a neighbour.
typedef struct { Matrix along_or_inverse, angular; geom_Vec3 value; } Handover;

void visit_body(const int phase, impulse_State *s, const int body) {
	if (s->Frames[body].InverseMass == 0) {
		return;
	}
	if (phase == REWIND_BODIES) {
		impulse_State_RewindBody(s, body);
	} else if (phase == WARM_BODIES) {
		impulse_State_WarmBody(s, body);
	} else {
		impulse_State_MoveBody(s, body);
	}
}

// All the phases share one barrier, since compilers for CPUs copy the code that follows each conditional one.
__kernel void run_chains(const Script script, const impulse_Rules rules, const impulse_Batch batch, RESTRICT(const ChainGroup, groups),
                         BUFFER(impulse_Link, links), BUFFER(impulse_Body, bodies), BUFFER(impulse_Frame, frames),
                         BUFFER(impulse_Motion, motions), BUFFER(impulse_Motion, previous), BUFFER(impulse_Motion, shifts),
                         BUFFER(impulse_Block, blocks), __local Handover *handovers) {
	impulse_State s;
	s.Rules = rules;
	s.Batch = batch;
	s.Links = links + links_offset;
	s.Bodies = bodies + bodies_offset;
	s.Frames = frames + frames_offset;
	s.Motions = motions + motions_offset;
	s.Previous = previous + previous_offset;
	s.Shifts = shifts + shifts_offset;

	const ChainGroup group = groups[groups_offset + get_global_id(0) / get_local_size(0)];
	const bool idle = group.first + (int)get_local_id(0) >= group.end;
	const int link = idle ? group.first : group.first + get_local_id(0);
	__global impulse_Tie *tie = &s.Links[link].Tie;
	__local Handover *mine = handovers + get_local_id(0);
	const int rank = (int)tie->Rank, first_body = tie->Bodies.at[tie->Way < 0], second_body = tie->Bodies.at[tie->Way > 0];
	const bool followed = link + 1 < group.end && s.Links[link + 1].Tie.Rank > 0;

	impulse_Block k = {link};
	float_array2 inverse_mass = {{0, 0}};
	if (!idle && !(script.first & (1 << STIFFEN | 1 << WARM_LINKS))) {
		k = blocks[blocks_offset + link];
	}
	for (int pass = 0; pass < script.passes; pass++) {
		s.Round = pass % 2 ? script.rounds[1] : script.rounds[0];
		for (int left = pass == 0 ? script.first : pass % 2 ? script.odd : script.even; left != 0; left &= left - 1) {
			const int bit = left & -left, phase = 31 - clz(bit);
			const int turns = bit & IN_TURN ? group.longest : bit & BY_PARITY ? 2 : 1;
			const int my_turn = idle ? -1 : phase == BACK ? turns - 1 - rank : bit & IN_TURN ? rank : rank & (turns - 1);
			for (int turn = 0; turn < turns; turn++) {
				if (turn == my_turn) {
					Matrix along = {{{0}}}, angular = {{{0}}}, coupling;
					geom_Vec3 value = {0, 0, 0}, change;
					if (phase == FORWARD) {
						if (rank > 0) {
							value = mine[-1].value;
						}
						impulse_Block_Reduce(&k, &value, k.Change);
						mine->value = value;
					} else if (phase == BACK) {
						if (followed) {
							value = mine[1].value;
						}
						impulse_Block_Substitute(&k, &value, &change);
						k.Change = change;
						mine->value = value;
					} else if (phase == ELIMINATE) {
						if (rank > 0) {
							along = mine[-1].along_or_inverse;
						}
						impulse_Block_Eliminate(&k, &along, k.Inverse, k.Lower);
						mine->along_or_inverse = k.Inverse;
					} else if (phase == MEASURE) {
						impulse_Block_Residual(&k, s.Motions, &s.Round, &change);
						k.Change = change;
					} else if (phase == APPLY) {
						impulse_Block_Apply(&k, k.Change, s.Motions, &s.Round);
					} else if (phase == AIM) {
						impulse_Block_Aim(&k, s.Bodies, s.Frames, s.Motions, s.Shifts, &s.Rules, &inverse_mass);
						mine->along_or_inverse = k.Along;
						mine->angular = k.Angular.at[1];
					} else if (phase == COUPLE) {
						if (rank > 0) {
							along = mine[-1].along_or_inverse;
							angular = mine[-1].angular;
						}
						impulse_Block_Coupling(&k, &along, &angular, inverse_mass.at[0], &coupling);
						impulse_Block_Diagonal(&k, inverse_mass, &k.Inverse);
						k.Lower = coupling;
					} else if (phase == STIFFEN) {
						impulse_State_Stiffen(&s, link);
					} else if (phase == WARM_LINKS) {
						impulse_Block_Warm(&k, s.Links, s.Bodies, s.Frames, s.Motions, &s.Batch);
					} else {
						visit_body(phase, &s, second_body);
						if (rank == 0) {
							visit_body(phase, &s, first_body);
						}
					}
				}
				barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
			}
			if (phase == MOVE_BODIES) {
				s.Rules.Elapsed = (pass / 2 + 1) * rules.Time;
			}
		}
	}
	if (!idle && script.first & 1 << APPLY) {
		tie->Impulse = k.Total;
	}
	if (!idle && !(script.first & 1 << STIFFEN)) {
		blocks[blocks_offset + link] = k;
	}
}
