// Package sort holds the inner loops of the public package sort, with their portable twins.
//
// They work on words: unsigned integers whose order is that of the keys they stand for.
package sort

import "unsafe"

// Word is the set of types that hold a key's bits.
type Word interface {
	~uint8 | ~uint16 | ~uint32 | ~uint64
}

// MinVector is a number of words that fills whole vectors on every instruction set.
const MinVector = 16

// A Codec turns the bits of keys into words. The zero Codec leaves them as they are.
type Codec struct {
	Magnitude uint64 // the bits to invert in a negative key
	Bias      uint64 // is then added, and wraps around

	// Words up to LastNaN become LastNaN, and MinusZero becomes Zero. A Codec that sets these
	// gives equal keys equal words, and cannot decode.
	LastNaN, MinusZero, Zero uint64

	Flip uint64 // the bits to invert last
}

// Identity reports whether c leaves the keys as they are.
func (c *Codec) Identity() bool { return c.Magnitude|c.Bias|c.LastNaN|c.MinusZero|c.Zero|c.Flip == 0 }

// Bits returns the size of a W in bits.
func Bits[W Word]() int { return 8 * int(unsafe.Sizeof(W(0))) }

func reflect[W Word](c *Codec, x W) W { return x ^ -(x>>(8*unsafe.Sizeof(x)-1))&W(c.Magnitude) }

// WordOf returns the word of one key.
func WordOf[W Word](c *Codec, key W) W {
	word := max(reflect(c, key)+W(c.Bias), W(c.LastNaN))
	if word == W(c.MinusZero) {
		word = W(c.Zero)
	}
	return word ^ W(c.Flip)
}

// KeyOf returns the key of one word.
func KeyOf[W Word](c *Codec, word W) W { return reflect(c, (word^W(c.Flip))-W(c.Bias)) }

func encodeGo[W Word](dst, src []W, codec *Codec) {
	for i, key := range src {
		dst[i] = WordOf(codec, key)
	}
}

func decodeGo[W Word](dst, src []W, codec *Codec) {
	for i, word := range src {
		dst[i] = KeyOf(codec, word)
	}
}

func boundsGo[W Word](ends, src []W) {
	lo, hi := src[0], src[0]
	for _, word := range src {
		lo, hi = min(lo, word), max(hi, word)
	}
	ends[0], ends[1] = lo, hi
}

func digitsGo[W Word](dst []uint32, keys []W, codec *Codec, lo W, shift int, last W) {
	for i, key := range keys {
		dst[i] = uint32(min((max(WordOf(codec, key), lo)-lo)>>(shift&63), last))
	}
}
