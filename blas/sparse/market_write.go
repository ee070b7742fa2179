package sparse

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"slices"
	"strconv"
	"unsafe"

	"github.com/throughput/throughput/internal/dev"
)

// WriteOptions choose the form of a Matrix Market file. The zero value is coordinate, real,
// general and not compressed.
type WriteOptions struct {
	_        struct{}
	Format   Format
	Field    Field
	Symmetry Symmetry
	Gzip     bool
}

// WriteMatrixMarket writes a as a Matrix Market file, with the fewest digits that read back as the
// same values. It refuses, before writing anything, a matrix that lacks the chosen symmetry, or an
// [Integer] one with a fraction.
func WriteMatrixMarket[T Float](w io.Writer, a *CSR[T], o WriteOptions) (err error) {
	defer dev.Recover("sparse.WriteMatrixMarket", &err)
	const op = "sparse.WriteMatrixMarket"
	if err := a.check(op); err != nil {
		return err
	}
	m := marketWriter[T]{banner: banner{o.Format, o.Field, o.Symmetry}, columns: a.transpose()}
	if err := m.checkMatrix(); err != nil {
		return invalid(op, "%v", err)
	}
	if o.Gzip {
		zipped := gzip.NewWriter(w)
		err = cmp.Or(m.write(zipped), zipped.Close())
	} else {
		err = m.write(w)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", op, err)
	}
	return nil
}

type marketWriter[T Float] struct {
	banner
	columns *CSR[T] // the transpose, as files go column by column
}

func (m marketWriter[T]) checkMatrix() error {
	if err := m.check(); err != nil {
		return err
	}
	t := m.columns
	if m.symmetry != General && t.Rows != t.Cols {
		return fmt.Errorf("a %s matrix must be square, not %d×%d", symmetryNames[m.symmetry], t.Cols, t.Rows)
	}
	for j := range t.Rows {
		rows, values := t.row(j)
		for k, i := range rows {
			v := values[k]
			if m.field == Integer && !isWhole(v) {
				return fmt.Errorf("element (%d,%d) is %v, not an integer", i, j, v)
			}
			if m.symmetry == General {
				continue
			}
			twin, stored := t.at(int(i), int32(j))
			if m.field == Pattern && !stored || m.field != Pattern && cmp.Compare(twin, mirrored(m.symmetry, v)) != 0 {
				return fmt.Errorf("the matrix is not %s: element (%d,%d) is %v and (%d,%d) is %v",
					symmetryNames[m.symmetry], i, j, v, j, i, twin)
			}
		}
	}
	return nil
}

// at returns an element of a matrix in canonical form, and whether it is stored.
func (a *CSR[T]) at(i int, j int32) (T, bool) {
	columns, values := a.row(i)
	if k, stored := slices.BinarySearch(columns, j); stored {
		return values[k], true
	}
	return 0, false
}

// column returns the entries that the file holds of column j.
func (m marketWriter[T]) column(j int) (rows []int32, values []T) {
	rows, values = m.columns.row(j)
	first, _ := slices.BinarySearch(rows, int32(m.firstRow(j)))
	return rows[first:], values[first:]
}

func (m marketWriter[T]) write(w io.Writer) error {
	out := bufio.NewWriter(w) // it keeps its first error for Flush
	fmt.Fprintf(out, "%v\n%d %d", m.banner, m.columns.Cols, m.columns.Rows)
	if m.format == Array {
		m.writeArray(out)
	} else {
		m.writeEntries(out)
	}
	return out.Flush()
}

func (m marketWriter[T]) writeArray(out *bufio.Writer) {
	out.WriteByte('\n')
	for j := range m.columns.Rows {
		for i := m.firstRow(j); i < m.columns.Cols; i++ {
			v, _ := m.columns.at(j, int32(i))
			out.Write(append(m.appendValue(out.AvailableBuffer(), v), '\n'))
		}
	}
}

func (m marketWriter[T]) writeEntries(out *bufio.Writer) {
	count := 0
	for j := range m.columns.Rows {
		rows, _ := m.column(j)
		count += len(rows)
	}
	fmt.Fprintf(out, " %d\n", count)
	for j := range m.columns.Rows {
		rows, values := m.column(j)
		for k, i := range rows {
			line := strconv.AppendInt(out.AvailableBuffer(), int64(i)+1, 10)
			line = strconv.AppendInt(append(line, ' '), int64(j)+1, 10)
			if m.field != Pattern {
				line = m.appendValue(append(line, ' '), values[k])
			}
			out.Write(append(line, '\n'))
		}
	}
}

func (m marketWriter[T]) appendValue(line []byte, v T) []byte {
	if m.field == Integer {
		return strconv.AppendFloat(line, float64(v), 'f', 0, 64)
	}
	return strconv.AppendFloat(line, float64(v), 'g', -1, 8*int(unsafe.Sizeof(v)))
}
