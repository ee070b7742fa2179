package sparse

import (
	"cmp"
	"slices"

	"github.com/throughput/throughput/internal/scratch"
)

// assemble sorts valid triplets into rows, by a counting sort.
func assemble[T Float](rows, cols int, rowIdx, colIdx []int32, values []T) *CSR[T] {
	a := &CSR[T]{
		Rows: rows, Cols: cols,
		RowPtr: scratch.Slice[int32](rows + 1), ColIdx: scratch.Slice[int32](len(values)), Values: scratch.Slice[T](len(values)),
	}
	for _, i := range rowIdx {
		a.RowPtr[i]++
	}
	for i := range rows {
		a.RowPtr[i+1] += a.RowPtr[i]
	}
	// Filling each row from its end leaves RowPtr at its start.
	for k, i := range slices.Backward(rowIdx) {
		at := a.RowPtr[i] - 1
		a.RowPtr[i], a.ColIdx[at], a.Values[at] = at, colIdx[k], values[k]
	}
	a.canonicalise()
	return a
}

// clone returns a copy in canonical form.
func (a *CSR[T]) clone() *CSR[T] {
	b := &CSR[T]{
		Rows: a.Rows, Cols: a.Cols,
		RowPtr: scratch.Clone(a.RowPtr), ColIdx: scratch.Clone(a.ColIdx), Values: scratch.Clone(a.Values),
	}
	b.canonicalise()
	return b
}

func (a *CSR[T]) transpose() *CSR[T] {
	rowIdx := scratch.Slice[int32](len(a.Values))
	for i := range a.Rows {
		for k := a.RowPtr[i]; k < a.RowPtr[i+1]; k++ {
			rowIdx[k] = int32(i)
		}
	}
	return assemble(a.Cols, a.Rows, a.ColIdx, rowIdx, a.Values)
}

type entry[T Float] struct {
	column int32
	value  T
}

// canonicalise puts a matrix in canonical form: it sorts each row by column, and sums duplicates in float64, in
// their original order.
func (a *CSR[T]) canonicalise() {
	var buf []entry[T]
	var kept int32
	for i := range a.Rows {
		columns, values := a.row(i)
		if !slices.IsSorted(columns) {
			buf = sortRow(buf[:0], columns, values)
		}
		a.RowPtr[i] = kept
		for k := 0; k < len(columns); kept++ {
			column, sum := columns[k], float64(values[k])
			for k++; k < len(columns) && columns[k] == column; k++ {
				sum += float64(values[k])
			}
			a.ColIdx[kept], a.Values[kept] = column, T(sum)
		}
	}
	a.RowPtr[a.Rows], a.ColIdx, a.Values = kept, a.ColIdx[:kept], a.Values[:kept]
}

// sortRow sorts a row with buf as scratch memory, and returns buf for the next row.
func sortRow[T Float](buf []entry[T], columns []int32, values []T) []entry[T] {
	for k, column := range columns {
		buf = scratch.Append(buf, entry[T]{column, values[k]})
	}
	slices.SortStableFunc(buf, func(p, q entry[T]) int { return cmp.Compare(p.column, q.column) })
	for k, e := range buf {
		columns[k], values[k] = e.column, e.value
	}
	return buf
}
