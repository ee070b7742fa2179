package conv

import (
	"testing"

	"github.com/throughput/throughput/internal/machine"
)

func TestSmallMeansOfEverySum(t *testing.T) {
	for _, isa := range machine.Available() {
		for radius := range MaxSmallRadius + 1 {
			size := 2*radius + 1
			area := size * size
			dst := make([]uint8, 255*area+1)
			columns := make([]int16, size*len(dst))
			for sum := range dst {
				columns[sum] = int16(sum)
			}
			SmallMeans(isa, dst, columns, len(dst), radius, 0)
			for sum, got := range dst {
				if want := (2*sum + area) / (2 * area); int(got) != want {
					t.Fatalf("%v: %d over %d is %d, want %d", isa, sum, area, got, want)
				}
			}
		}
	}
}
