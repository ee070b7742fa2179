package volume

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// scanNumbers splits a text at white space and at commas.
func scanNumbers(data []byte, atEOF bool) (advance int, word []byte, err error) {
	const separators = " \t\r\n\v\f,"
	rest := bytes.TrimLeft(data, separators)
	start := len(data) - len(rest)
	if end := bytes.IndexAny(rest, separators); end >= 0 {
		return start + end, rest[:end], nil
	}
	if atEOF && len(rest) > 0 {
		return len(data), rest, nil
	}
	return start, nil, nil
}

// textVoxels reads the numbers of a text as the little-endian bytes of their type.
type textVoxels struct {
	words      *bufio.Scanner
	stored     number
	done, left int64 // numbers
	pending    []byte
	buf        [8]byte
}

func (t *textVoxels) Read(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		if len(t.pending) == 0 {
			err = t.parseNext()
		}
		copied := copy(p[n:], t.pending)
		n, t.pending = n+copied, t.pending[copied:]
	}
	if err != nil && err != io.EOF {
		return 0, err // io.ReadFull would drop an error that came with the last bytes
	}
	return n, err
}

func (t *textVoxels) parseNext() error {
	if t.left == 0 || !t.words.Scan() {
		return cmp.Or(t.words.Err(), io.EOF)
	}
	bits, err := t.stored.parse(t.words.Text())
	if err != nil {
		return invalid("value %d of the text is %.30q, which the header's type cannot hold", t.done+1, t.words.Text())
	}
	t.pending = binary.LittleEndian.AppendUint64(t.buf[:0], bits)[:t.stored.size()]
	t.done++
	// Decimal commas, or wrong sizes, show only as more numbers than voxels.
	if t.left--; t.left == 0 && t.words.Scan() {
		return invalid("the text goes on after its %d values, with %.30q", t.done, t.words.Text())
	}
	return nil
}

// parse returns the bits of a number of type n.
func (n number) parse(word string) (uint64, error) {
	switch n {
	case f32:
		x, err := strconv.ParseFloat(word, 32)
		return uint64(math.Float32bits(float32(x))), err
	case f64:
		x, err := strconv.ParseFloat(word, 64)
		return math.Float64bits(x), err
	}
	if x, err := strconv.ParseFloat(word, 64); err == nil && strings.ContainsAny(word, ".eE+") {
		word = strconv.FormatFloat(x, 'f', -1, 64) // such as 3.0 or 1e+03
	}
	if n == i8 || n == i16 || n == i32 || n == i64 {
		x, err := strconv.ParseInt(word, 10, 8*n.size())
		return uint64(x), err
	}
	return strconv.ParseUint(word, 10, 8*n.size())
}

// spaceless reads a source without its white space.
type spaceless struct{ src *source }

func (s *spaceless) Read(p []byte) (int, error) {
	n, err := s.src.Read(p)
	return len(slices.DeleteFunc(p[:n], func(c byte) bool { return c <= ' ' })), err
}
