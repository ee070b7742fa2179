package sparse

// pieceLen is the most entries of one row that a worker sums. It is 64 steps of a device's slice,
// and a few microseconds on a CPU.
const pieceLen = 2048

// A piece is a part of a very long row, after its first pieceLen entries. Pieces are summed separately from their
// row and added to it afterwards, in order. The layout matches sparse.cl.
type piece struct{ row, lo, hi int32 }

func (a *CSR[T]) pieces() []piece {
	var pieces []piece
	for i := range a.Rows {
		end := int64(a.RowPtr[i+1])
		for lo := int64(a.RowPtr[i]) + pieceLen; lo < end; lo += pieceLen {
			pieces = append(pieces, piece{int32(i), int32(lo), int32(min(lo+pieceLen, end))})
		}
	}
	return pieces
}

// head returns the part of row i that is in no piece.
func (a *CSR[T]) head(i int) (lo, hi int32) {
	return a.RowPtr[i], a.RowPtr[i] + int32(min(a.rowLen(i), pieceLen))
}

// addPieces adds each piece's n sums to its row of c. A row may have a million pieces, so they are added in float64.
func addPieces[T Float](pieces []piece, sums []T, n int, c []T, ldc int) {
	for first, end := 0, 0; first < len(pieces); first = end {
		row := pieces[first].row
		for end < len(pieces) && pieces[end].row == row {
			end++
		}
		for j := range n {
			total := 0.0
			for k := first; k < end; k++ {
				total += float64(sums[k*n+j])
			}
			c[int(row)*ldc+j] += T(total)
		}
	}
}
