package sparse

import "fmt"

// readArray reads the values of an array file, column by column.
func (m *marketReader[T]) readArray() error {
	if m.symmetry == SkewSymmetric {
		return m.readSkewArray()
	}
	i, j := 0, 0
	found, err := m.eachValue(m.promised, func(_ int64, v T) (err error) {
		if v != 0 {
			err = m.add(int32(i), int32(j), v)
		}
		if i++; i == m.rows {
			j++
			i = m.firstRow(j)
		}
		return err
	})
	if err != nil {
		return err
	}
	return m.checkEnd(found)
}

// readSkewArray accepts a file that lists the zeros of its diagonal, as some programs write it. Only the number of
// values tells that, so they are placed once all have been read.
func (m *marketReader[T]) readSkewArray() error {
	type listed struct {
		position int64
		value    T
	}
	var values []listed
	withDiagonal := m.promised + int64(m.rows)
	found, err := m.eachValue(withDiagonal, func(position int64, v T) error {
		if v == 0 {
			return nil
		}
		if len(values) == cap(values) && m.allow(2*int64(len(values))) != nil {
			return m.refusal
		}
		values = append(values, listed{position, v})
		return nil
	})
	below := int64(1) // how far under the diagonal a column starts
	switch {
	case err != nil:
		return err
	case found == withDiagonal:
		below = 0
	case found > m.promised:
		return m.tooMany()
	case found < m.promised:
		return m.checkEnd(found)
	}
	var column, start int64
	for _, e := range values {
		for ; e.position >= start+int64(m.rows)-column-below; column++ {
			start += int64(m.rows) - column - below
		}
		row := column + below + e.position - start
		if row == column {
			return fmt.Errorf("a skew-symmetric matrix has %v on its diagonal, in row %d", e.value, row+1)
		}
		if err := m.add(int32(row), int32(column), e.value); err != nil {
			return err
		}
	}
	return nil
}

// eachValue calls f for each of at most so many values in the rest of the file, and returns their number.
func (m *marketReader[T]) eachValue(most int64, f func(position int64, v T) error) (found int64, err error) {
	for m.next() {
		for _, word := range m.words {
			if found == most {
				return found, m.tooMany()
			}
			v, err := m.parseValue(word)
			if err == nil {
				err = f(found, v)
			}
			if err != nil {
				return found, err
			}
			found++
		}
	}
	return found, nil
}
