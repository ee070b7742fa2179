package sparse

import (
	"bufio"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/throughput/throughput/internal/dev/input"
)

const (
	readBytes = 64 << 10
	maxLine   = 1 << 20 // the format allows 1024 characters, but comments in the wild are longer
)

// lines reads a text line by line, and splits each into words.
type lines struct {
	*bufio.Scanner
	number int
	words  [][]byte // valid until the next line
}

func newLines(text io.Reader) *lines {
	l := &lines{Scanner: bufio.NewScanner(text)}
	l.Buffer(make([]byte, readBytes), maxLine)
	l.Split(input.SplitLine)
	return l
}

// nextText returns the next line that is not blank.
func (l *lines) nextText() (string, bool) {
	for l.Scan() {
		l.number++
		if line := strings.TrimSpace(input.Plain(l.Text())); line != "" {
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
			l.split([]byte(input.Plain(l.Text())))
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
