// Package sparse holds the inner loops of the public package of that name:
// assembly generated from asm/kernel/sparse, and a portable twin of each routine.
package sparse

import (
	"math"
	"unsafe"
)

type float interface{ ~float32 | ~float64 }

const stepBytes = 64

// Height is the number of rows in a slice: a cache line of values.
func Height[T float]() int { return stepBytes / int(unsafe.Sizeof(T(0))) }

func mulSlicesGo[T float](alpha T, steps, starts, columns []int32, values, x []T, beta T, y []T) {
	height := Height[T]()
	for ; len(steps) > 0; steps, y = steps[2:], y[height:] {
		var room [stepBytes / 4]T
		sums := room[:height]
		for _, start := range starts[:steps[0]] {
			run := x[start:][:height]
			for lane, v := range values[:height] {
				sums[lane] += v * run[lane]
			}
			values = values[height:]
		}
		starts = starts[steps[0]:]
		for range steps[1] {
			for lane, v := range values[:height] {
				if v != 0 || !math.Signbit(float64(v)) {
					sums[lane] += v * x[columns[lane]]
				}
			}
			values, columns = values[height:], columns[height:]
		}
		update(alpha, sums, beta, y)
	}
}

func mulListedGo[T float](alpha T, steps, starts, columns []int32, values, x []T, beta T, rows []int32, y []T) {
	height := Height[T]()
	for ; len(steps) > 0; steps, rows = steps[2:], rows[height:] {
		var lanes [stepBytes / 4]T
		if beta != 0 {
			for lane, row := range rows[:height] {
				lanes[lane] = y[row]
			}
		}
		mulSlicesGo(alpha, steps[:2], starts, columns, values, x, beta, lanes[:])
		for lane := height - 1; lane >= 0; lane-- {
			y[rows[lane]] = lanes[lane]
		}
		runs, gathers := int(steps[0]), int(steps[1])
		starts, columns, values = starts[runs:], columns[gathers*height:], values[(runs+gathers)*height:]
	}
}

func combineRowsGo[T float](alpha T, columns []int32, values, b []T, ldb int, beta T, c []T) {
	const tile = 16
	for left := 0; left < len(c); left += tile {
		var room [tile]T
		sums := room[:min(tile, len(c)-left)]
		for k, column := range columns {
			for j, v := range b[int(column)*ldb+left:][:len(sums)] {
				sums[j] += values[k] * v
			}
		}
		update(alpha, sums, beta, c[left:])
	}
}

func update[T float](alpha T, sums []T, beta T, y []T) {
	for i, sum := range sums {
		if beta == 0 {
			y[i] = alpha * sum
		} else {
			y[i] = alpha*sum + beta*y[i]
		}
	}
}
