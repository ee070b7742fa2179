package backend_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/testkit"
)

func TestCast(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		for _, p := range []testkit.Placement{testkit.BeforeGuard, testkit.Resident} {
			flat := testkit.Place(t, b, p, []int32{0, 1, 2, 3, 4, 5, 6})
			rows := backend.Cast[[2]int32](flat.Slice(2, 6))
			testkit.Check(t, backend.Fill(b, rows.Slice(1, 2), [2]int32{8, 9}))
			if got := testkit.Download(t, flat); rows.Len() != 2 || !slices.Equal(got, []int32{0, 1, 2, 3, 8, 9, 6}) {
				t.Errorf("%v: %d rows, and %v", p, rows.Len(), got)
			}
			testkit.Invalid(t, backend.Fill(b, backend.Cast[[2]int32](flat), [2]int32{}), "whole elements")
			testkit.Invalid(t, backend.Fill(b, backend.Cast[int32](backend.Cast[byte](flat).Slice(1, 5)), 0), "whole elements")
			testkit.Invalid(t, backend.Fill(b, backend.Cast[*int](flat.Slice(0, 2)), nil), "pointers")
			testkit.Invalid(t, backend.Fill(b, backend.Cast[byte](flat.Slice(0, 9)), 0), "[0:9]")
			if testkit.Check(t, rows.Close()); p == testkit.Resident && !errors.Is(backend.Fill(b, flat, 0), backend.ErrClosed) {
				t.Error("closing the cast left the buffer open")
			}
		}
	})
}
