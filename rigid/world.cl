// The manifolds of a World, with one work-item for each. The arithmetic is package impulse's, which comes before this text.

#define RECORD Patch
#define LOADS_AHEAD 0 // two patches would not fit the registers

__kernel void prepare_patches(const int n, const impulse_Rules rules, const impulse_Batch batch, RESTRICT(const int, order),
                              RESTRICT(contact_Pair, pairs), RESTRICT(contact_Manifold, manifolds), RESTRICT(impulse_Frame, frames),
                              RESTRICT(impulse_Surface, surfaces), RESTRICT(int, bundles)) {
	const int place = get_global_id(0);
	if (place < n) {
		impulse_Rules r = rules;
		impulse_Batch b = batch;
		impulse_Patch p = {order[order_offset + place]};
		impulse_Patch_Prepare(&p, pairs + pairs_offset, manifolds + manifolds_offset, frames + frames_offset, surfaces + surfaces_offset, &b, &r);
		store_Patch(bundles + bundles_offset, place, p);
	}
}

__kernel void finish_patches(const int n, const impulse_Rules rules, RESTRICT(const int, bundles), RESTRICT(contact_Manifold, manifolds)) {
	const int place = get_global_id(0);
	if (place < n) {
		impulse_Rules r = rules;
		impulse_Patch p = load_Patch(bundles + bundles_offset, place);
		impulse_Patch_Finish(&p, manifolds + manifolds_offset, &r);
	}
}
