// This text comes before the package's programs. There elem is the unsigned integer of the keys' size.

// A codec turns the bits of a key into a word: an elem that orders as the key does. It matches Codec in
// internal/kernel/sort, which explains the fields. Only floats need them all.
#define CODEC \
	const elem magnitude, const elem bias, const elem last_nan, const elem minus_zero, const elem zero, const elem flip
#define WORD_OF(key) word_of(key, magnitude, bias, last_nan, minus_zero, zero, flip)

#define GREATEST ((elem)~(elem)0)

elem word_of(const elem key, CODEC) {
#if FLOAT_KEYS
	const elem word = max((elem)((key > GREATEST / 2 ? key ^ magnitude : key) + bias), last_nan);
	return (word == minus_zero ? zero : word) ^ flip;
#else
	return key ^ (bias ^ flip); // adding the top bit inverts it
#endif
}
