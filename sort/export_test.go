package sort

import (
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/machine"
)

// RadixSortKeys sorts keys in ascending order by the radix sort, also where Keys would choose the quicksort.
func RadixSortKeys[K Key](workers int, keys []K) {
	radixSort(dev.CPU{Workers: workers, ISA: machine.Best()}, keysOnly, keys, make([]none, len(keys)), losslessCodec[K](Ascending))
}
