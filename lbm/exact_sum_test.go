package lbm

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestExactSum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		var parts [2]exactSum
		want := new(big.Float).SetPrec(300)
		for range 40 {
			x := math.Ldexp(random.NormFloat64(), 20-random.IntN(80))
			parts[random.IntN(2)].add(x)
			want.Add(want, big.NewFloat(x))
		}
		parts[0].join(parts[1])
		if exact, _ := want.Float64(); math.Abs(parts[0].value()-exact) > 0x1p-52*math.Abs(exact) {
			t.Fatalf("the sum is %v, want %v", parts[0].value(), exact)
		}
	}
	var sum exactSum
	if sum.add(math.NaN()); !math.IsNaN(sum.value()) {
		t.Errorf("a NaN gave %v", sum.value())
	}
}
