package volume

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"io"
	"math"

	"github.com/throughput/throughput/internal/dev/input"
)

const gzipMagic, byteOrderMark = "\x1f\x8b", "\ufeff"

// A source is a stream, and what is known of its length.
type source struct {
	*bufio.Reader
	counter *io.LimitedReader // under Reader; its N falls from MaxInt64
	length  int64             // -1 if it is not known
	most    int64             // if it is not 0, a bound on the length
	packed  *source           // the compressed stream that it comes from, if any
	file    *input.File       // what the caller gave, with its limit
}

func newSource(r io.Reader, file *input.File) *source {
	s := &source{counter: &io.LimitedReader{R: r, N: math.MaxInt64}, length: input.Length(r), file: file}
	s.Reader = bufio.NewReader(s.counter)
	return s
}

// left returns the bytes that are yet to be read, if that is known.
func (s *source) left() (bytes int64, known bool) {
	return s.length - (math.MaxInt64 - s.counter.N) + int64(s.Buffered()), s.length >= 0
}

func (s *source) startsWith(prefix string) bool {
	start, _ := s.Peek(len(prefix))
	return string(start) == prefix
}

func (s *source) gunzip() (*source, error) {
	r, err := gzip.NewReader(s.Reader)
	if err != nil {
		return nil, damaged("the gzip header", err)
	}
	r.Multistream(false)
	unpacked := s.through(&members{r, s})
	unpacked.most = input.MaxInflation * max(s.length, 0)
	return unpacked, nil
}

// members reads one gzip member after another. Unlike a gzip.Reader it ignores any padding after the last.
type members struct {
	*gzip.Reader
	from *source
}

func (m *members) Read(p []byte) (int, error) {
	for {
		n, err := m.Reader.Read(p)
		if err != io.EOF || !m.from.startsWith(gzipMagic) {
			return n, err
		}
		if err := m.Reset(m.from.Reader); err != nil {
			return n, err
		}
		if m.Multistream(false); n > 0 {
			return n, nil
		}
	}
}

// through returns the source that a decompressor makes of s.
func (s *source) through(decompressor io.Reader) *source {
	unpacked := newSource(s.file.Unpacked(decompressor), s.file)
	unpacked.packed = s
	return unpacked
}

func (s *source) skip(bytes int64, what string) error {
	if _, err := io.CopyN(io.Discard, s.Reader, bytes); err != nil {
		return damaged(what, err)
	}
	return nil
}

// maxTrailer bounds the data after the voxels that is unpacked to reach the checksum.
const maxTrailer = 1 << 20

// verify reads on to a compressed stream's checksum.
func (s *source) verify() error {
	if s.packed == nil {
		return nil
	}
	if _, err := io.CopyN(io.Discard, s.Reader, maxTrailer); err != nil && err != io.EOF {
		return damaged("the checksum", err)
	}
	return nil
}

// last returns the source of the final bytes of s, or of all of it if it is shorter.
func (s *source) last(size int64) (*source, error) {
	if left, known := s.left(); known {
		return s, s.skip(max(0, left-size), "the bytes before the voxels")
	}
	var tail bytes.Buffer
	for {
		_, err := io.CopyN(&tail, s.Reader, chunkVoxels)
		tail.Next(int(max(0, int64(tail.Len())-size)))
		if err == io.EOF {
			return newSource(bytes.NewReader(tail.Bytes()), s.file), nil
		} else if err != nil {
			return nil, damaged("the voxels", err)
		}
	}
}
