package volume

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/dev/input"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// A number is a type that a file stores voxels in.
type number uint8

const (
	u8 number = iota
	i8
	u16
	i16
	u32
	i32
	u64
	i64
	f32
	f64
)

func (n number) size() int { return [...]int{1, 1, 2, 2, 4, 4, 8, 8, 4, 8}[n] }

// kind returns the type that holds such voxels in memory.
func (n number) kind() kind {
	if n <= i16 {
		return [...]kind{uint8s, int16s, uint16s, int16s}[n]
	}
	return float32s
}

const (
	chunkVoxels = 1 << 15 // read at a time

	// Until the data has arrived, memory is allocated only for this many times what has arrived, or what the
	// compressed file holds.
	maxOverallocation = 4
)

// readVoxels reads the voxels of a scan whose size is set.
func (s *Scan) readVoxels(src *source, stored number, order binary.ByteOrder) (err error) {
	defer dev.Recover("the voxels", &err)
	count, err := countVoxels(s.size)
	if err != nil {
		return err
	}
	s.kind = stored.kind()
	size, need := s.kind.size(), count*int64(stored.size())
	short := func(got int64) error {
		return truncated("%d×%d×%d voxels take %d bytes, and it holds %d", s.size[0], s.size[1], s.size[2], need, got)
	}
	allowed := int64(chunkVoxels) // voxels that the data so far justifies allocating
	if left, known := src.left(); known && left < need {
		return short(max(left, 0))
	} else if known {
		allowed = count
	} else if src.most > 0 && src.most < need {
		return truncated("%v voxels take %d bytes, and %d bytes of gzip cannot hold them", s, need, src.packed.length)
	} else if src.packed != nil {
		allowed = max(allowed, maxOverallocation*src.packed.length/int64(size))
	}
	if err := s.allow(src.file, count); err != nil {
		return err
	}

	chunk := make([]byte, min(count, chunkVoxels)*int64(stored.size()))
	for done := int64(0); done < count; {
		n := int(min(count-done, chunkVoxels))
		got, err := io.ReadFull(src, chunk[:n*stored.size()])
		if err == io.EOF || err == io.ErrUnexpectedEOF {
			return short(done*int64(stored.size()) + int64(got))
		} else if err != nil {
			return damaged("the voxels", err)
		}
		start := len(s.bytes)
		if start+n*size > cap(s.bytes) {
			buf := scratch.Make[byte](int(min(count, max(allowed, maxOverallocation*done))) * size)
			s.bytes = append(buf[:0], s.bytes...)
		}
		s.bytes = s.bytes[:start+n*size]
		decode(s.bytes[start:], chunk[:got], stored, order)
		done += int64(n)
	}
	return src.verify()
}

// allow checks so many voxels of the scan's kind against the file's limit.
func (s *Scan) allow(file *input.File, count int64) error {
	return file.Allow(count*int64(s.kind.size()), fmt.Sprintf("the header's %v voxels", s))
}

// decode converts numbers as a file has them to voxels. It may change src.
func decode(dst, src []byte, stored number, order binary.ByteOrder) {
	native, probe := binary.NativeEndian, []byte{0, 1}
	if size := stored.size(); size > 1 && order.Uint16(probe) != native.Uint16(probe) {
		for i := 0; i < len(src); i += size {
			slices.Reverse(src[i : i+size])
		}
	}
	switch stored {
	case i8:
		convert(mem.Cast[int16](dst), func(i int) int8 { return int8(src[i]) })
	case u32:
		convert(mem.Cast[float32](dst), func(i int) uint32 { return native.Uint32(src[4*i:]) })
	case i32:
		convert(mem.Cast[float32](dst), func(i int) int32 { return int32(native.Uint32(src[4*i:])) })
	case u64:
		convert(mem.Cast[float32](dst), func(i int) uint64 { return native.Uint64(src[8*i:]) })
	case i64:
		convert(mem.Cast[float32](dst), func(i int) int64 { return int64(native.Uint64(src[8*i:])) })
	case f64:
		convert(mem.Cast[float32](dst), func(i int) float64 { return math.Float64frombits(native.Uint64(src[8*i:])) })
	default:
		copy(dst, src)
	}
}

func convert[T Voxel, N int8 | uint32 | int32 | uint64 | int64 | float64](dst []T, at func(i int) N) {
	for i := range dst {
		dst[i] = T(at(i))
	}
}

// setScaling sets Slope and Intercept. For a negative slope it mirrors the stored values, so that they rise with
// the scaled ones.
func (s *Scan) setScaling(slope, intercept float64) {
	s.Slope, s.Intercept = math.Abs(slope), intercept
	if slope > 0 {
		return
	}
	if s.kind == float32s {
		voxels := mem.Cast[float32](s.bytes)
		for i := range voxels {
			voxels[i] = -voxels[i]
		}
		return
	}
	for i := range s.bytes {
		s.bytes[i] ^= 0xff
	}
	s.Intercept += slope * [...]float64{math.MaxUint8, -1, math.MaxUint16}[s.kind] // a voxel plus its complement
}
