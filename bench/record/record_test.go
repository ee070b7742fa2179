package record

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
)

func TestALaterRunReplacesOnlyItsOwnRows(t *testing.T) {
	path, here := filepath.Join(t.TempDir(), "blas.json"), Hardware{Processor: "one", Cores: 2}
	first, other, again := Row{Work: "a", Ratio: 1}, Row{Work: "a", Threads: 2, Ratio: 2}, Row{Work: "a", Ratio: 3}
	for _, r := range []Row{first, other, again} {
		f, err := Open(path, here)
		if err != nil {
			t.Fatal(err)
		}
		f.Put(r)
		if err := f.Write(path); err != nil {
			t.Fatal(err)
		}
	}
	if f, err := Read(path); err != nil || f.Hardware != here || !slices.Equal(f.Rows, []Row{again, other}) {
		t.Errorf("got %+v, %v", f, err)
	}
	if _, err := Open(path, Hardware{Processor: "another"}); err == nil {
		t.Error("another machine may add to the file")
	}
}

func TestCliffs(t *testing.T) {
	row := func(sweep string, size int, seconds, ratio float64) Row {
		return Row{Sweep: sweep, Size: size, Amount: float64(size), Seconds: seconds, Peer: "loop", Ratio: ratio}
	}
	var got []string
	for _, c := range Cliffs([]Row{
		row("a", 1, 10, 0.5), // a fixed cost, which only the peer shows up
		row("a", 10, 10, 0.97),
		row("a", 11, 33, 1),
		row("a", 12, 12, 1),
		row("b", 13, 1, 1),
	}) {
		got = append(got, fmt.Sprintf("%d %.0f %s", c.Size, c.Factor, c.Than))
	}
	if want := []string{"1 2 loop", "11 3 n = 10", "11 3 n = 12"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
