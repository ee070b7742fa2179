package lbm

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"unsafe"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
)

// A checkpoint is a header, the populations of each fluid cell in order, and a CRC-32C of all that comes
// before it. Everything is little-endian. docs/internals/lbm.md gives the format in full.
type header struct {
	Magic     [8]byte
	Version   uint32
	ValueSize uint32 // 4 or 8
	Size      [3]uint32
	Geometry  uint32 // the CRC-32C of the cells' kinds
	Steps     int64
}

const checkpointVersion = 1

var (
	checkpointMagic = [8]byte{'D', '3', 'Q', '1', '9', 0, '\r', '\n'}
	castagnoli      = crc32.MakeTable(crc32.Castagnoli)
	littleEndian    = binary.LittleEndian
)

func (s *Simulation[T]) header() header {
	return header{
		Magic:     checkpointMagic,
		Version:   checkpointVersion,
		ValueSize: uint32(unsafe.Sizeof(T(0))),
		Size:      [3]uint32{uint32(s.grid[0]), uint32(s.grid[1]), uint32(s.allPlanes)},
		Geometry:  crc32.Checksum(s.kindBytes(), castagnoli),
		Steps:     s.steps,
	}
}

// Save writes a checkpoint: the state of the fluid and the count of steps, but not the [Config] or any averages.
func (s *Simulation[T]) Save(w io.Writer) error {
	const op = "lbm.Save"
	if err := s.check(op, true); err != nil {
		return err
	}
	if w == nil {
		return dev.Errorf(op, dev.ErrInvalid, "w is nil")
	}
	sum := crc32.New(castagnoli)
	out := &stickyWriter{op: op, w: io.MultiWriter(w, sum)}
	head, _ := binary.Append(nil, littleEndian, s.header()) // fails only for a type without a fixed size
	out.write(head)
	if err := s.writePopulations(out); err != nil {
		return err
	}
	return out.write(littleEndian.AppendUint32(nil, sum.Sum32()))
}

// writePopulations writes those of the own fluid cells.
func (s *Simulation[T]) writePopulations(out *stickyWriter) error {
	var encoded []byte
	return s.inBatches(func(cells []uint32, f []populations[T]) error {
		if err := s.get(out.op, f, cells); err != nil {
			return err
		}
		encoded = appendValues(encoded[:0], flat(f))
		return out.write(encoded)
	})
}

// Load restores a checkpoint that any backend saved, in any precision and storage. The simulation must have the same
// sizes and Cells; its other settings may differ. With the same settings, backend and type it goes on
// bit for bit as the saved one would have.
//
// A checkpoint that is damaged, cut short or made for another grid is [backend.ErrInvalid], and leaves the
// simulation as it was. To check it first, Load reads it twice if r can seek, and otherwise holds it in memory.
// It reads nothing past the checkpoint's end.
func (s *Simulation[T]) Load(r io.Reader) error {
	const op = "lbm.Load"
	if err := s.check(op, false); err != nil {
		return err
	}
	if r == nil {
		return dev.Errorf(op, dev.ErrInvalid, "r is nil")
	}
	first, again := rewindable(r)
	if _, err := s.readCheckpoint(op, first, false); err != nil {
		return err
	}
	second, err := again()
	if err != nil {
		return fmt.Errorf("%s: %w", op, err)
	}
	if err := s.average.close(); err != nil {
		return err
	}
	s.steps, s.broken = s.readCheckpoint(op, second, true)
	return s.broken
}

// rewindable returns a reader of r, and a function that starts it again from the beginning.
func rewindable(r io.Reader) (first io.Reader, again func() (io.Reader, error)) {
	if seeker, ok := r.(io.Seeker); ok {
		if start, err := seeker.Seek(0, io.SeekCurrent); err == nil { // a pipe is a file too, and fails here
			return r, func() (io.Reader, error) {
				_, err := seeker.Seek(start, io.SeekStart)
				return r, err
			}
		}
	}
	kept := new(chunkList)
	return io.TeeReader(r, kept), func() (io.Reader, error) { return io.MultiReader(*kept...), nil }
}

// A chunkList keeps what is written to it without the copying, and doubled memory, of one growing buffer.
type chunkList []io.Reader

func (p *chunkList) Write(b []byte) (int, error) {
	*p = append(*p, bytes.NewReader(bytes.Clone(b)))
	return len(b), nil
}

// readCheckpoint checks a whole checkpoint, puts it in the lattice if apply is set, and returns its steps.
func (s *Simulation[T]) readCheckpoint(op string, r io.Reader, apply bool) (int64, error) {
	in := &checkpointReader{op: op, r: r}
	h, err := in.header(s.header())
	if err != nil {
		return 0, err
	}
	fits, err := s.readPopulations(in, &h, apply)
	if err != nil {
		return 0, err
	}
	return h.Steps, in.trailer(in.sum, fits)
}

// A checkpointReader reads a checkpoint, or a part of one, and keeps the CRC of what it has read.
type checkpointReader struct {
	op     string
	r      io.Reader
	offset int64
	sum    uint32
	buffer []byte
}

func (in *checkpointReader) next(n int) ([]byte, error) {
	in.buffer = slices.Grow(in.buffer[:0], n)[:n]
	got, err := io.ReadFull(in.r, in.buffer)
	in.offset += int64(got)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, dev.Errorf(in.op, dev.ErrInvalid, "the checkpoint is truncated after %d bytes", in.offset)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", in.op, err)
	}
	in.sum = crc32.Update(in.sum, castagnoli, in.buffer)
	return in.buffer, nil
}

func (in *checkpointReader) header(ours header) (h header, err error) {
	head, err := in.next(binary.Size(h))
	if err == nil {
		_, err = binary.Decode(head, littleEndian, &h)
	}
	if err == nil {
		err = h.check(in.op, ours)
	}
	return h, err
}

// trailer is given the CRC of all that comes before it, and whether that fits the storage.
func (in *checkpointReader) trailer(sum uint32, fits bool) error {
	stored, err := in.next(crc32.Size)
	switch {
	case err != nil:
		return err
	case littleEndian.Uint32(stored) != sum:
		return dev.Errorf(in.op, dev.ErrInvalid, "the checkpoint is damaged: its checksum does not match")
	case !fits:
		return dev.Errorf(in.op, dev.ErrInvalid, "the checkpoint has a density above %v, which HalfStorage cannot hold", maxHalfDensity)
	}
	return nil
}

// readPopulations reads those of the own fluid cells. It puts them in the lattice if apply is set, and otherwise
// reports whether they fit its storage.
func (s *Simulation[T]) readPopulations(in *checkpointReader, h *header, apply bool) (fits bool, err error) {
	if fits = true; apply {
		s.steps = h.Steps // on which half storage depends
	}
	err = s.inBatches(func(cells []uint32, f []populations[T]) error {
		encoded, err := in.next(len(cells) * d3q19.Q * int(h.ValueSize))
		if err != nil || !apply && !s.half {
			return err
		}
		decodeValues(flat(f), encoded, h.ValueSize)
		if !apply {
			fits = fits && !slices.ContainsFunc(flat(f), func(v T) bool { return math.Abs(float64(v)) > d3q19.HalfLimit })
			return nil
		}
		return s.put(in.op, cells, f)
	})
	return fits, err
}

func (h header) check(op string, ours header) error {
	switch {
	case h.Magic != checkpointMagic:
		return dev.Errorf(op, dev.ErrInvalid, "this is no checkpoint: it starts with %q", h.Magic[:])
	case h.Version != checkpointVersion:
		return dev.Errorf(op, dev.ErrInvalid, "the checkpoint has version %d, and this library reads %d", h.Version, checkpointVersion)
	case h.ValueSize != 4 && h.ValueSize != 8 || h.Steps < 0:
		return dev.Errorf(op, dev.ErrInvalid, "the checkpoint's header is damaged")
	case h.Size != ours.Size:
		return dev.Errorf(op, dev.ErrInvalid, "the checkpoint's grid is %v, and the simulation's is %v", h.Size, ours.Size)
	case h.Geometry != ours.Geometry:
		return dev.Errorf(op, dev.ErrInvalid, "the checkpoint was saved with other Cells than the simulation's")
	}
	return nil
}

func appendValues[T Float](b []byte, values []T) []byte {
	for _, v := range values {
		if unsafe.Sizeof(v) == 4 {
			b = littleEndian.AppendUint32(b, math.Float32bits(float32(v)))
		} else {
			b = littleEndian.AppendUint64(b, math.Float64bits(float64(v)))
		}
	}
	return b
}

func decodeValues[T Float](values []T, b []byte, size uint32) {
	for i := range values {
		if size == 4 {
			values[i] = T(math.Float32frombits(littleEndian.Uint32(b[4*i:])))
		} else {
			values[i] = T(math.Float64frombits(littleEndian.Uint64(b[8*i:])))
		}
	}
}

// A stickyWriter keeps its first error, and writes nothing after it.
type stickyWriter struct {
	op  string
	w   io.Writer
	err error
}

func (w *stickyWriter) write(b []byte) error {
	if w.err == nil {
		if _, err := w.w.Write(b); err != nil {
			w.err = fmt.Errorf("%s: %w", w.op, err)
		}
	}
	return w.err
}
