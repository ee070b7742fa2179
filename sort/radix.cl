// What the two radix sorts share. The host defines GROUP and ITEMS, and a value's size as VALUE_BYTES and as an array
// of VALUE_UNIT.

#define DIGITS 256
#define DIGIT_OF(key) ((uint)(WORD_OF(key) >> shift) % DIGITS)

#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#define EACH_ITEM(k) _Pragma("unroll") for (uint k = 0; k < ITEMS; k++)

#if VALUE_BYTES
typedef struct {
	VALUE_UNIT units[VALUE_BYTES / sizeof(VALUE_UNIT)];
} value;
#else
typedef uint value;
#endif
