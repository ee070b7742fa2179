package hist

import (
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
)

func weightedCPU[T Number, W Float](cpu dev.CPU, totals exactSums[W], data []T, weights []W, rule binning) {
	w := weightSummer[T, W]{totals, data, weights, newLocator[T](cpu.ISA, rule)}
	defer w.free()
	if len(w.cuts) > 0 {
		accumulate(cpu, len(data), mem.CeilDiv(len(data), taskLen), len(totals.digits), w)
	}
}

type weightSummer[T Number, W Float] struct {
	totals  exactSums[W]
	data    []T
	weights []W
	locator[T]
}

func (w weightSummer[T, W]) add(table []int64, task int) {
	var b batch
	sums, outside := exactSums[W]{table, w.totals.bins}, int32(w.slots()-1)
	data, weights := piece(w.data, task, taskLen), piece(w.weights, task, taskLen)
	for i := range mem.CeilDiv(len(data), batchLen) {
		bins := w.locate(&b, piece(data, i, batchLen))
		for k, weight := range piece(weights, i, batchLen) {
			if bins[k] != outside {
				sums.add(int(bins[k]), weight)
			}
		}
	}
}

func (w weightSummer[T, W]) merge(table []int64) {
	for i, digit := range table {
		w.totals.digits[i] += digit
	}
}
