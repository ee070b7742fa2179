#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

void vqsort_uint32(uint32_t *keys, size_t n);
void vqsort_uint64(uint64_t *keys, size_t n);
void vqsort_float32(float *keys, size_t n);
void vqsort_float64(double *keys, size_t n);
void vqsort_limit_to_avx2(void);
const char *vqsort_version(void);

#ifdef __cplusplus
}
#endif
