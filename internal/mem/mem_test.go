package mem

import (
	"slices"
	"testing"
)

func TestApart(t *testing.T) {
	words := make([]uint32, 6)
	for lo := range 23 {
		for hi := lo + 1; hi <= 24; hi++ {
			bytes := Cast[byte](words)[lo:hi]
			if want := hi <= 8 || lo >= 16; Apart(words[2:4], bytes) != want || Apart(bytes, words[2:4]) != want {
				t.Errorf("bytes 8 to 16 and %d to %d: want %v", lo, hi, want)
			}
		}
	}
}

func TestCastKeepsWholeElements(t *testing.T) {
	if got := Cast[[2]uint16]([]uint16{1, 2, 3, 4, 5}); !slices.Equal(got, [][2]uint16{{1, 2}, {3, 4}}) {
		t.Errorf("got %v", got)
	}
}
