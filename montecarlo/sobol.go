package montecarlo

import (
	"math"
	"math/bits"
	"sync"

	kernel "github.com/throughput/throughput/internal/kernel/montecarlo"
	"github.com/throughput/throughput/internal/kernel/montecarlo/walk"
)

// With Sobol, path i is point i/16 of the sequence, in the order of the Gray code, under scrambling i%16. A Brownian
// bridge spends the first dimensions on the coarse shape of the path. What is left after sobolDimensions holds so
// little of a payoff's variance that the path's random numbers serve for it.

const (
	scramblings     = walk.Scramblings
	sobolDimensions = 128
	sobolBits       = 32
	maxSobolPaths   = scramblings << sobolBits

	keyStream = math.MaxUint64 // whose words are the keys of each dimension in turn. No path has its number.
)

// directions holds the direction numbers for each bit of a point's number, with their own bits reversed.
type directions [sobolBits][sobolDimensions]uint32

// coordinate returns one of a point's, with its bits reversed.
func (v *directions) coordinate(point uint32, dimension int) (x uint32) {
	for gray := point ^ point>>1; gray != 0; gray &= gray - 1 {
		x ^= v[bits.TrailingZeros32(gray)][dimension]
	}
	return x
}

// sobolKeys fills keys with the start of their stream.
func sobolKeys(keys []uint32, seed uint64) {
	generator := kernel.NewKeys(seed)
	for i := 0; i < len(keys); i += 4 {
		keys[i], keys[i+1], keys[i+2], keys[i+3] = generator.Encrypt(uint32(i/4), 0, keyStream&math.MaxUint32, keyStream>>32)
	}
}

// sobolDirections derives the direction numbers on first use, in some milliseconds.
//
// Each dimension has the next primitive polynomial, which leaves its first few numbers free. They are chosen one
// dimension at a time, as the best of some random candidates: the one that adds least to the variance of a scrambled
// net, for a function whose dependence on dimension d falls like 1/d (Dick and Pillichshammer, 2010). Stored results
// rest on these numbers, so the search rounds each operation, and gives the same on every machine.
var sobolDirections = sync.OnceValue(func() *directions {
	const candidates, searchBits = 16, 11
	v, random := new(directions), kernel.NewKeys(0)
	products := make([]float64, 1<<searchBits) // for each point, of the kernel in the dimensions so far
	for i := range products {
		products[i] = 1
	}
	polynomial := uint32(1)
	for d := range sobolDimensions {
		var best [sobolBits]uint32
		least := math.Inf(1)
		for candidate := range uint32(candidates) {
			numbers := directionNumbers(polynomial, func(bit int) uint32 {
				word, _, _, _ := random.Encrypt(uint32(bit), candidate, uint32(d), 0)
				return word
			})
			if cost := addedVariance(products, &numbers); cost < least {
				best, least = numbers, cost
			}
		}
		for bit, number := range best {
			v[bit][d] = number
		}
		for point := range products {
			products[point] *= 1 + walshKernel[bits.TrailingZeros32(v.coordinate(uint32(point), d))]/float64(d+4)
		}
		for polynomial += 2; !isPrimitive(polynomial); {
			polynomial += 2
		}
	}
	return v
})

// walshKernel is the sum of the Walsh functions, those of level l weighted by 4⁻ˡ, at a number with so many leading
// zeros: 2 - 3/2ⁿ.
var walshKernel = func() (k [sobolBits + 1]float64) {
	for zeros := range k {
		k[zeros] = 2 - math.Ldexp(3, -zeros)
	}
	return k
}()

// addedVariance returns the product, over the nets of 16 points and more, of what a dimension adds to their variance.
func addedVariance(products []float64, numbers *[sobolBits]uint32) float64 {
	cost, sum, x := 1.0, 0.0, uint32(0)
	for point, product := range products {
		sum += float64(product * walshKernel[bits.TrailingZeros32(x)])
		count := uint32(point + 1)
		if count >= 16 && count&(count-1) == 0 {
			cost *= sum
		}
		x ^= numbers[bits.TrailingZeros32(count)]
	}
	return cost
}

// directionNumbers returns a polynomial's, with their bits reversed, starting from free ones (Bratley and Fox, 1988).
// The polynomial 1 gives van der Corput's sequence.
func directionNumbers(polynomial uint32, free func(bit int) uint32) (v [sobolBits]uint32) {
	degree := bits.Len32(polynomial) - 1
	for i := range v {
		switch {
		case degree == 0:
			v[i] = 1 << i
		case i < degree:
			v[i] = 1<<i | free(i)&(1<<i-1)
		default:
			v[i] = v[i-degree] << degree
			for k := 1; k <= degree; k++ {
				v[i] ^= polynomial >> (degree - k) & 1 * v[i-k]
			}
		}
	}
	return v
}

// isPrimitive reports whether the powers of x reach every other remainder of a polynomial over GF(2) before 1.
// Its bits are the coefficients, and the lowest is set.
func isPrimitive(polynomial uint32) bool {
	top := uint32(1) << (bits.Len32(polynomial) - 1)
	for power, order := uint32(1), uint32(1); ; order++ {
		if power <<= 1; power&top != 0 {
			power ^= polynomial
		}
		if power == 1 {
			return order == top-1
		}
	}
}

// planBridge lists the splits of a Brownian bridge over the grid's moves, coarsest first, as kernel.Split takes them.
// Each split is a rotation, so the moves' normal numbers are independent, and any model can take them.
func planBridge[T Float](places []int32, weights []T, g *grid) {
	n, lead := g.moves(), int64(g.leadMoves)
	leadMove := 1.0 // in later moves
	if g.late {
		leadMove = g.lead / float64(g.leadMoves) / (g.interval / float64(g.laterMoves))
	}
	length := func(from, to int64) float64 {
		return leadMove*float64(min(to, lead)-min(from, lead)) + float64(max(to, lead)-max(from, lead))
	}
	k := 0
	for level := 0; 1<<level < n; level++ {
		for i := range int64(1) << level {
			if from, middle, to := n*i>>level, n*(2*i+1)>>(level+1), n*(i+1)>>level; from < middle && middle < to {
				share := length(from, middle) / length(from, to)
				places[k], places[k+1] = int32(from)*int32(g.factors), int32(middle)*int32(g.factors)
				weights[k], weights[k+1] = T(math.Sqrt(share)), T(math.Sqrt(1-share))
				k += 2
			}
		}
	}
}
