package suite_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/throughput/throughput/internal/measure/suite"
)

func TestCheckPartsCoversEachThingOnce(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	for n := 1; n < 20; n++ {
		visits := make([]int, n)
		err := suite.CheckParts(n, func(from, to int) error {
			for i := from; i < to; i++ {
				visits[i]++
			}
			return fmt.Errorf("from %d", from)
		})
		if slices.Min(visits) != 1 || slices.Max(visits) != 1 || fmt.Sprint(err) != "from 0" {
			t.Errorf("%d things: visits %v, error %v", n, visits, err)
		}
	}
}
