// Package input is what the readers of files share: bounds on the memory and the time that a file can make them spend,
// and the forms in which text is saved.
package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/scratch"
)

const (
	// MaxInflation is the most that gzip can unpack from a byte: deflate's longest match is 258 bytes, and takes two bits.
	MaxInflation = 4 * 258

	// By default any file may take smallestLimit bytes, and a longer one MaxInflation times its own length.
	smallestLimit = 512 << 20

	// textShare is the number of bytes that may be decompressed for each byte of a limit, since numbers are longer
	// as text than in memory.
	textShare = 16
)

// A File is a stream with a limit on what its contents may take.
type File struct {
	r        io.Reader
	ahead    bytes.Buffer // read from r to learn its length, and not yet from the File
	seen     int64        // bytes read from r
	length   int64        // -1 if it is not known
	others   int64        // bytes of the data files that it names
	maxBytes int64        // 0 for the default
}

// New returns r with a limit of maxBytes, or with the default one if that is 0.
func New(r io.Reader, maxBytes int64) (*File, error) {
	switch {
	case r == nil:
		return nil, fmt.Errorf("%w: r is nil", dev.ErrInvalid)
	case maxBytes < 0:
		return nil, fmt.Errorf("%w: MaxBytes is %d; it must not be negative", dev.ErrInvalid, maxBytes)
	}
	return &File{r: r, length: Length(r), maxBytes: maxBytes}, nil
}

// Length returns the bytes that r has yet to give, or -1 if that is not known.
func Length(r io.Reader) int64 {
	switch r := r.(type) {
	case *File:
		return r.length
	case *bytes.Reader:
		return int64(r.Len())
	case *os.File:
		if info, err := r.Stat(); err == nil && info.Mode().IsRegular() {
			if position, err := r.Seek(0, io.SeekCurrent); err == nil {
				return info.Size() - position
			}
		}
	}
	return -1
}

func (f *File) Read(p []byte) (int, error) {
	if f.ahead.Len() > 0 {
		return f.ahead.Read(p)
	}
	n, err := f.r.Read(p)
	f.seen += int64(n)
	return n, err
}

// Include counts a data file that f names as a part of f.
func (f *File) Include(bytes int64) { f.others += bytes }

// Limited reports whether the caller set the limit.
func (f *File) Limited() bool { return f.maxBytes > 0 }

// Allow returns ErrOutOfMemory unless the limit and the machine allow so many bytes for what is named.
func (f *File) Allow(bytes int64, what string) error {
	switch {
	case f.Limited() && bytes > f.maxBytes:
		return fmt.Errorf("%w: %s take %d bytes, and MaxBytes is %d", dev.ErrOutOfMemory, what, bytes, f.maxBytes)
	case !scratch.FitsBytes(bytes):
		return fmt.Errorf("%w: %s take %.3g GB, more than this process can have", dev.ErrOutOfMemory, what, float64(bytes)/1e9)
	case f.Limited():
		return nil
	}
	return f.allowByLength(bytes, what)
}

// allowByLength applies the default limit. Of a stream it reads ahead as far as the answer needs.
func (f *File) allowByLength(bytes int64, what string) error {
	if bytes <= smallestLimit {
		return nil
	}
	least := (bytes-1)/MaxInflation + 1 - f.others
	if f.length < 0 && f.seen < least {
		n, err := io.CopyN(&f.ahead, f.r, least-f.seen)
		if f.seen += n; err != nil && !errors.Is(err, io.EOF) {
			return err
		}
	}
	if length := max(f.length, f.seen); length < least {
		return fmt.Errorf("%w: %s take %d bytes, beyond the default limit for a file of %d bytes; set MaxBytes if you trust it",
			dev.ErrOutOfMemory, what, bytes, length+f.others)
	}
	return nil
}

// Unpacked returns a decompressor's output, which fails with ErrOutOfMemory once it is out of all proportion to
// the file and the limit. That bounds the time spent on what a reader skips.
func (f *File) Unpacked(decompressor io.Reader) io.Reader { return &unpacked{decompressor, f, 0} }

type unpacked struct {
	r     io.Reader
	from  *File
	bytes int64
}

func (u *unpacked) Read(p []byte) (int, error) {
	if u.bytes/textShare >= u.from.maxBytes {
		if err := u.from.allowByLength(u.bytes, "the unpacked data"); err != nil {
			return 0, err
		}
	}
	n, err := u.r.Read(p)
	u.bytes += int64(n)
	return n, err
}
