package sparse

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"unsafe"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/dev/input"
	"github.com/throughput/throughput/internal/scratch"
)

// ReadOptions says what [ReadMatrixMarketWith] may do.
type ReadOptions struct {
	_ struct{}

	// MaxBytes is the most memory that the matrix may take: 4 bytes a row, and for each entry its value and 4 more.
	// Reading takes up to five times that for a moment. A larger matrix is backend.ErrOutOfMemory, as soon as the
	// header shows it. The default, 0, allows 512 MiB, or 1032 times the file's length if that is more.
	MaxBytes int64
}

// ReadMatrixMarket reads a Matrix Market file of any [Format], [Field] and [Symmetry], plain or packed by gzip or
// bzip2. It mirrors a symmetric file's entries, sums duplicates, and drops an array's zeros.
//
// A fault in the text is backend.ErrInvalid, with its line and cause. Memory grows with the
// entries actually read; the four bytes a row are taken only once the whole file has proved valid.
func ReadMatrixMarket[T Float](r io.Reader) (*CSR[T], error) {
	return ReadMatrixMarketWith[T](r, ReadOptions{})
}

// ReadMatrixMarketWith is [ReadMatrixMarket] with options.
func ReadMatrixMarketWith[T Float](r io.Reader, o ReadOptions) (_ *CSR[T], err error) {
	defer dev.Recover("sparse.ReadMatrixMarket", &err)
	const op = "sparse.ReadMatrixMarket"
	file, err := input.New(r, o.MaxBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", op, err)
	}
	text, err := file.Decoded()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", op, err)
	}
	m := marketReader[T]{lines: newLines(text), file: file}
	if err = m.read(); err == nil {
		err = m.allow(int64(len(m.values)))
	}
	switch {
	case errors.Is(m.Err(), bufio.ErrTooLong):
		return nil, invalid(op, "line %d: longer than %d bytes", m.number+1, maxLine)
	case m.Err() != nil:
		return nil, fmt.Errorf("%s: line %d: %w", op, max(m.number, 1), m.Err())
	case m.refusal != nil:
		return nil, fmt.Errorf("%s: line %d: %w", op, m.number, m.refusal)
	case err != nil:
		return nil, invalid(op, "line %d: %v", max(m.number, 1), err)
	}
	return assemble(m.rows, m.cols, m.rowIdx, m.colIdx, m.values), nil
}

type marketReader[T Float] struct {
	*lines
	banner
	file    *input.File
	refusal error // the error from the memory limit, if there was one

	rows, cols int
	promised   int64 // the entries or values that the header announces

	rowIdx, colIdx []int32
	values         []T

	above, below bool              // the sides of the diagonal on which a symmetric file has entries
	given        map[[2]int32]bool // its entries, once it has used both sides
}

func (m *marketReader[T]) read() error {
	if err := m.readBanner(); err != nil {
		return err
	}
	if err := m.readSizes(); err != nil {
		return err
	}
	if m.format == Array {
		return m.readArray()
	}
	var found int64
	for ; m.next(); found++ {
		if found == m.promised {
			return m.tooMany()
		}
		if err := m.readEntry(); err != nil {
			return err
		}
	}
	return m.checkEnd(found)
}

func (m *marketReader[T]) readBanner() (err error) {
	for {
		line, ok := m.nextText()
		if !ok {
			return fmt.Errorf("the file ends before a banner such as %q", banner{})
		}
		const tarMagicAt = 257
		if strings.HasPrefix(line[min(tarMagicAt, len(line)):], "ustar") && strings.Contains(line, "\x00") {
			return errors.New("this is a tar archive: unpack it, and read the .mtx file inside")
		}
		comment := line[0] == '%' || line[0] == '#'
		if !comment || strings.HasPrefix(strings.ToLower(strings.TrimLeft(line, "% \t")), "matrixmarket") {
			m.banner, err = parseBanner(line)
			return err
		}
	}
}

func (m *marketReader[T]) readSizes() error {
	names := []string{"rows", "columns", "entries"}
	if m.format == Array {
		names = names[:2]
	}
	if !m.next() {
		return errors.New("the file ends before the matrix's size")
	}
	if len(m.words) != len(names) {
		return fmt.Errorf("found %.60q, want %d numbers: %s", m.Text(), len(names), strings.Join(names, ", "))
	}
	var sizes [3]int64
	limits := [3]int64{MaxDim, MaxDim, MaxEntries}
	for i, word := range m.words {
		n, ok := parseWhole(word)
		if !ok || n < 0 || n > limits[i] {
			return fmt.Errorf("the number of %s is %.40q, want a whole number from 0 to %d", names[i], word, limits[i])
		}
		sizes[i] = n
	}
	m.rows, m.cols, m.promised = int(sizes[0]), int(sizes[1]), sizes[2]
	if m.symmetry != General && m.rows != m.cols {
		return fmt.Errorf("a %s matrix must be square, not %d×%d", symmetryNames[m.symmetry], m.rows, m.cols)
	}
	if m.format == Array {
		m.promised = sizes[0] * sizes[1]
		if m.symmetry != General {
			side := sizes[0] - int64(m.firstRow(0))
			m.promised = side * (side + 1) / 2
		}
	}
	if m.format == Coordinate && m.file.Limited() {
		return m.allow(m.promised)
	}
	return m.allow(0) // a count that the file's entries do not match is ErrInvalid, not a lack of memory
}

// allow checks the size of the matrix with so many entries against the limit.
func (m *marketReader[T]) allow(entries int64) error {
	const index = 4
	bytes := index*int64(m.rows+1) + entries*(index+int64(unsafe.Sizeof(T(0))))
	what := fmt.Sprintf("%d rows", m.rows)
	if entries > 0 {
		what += fmt.Sprintf(" and %d entries", entries)
	}
	m.refusal = m.file.Allow(bytes, what)
	return m.refusal
}

func (m *marketReader[T]) readEntry() (err error) {
	want, names := 3, "row, column, value"
	if m.field == Pattern && len(m.words) != want { // some patterns keep the values that they were made from
		want, names = 2, "row, column"
	}
	if len(m.words) != want {
		return fmt.Errorf("found %.60q, want %d numbers with spaces between: %s", m.Text(), want, names)
	}
	i, err := parseIndex("row", m.words[0], m.rows)
	if err != nil {
		return err
	}
	j, err := parseIndex("column", m.words[1], m.cols)
	if err != nil {
		return err
	}
	v := T(1)
	if m.field != Pattern {
		v, err = m.parseValue(m.words[2])
	} else if want == 3 {
		_, err = parseReal[float64](m.words[2])
	}
	if err != nil {
		return err
	}
	if m.symmetry != General {
		if err := m.checkSide(i, j, v); err != nil {
			return err
		}
	}
	return m.add(i, j, v)
}

// checkSide lets a symmetric file use either triangle, but not give an entry in both: mirroring
// would double it.
func (m *marketReader[T]) checkSide(i, j int32, v T) error {
	if i == j {
		if m.symmetry == SkewSymmetric && v != 0 {
			return fmt.Errorf("a skew-symmetric matrix has %v on its diagonal", v)
		}
		return nil
	}
	m.above, m.below = m.above || i < j, m.below || i > j
	if !m.above || !m.below {
		return nil
	}
	if m.given == nil {
		m.given = map[[2]int32]bool{}
		for k, row := range m.rowIdx {
			if column := m.colIdx[k]; (row < column) != (i < j) {
				m.given[[2]int32{row, column}] = true
			}
		}
	}
	if m.given[[2]int32{j, i}] {
		return fmt.Errorf("entries (%d,%d) and (%d,%d) are both given: keep one triangle, or mark the file general", j+1, i+1, i+1, j+1)
	}
	m.given[[2]int32{i, j}] = true
	return nil
}

func parseIndex(name string, word []byte, limit int) (int32, error) {
	n, ok := parseWhole(word)
	if !ok || n < 1 || n > int64(limit) {
		return 0, fmt.Errorf("the %s is %.40q, want a whole number from 1 to %d", name, word, limit)
	}
	return int32(n - 1), nil
}

func (m *marketReader[T]) parseValue(word []byte) (T, error) {
	v, err := parseReal[T](word)
	if err == nil && m.field == Integer && !isWhole(v) {
		return 0, fmt.Errorf("%.40q is not an integer, as the banner says", word)
	}
	return v, err
}

func isWhole[T Float](v T) bool { return float64(v)-math.Trunc(float64(v)) == 0 }

// add stores an entry, and its mirror image if it has one.
func (m *marketReader[T]) add(i, j int32, v T) error {
	if len(m.values) > MaxEntries-2 {
		return fmt.Errorf("the matrix reaches the limit of %d entries", MaxEntries)
	}
	if n := len(m.values); n+2 > cap(m.values) { // doubling copies less than append would
		if err := m.allow(int64(n)); err != nil {
			return err
		}
		m.rowIdx, m.colIdx, m.values = doubled(m.rowIdx), doubled(m.colIdx), doubled(m.values)
	}
	m.rowIdx, m.colIdx, m.values = append(m.rowIdx, i), append(m.colIdx, j), append(m.values, v)
	if m.symmetry != General && i != j {
		m.rowIdx, m.colIdx, m.values = append(m.rowIdx, j), append(m.colIdx, i), append(m.values, mirrored(m.symmetry, v))
	}
	return nil
}

func doubled[E int32 | Float](s []E) []E { return append(scratch.Slice[E](2*len(s) + 2)[:0], s...) }

func (m *marketReader[T]) tooMany() error {
	return fmt.Errorf("more than the %d entries that the header promises", m.promised)
}

func (m *marketReader[T]) checkEnd(found int64) error {
	if found < m.promised {
		return fmt.Errorf("the file ends after %d entries, but the header promises %d", found, m.promised)
	}
	return nil
}
