package conv

import (
	"image/color"
	"math"

	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/mem"
)

// The weights of red, green and blue in grey, from ITU-R BT.601.
const LumaRed, LumaGreen, LumaBlue = 0.299, 0.587, 0.114

func fromYCbCrGo[T integer](dst []T, luma, cb, cr []uint8, shift int) {
	for x, y := range luma {
		r, g, b, _ := color.YCbCr{Y: y, Cb: cb[x>>shift], Cr: cr[x>>shift]}.RGBA()
		if mem.SizeOf[T]() == 1 {
			r, g, b = (r+0x80)/0x101, (g+0x80)/0x101, (b+0x80)/0x101
		}
		*(*[4]T)(dst[4*x:]) = [...]T{T(r), T(g), T(b), ^T(0)}
	}
}

func premultiplyGo(pixels []uint16) {
	for p := pixels; len(p) >= 4; p = p[4:] {
		for c := range 3 {
			p[c] = uint16(uint32(p[c]) * uint32(p[3]) / 0xffff)
		}
	}
}

func limitToAlphaGo[T integer](pixels []T) {
	for p := pixels; len(p) >= 4; p = p[4:] {
		p[0], p[1], p[2] = min(p[0], p[3]), min(p[1], p[3]), min(p[2], p[3])
	}
}

// blockBytes is the size of ShuffleBlocks' blocks.
const blockBytes = 16

// A Shuffle rearranges the bytes of each pixel.
type Shuffle struct {
	order, fill      [blockBytes]uint8
	dstSize, srcSize int // of a pixel
	perBlock         int
}

// NewShuffle returns the Shuffle between pixels of at most 16 bytes in which byte i is byte order[i] of the source.
// Where that is negative, it is fill[i].
func NewShuffle(order []int, fill []uint8, srcSize int) Shuffle {
	s := Shuffle{dstSize: len(order), srcSize: srcSize, perBlock: blockBytes / max(len(order), srcSize)}
	for pixel := range s.perBlock {
		for i, from := range order {
			if at := pixel*s.dstSize + i; from < 0 {
				s.order[at], s.fill[at] = 0x80, fill[i]
			} else {
				s.order[at] = uint8(pixel*srcSize + from)
			}
		}
	}
	return s
}

// Apply fills dst from src, which it does not overlap.
func (s *Shuffle) Apply(isa machine.ISA, dst, src []uint8) {
	dstStep, srcStep := s.perBlock*s.dstSize, s.perBlock*s.srcSize
	if isa != machine.Portable && min(len(dst), len(src)) >= blockBytes {
		n := (min((len(dst)-blockBytes)/dstStep, (len(src)-blockBytes)/srcStep) + 1) &^ 3
		ShuffleBlocks(isa, dst, src, s.order[:], s.fill[:], n, dstStep, srcStep)
		dst, src = dst[n*dstStep:], src[n*srcStep:]
	}
	for i, from := range s.order[:s.dstSize] {
		for to, at := i, int(from); to < len(dst); to, at = to+s.dstSize, at+s.srcSize {
			if from == 0x80 {
				dst[to] = s.fill[i]
			} else {
				dst[to] = src[at]
			}
		}
	}
}

func shuffleBlocksGo(dst, src, order, fill []uint8, n, dstStep, srcStep int) {
	for block := range n {
		for i, from := range order {
			if dst[block*dstStep+i] = fill[i]; from != 0x80 {
				dst[block*dstStep+i] = src[block*srcStep+int(from)]
			}
		}
	}
}

func toGreyGo(dst, src []float32, n, dstChannels, srcChannels int) {
	for x := range n {
		p := src[x*srcChannels:][:4]
		dst[x*dstChannels] = LumaRed*p[0] + LumaGreen*p[1] + LumaBlue*p[2]
		if dstChannels == 2 {
			dst[2*x+1] = p[3]
		}
	}
}

func quantizeGo[T integer](dst []T, src []float32, scale float32) {
	dst = dst[:len(src)]
	top := ^T(0)
	for i, v := range src {
		switch product := float64(v) * float64(scale); {
		case product >= float64(top):
			dst[i] = top
		case product > 0:
			dst[i] = T(int32(math.RoundToEven(product)))
		default:
			dst[i] = 0
		}
	}
}

func normalizeGo[T integer](dst []float32, src []T) {
	dst = dst[:len(src)]
	for i, v := range src {
		dst[i] = float32(v) / float32(^T(0))
	}
}

// HasLookupBytes reports whether LookupBytes is faster than reading the table itself.
func HasLookupBytes(isa machine.ISA) bool { return isa == machine.AVX2 || isa == machine.AVX512 }

// Differences returns, within each half of a table, the exclusive or of each block and the one before it.
func Differences(table []uint8) (differences [256]uint8) {
	for i := range differences {
		if differences[i] = table[i]; i%128 >= blockBytes {
			differences[i] ^= table[i-blockBytes]
		}
	}
	return differences
}

func lookupBytesGo(dst, src, differences []uint8) {
	for i, level := range src {
		dst[i] = 0
		for at := int(level); at >= int(level&128); at -= blockBytes {
			dst[i] ^= differences[at]
		}
	}
}
