package main

import (
	"math"
	"strings"
	"testing"

	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/montecarlo"
)

func TestExample(t *testing.T) {
	var out strings.Builder
	testkit.Check(t, priceBook(t.Context(), &out, montecarlo.Config{Paths: 64}))
	if got := strings.Count(out.String(), "±"); got != 4*len(book) {
		t.Errorf("the table has %d estimates:\n%s", got, &out)
	}
	r, err := converge(t.Context(), &out, montecarlo.Config{Paths: 2500})
	testkit.Check(t, err)
	if r.Paths != 2500 || math.Abs(r.Price.Value-blackScholes(book[0])) > 4*r.Price.StdErr {
		t.Errorf("got %+v", r)
	}
}
