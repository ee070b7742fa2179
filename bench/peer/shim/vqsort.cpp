#include <hwy/contrib/sort/vqsort.h>
#include <hwy/per_target.h>
#include <hwy/targets.h>
#include <stdio.h>

template <class Key> static void sort_runs(Key *keys, size_t total, size_t n) {
	for (size_t i = 0; i < total; i += n) {
		hwy::VQSort(keys + i, n, hwy::SortAscending());
	}
}

extern "C" void vqsort_uint32(uint32_t *keys, size_t total, size_t n) { sort_runs(keys, total, n); }
extern "C" void vqsort_uint64(uint64_t *keys, size_t total, size_t n) { sort_runs(keys, total, n); }
extern "C" void vqsort_float32(float *keys, size_t total, size_t n) { sort_runs(keys, total, n); }
extern "C" void vqsort_float64(double *keys, size_t total, size_t n) { sort_runs(keys, total, n); }

// Better targets have lower bits.
extern "C" void vqsort_limit_to_avx2(void) { hwy::DisableTargets(HWY_AVX2 - 1); }

extern "C" const char *vqsort_version(void) {
	static char text[80];
	snprintf(text, sizeof text, "vqsort of Highway %d.%d.%d, %s", HWY_MAJOR, HWY_MINOR, HWY_PATCH,
	         hwy::TargetName(hwy::DispatchedTarget()));
	return text;
}
