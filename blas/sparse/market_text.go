package sparse

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"encoding/binary"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/throughput/throughput/internal/dev/input"
)

const (
	readBytes = 64 << 10
	maxLine   = 1 << 20 // the format allows 1024 characters, but comments in the wild are longer
)

// decode returns the text of a file as UTF-8, whether or not it is compressed or in UTF-16.
func decode(file *input.File) (io.Reader, error) {
	in := bufio.NewReader(file)
	start, err := in.Peek(2)
	var unpacked io.Reader
	switch string(start) {
	case "\x1f\x8b":
		if unpacked, err = gzip.NewReader(in); err != nil {
			return nil, err
		}
	case "BZ":
		unpacked = bzip2.NewReader(in)
	}
	if unpacked != nil {
		in = bufio.NewReader(file.Unpacked(unpacked))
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

// lines reads a text line by line, and splits each into words.
type lines struct {
	*bufio.Scanner
	number int
	words  [][]byte // valid until the next line
}

func newLines(text io.Reader) *lines {
	l := &lines{Scanner: bufio.NewScanner(text)}
	l.Buffer(make([]byte, readBytes), maxLine)
	l.Split(splitLine)
	return l
}

// splitLine ends a line at LF, CR LF or CR.
func splitLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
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

// plain rewrites the characters that editors and web pages put in place of ASCII.
var plain = strings.NewReplacer("\ufeff", "", "\u00a0", " ", "\u2212", "-")

// nextText returns the next line that is not blank.
func (l *lines) nextText() (string, bool) {
	for l.Scan() {
		l.number++
		if line := strings.TrimSpace(plain.Replace(l.Text())); line != "" {
			return line, true
		}
	}
	return "", false
}

// next moves to the next line that has words outside a comment.
func (l *lines) next() bool {
	for l.Scan() {
		l.number++
		if !l.split(l.Bytes()) {
			l.split([]byte(plain.Replace(l.Text())))
		}
		if len(l.words) > 0 {
			return true
		}
	}
	return false
}

// split finds the words before any comment, and reports whether they are all ASCII.
func (l *lines) split(line []byte) bool {
	words := l.words[:0]
	var seen byte
	for i := 0; i < len(line) && line[i] != '%' && line[i] != '#'; i++ {
		start := i
		for ; i < len(line) && (line[i] > '%' || line[i] == '#'); i++ { // 1.#INF is one word
			seen |= line[i]
		}
		if i < len(line) && line[i] > ' ' { // a comment, or a stray sign that no number has
			if line[i] == '%' {
				line = line[:i]
			} else {
				i = len(line)
			}
		}
		if i > start {
			words = append(words, line[start:i])
		}
	}
	l.words = words
	return seen < utf8.RuneSelf
}
