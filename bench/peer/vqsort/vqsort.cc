#include "vqsort.h"

#include <hwy/contrib/sort/vqsort.h>
#include <hwy/per_target.h>
#include <hwy/targets.h>
#include <stdio.h>

void vqsort_uint32(uint32_t *keys, size_t n) { hwy::VQSort(keys, n, hwy::SortAscending()); }
void vqsort_uint64(uint64_t *keys, size_t n) { hwy::VQSort(keys, n, hwy::SortAscending()); }
void vqsort_float32(float *keys, size_t n) { hwy::VQSort(keys, n, hwy::SortAscending()); }
void vqsort_float64(double *keys, size_t n) { hwy::VQSort(keys, n, hwy::SortAscending()); }

// Better targets have lower bits.
void vqsort_limit_to_avx2(void) { hwy::DisableTargets(HWY_AVX2 - 1); }

const char *vqsort_version(void) {
	static char text[80];
	snprintf(text, sizeof text, "vqsort of Highway %d.%d.%d, %s", HWY_MAJOR, HWY_MINOR, HWY_PATCH,
	         hwy::TargetName(hwy::DispatchedTarget()));
	return text;
}
