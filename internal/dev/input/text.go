package input

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"encoding/binary"
	"io"
	"strings"
)

// Decoded returns the contents of the file, whether or not it is compressed. Text in UTF-16 becomes UTF-8.
func (f *File) Decoded() (io.Reader, error) {
	in := bufio.NewReader(f)
	start, err := in.Peek(2)
	var unpacked io.Reader
	switch string(start) {
	case "\x1f\x8b":
		if unpacked, err = gzip.NewReader(in); err != nil {
			return nil, err
		}
	case "BZ":
		if magic, _ := in.Peek(3); string(magic) == "BZh" {
			unpacked = bzip2.NewReader(in)
		}
	}
	if unpacked != nil {
		in = bufio.NewReader(f.Unpacked(unpacked))
		start, err = in.Peek(2)
	}
	switch {
	case err != nil && err != io.EOF:
		return nil, err
	case string(start) == "\xff\xfe":
		return &utf16Reader{in: in, order: binary.LittleEndian}, nil
	case string(start) == "\xfe\xff":
		return &utf16Reader{in: in, order: binary.BigEndian}, nil
	}
	return in, nil
}

// A utf16Reader does not join surrogates, which only a comment can hold.
type utf16Reader struct {
	in    *bufio.Reader
	order binary.ByteOrder
	text  bytes.Buffer // decoded, and yet to be read
}

func (u *utf16Reader) Read(p []byte) (int, error) {
	var unit [2]byte
	for u.text.Len() < len(p) {
		if _, err := io.ReadFull(u.in, unit[:]); err == io.EOF {
			break
		} else if err != nil {
			return 0, err
		}
		u.text.WriteRune(rune(u.order.Uint16(unit[:])))
	}
	return u.text.Read(p)
}

// SplitLine is a [bufio.SplitFunc] that ends a line at LF, CR LF or CR.
func SplitLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	const usual = 128 // a longer search for LF would be wasted on each line of a file that has none
	if end := bytes.IndexByte(data[:min(len(data), usual)], '\n'); end >= 0 && bytes.IndexByte(data[:end], '\r') < 0 {
		return end + 1, data[:end], nil
	}
	for i, c := range data {
		switch {
		case c > '\r':
		case c == '\r' && i+1 == len(data) && !atEOF:
			return 0, nil, nil
		case c == '\r' && i+1 < len(data) && data[i+1] == '\n':
			return i + 2, data[:i], nil
		case c == '\r' || c == '\n':
			return i + 1, data[:i], nil
		}
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

var plain = strings.NewReplacer("\ufeff", "", "\u00a0", " ", "\u2212", "-")

// Plain rewrites the characters that editors and web pages put in place of ASCII.
func Plain(text string) string { return plain.Replace(text) }
