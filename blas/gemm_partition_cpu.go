package blas

import (
	"math"

	"github.com/throughput/throughput/internal/mem"
)

// This file divides C among the workers. These constants are its cost model.
const (
	// columnCost is the cost to a worker of loading one column of B, in units of multiplying that column by one row
	// of A. rowCost is the same for a row of A, which is cheaper because it is prefetched during the arithmetic.
	// Transposing adds columnCost to either.
	columnCost = 24
	rowCost    = 8

	// rowStartCost is the cost, in multiply-adds, of starting on a row of C, which is often in a new page.
	rowStartCost = 2048
)

// partition divides C for the given number of workers. It makes several parts for each worker if that costs little,
// so that work stealing can make up for a worker that is delayed.
func (j *gemmJob[T]) partition(workers int) {
	if j.method != blocked {
		// Dot products get two parts for each worker, unless A is transposed, since every part would pack it again.
		// The other methods read rows of B, which should not be cut short.
		if j.method == byDots && (!j.a.transposed || j.m == 1) {
			workers *= 2
		}
		j.gridCols = min(workers, mem.CeilDiv(j.n, j.columnUnit()))
		return
	}
	const maxPartsPerWorker, maxCostRatio = 4, 1.1
	least := 0.0
	for perWorker := 1; perWorker <= maxPartsPerWorker; perWorker *= 2 {
		gridRows, gridCols, cost := j.bestGrid(perWorker * workers)
		if perWorker == 1 {
			least = cost
		}
		if cost*float64(mem.CeilDiv(gridRows*gridCols, workers)) <= maxCostRatio*least {
			j.gridRows, j.gridCols = gridRows, gridCols
		}
	}
}

// bestGrid returns the grid of at most the given number of parts whose largest part is cheapest, and that part's
// cost.
func (j *gemmJob[T]) bestGrid(parts int) (gridRows, gridCols int, least float64) {
	perColumn, perRow := float64(columnCost), rowCost+rowStartCost/float64(j.k)
	if j.b.transposed {
		perColumn += columnCost
	}
	if j.a.transposed {
		perRow += columnCost
	}
	rowPanels, colPanels := mem.CeilDiv(j.m, j.mr), mem.CeilDiv(j.n, j.nr)
	for a := 1; a <= min(parts, colPanels); a++ {
		d := min(parts/a, rowPanels)
		height, width := float64(mem.CeilDiv(rowPanels, d)*j.mr), float64(mem.CeilDiv(colPanels, a)*j.nr)
		cost := height*width + perColumn*width + perRow*height*math.Ceil(width/float64(j.nc))
		if a == 1 || cost < least {
			gridRows, gridCols, least = d, a, cost
		}
	}
	return gridRows, gridCols, least
}

// columnUnit returns the number of columns at whose multiples C may be divided.
func (j *gemmJob[T]) columnUnit() int {
	if j.method == byDots {
		return dotGroup
	}
	return j.nr
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
