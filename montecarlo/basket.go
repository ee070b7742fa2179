package montecarlo

import (
	"fmt"
	"math"

	"github.com/throughput/throughput/internal/kernel/montecarlo/walk"
	"github.com/throughput/throughput/internal/scratch"
)

// A Basket is from 1 to 128 stocks that follow correlated geometric Brownian motions. An option on it treats its
// price as that of one stock. It must not change during a call.
type Basket struct {
	_ struct{}

	Spots, Volatilities []float64
	Dividends           []float64 // nil means 0 for each
	Weights             []float64 // how many of each it holds, which is positive; nil means 1 of each

	// Correlation has a row for each stock. It is symmetric, with ones on its diagonal, and positive semidefinite.
	Correlation [][]float64

	Combine Combination
}

// A Combination makes a basket's price from its stocks' prices, each times its weight.
type Combination int

// The combinations.
const (
	Sum     Combination = walk.BasketSum
	BestOf  Combination = walk.BasketBest  // the highest
	WorstOf Combination = walk.BasketWorst // the lowest
)

// maxStocks bounds a basket, whose work grows with the square of its stocks. A device keeps each in a register.
const maxStocks = 128

// correlationSlack is how far rounding may have moved each element of a correlation matrix, even in float32.
const correlationSlack = 1e-7

func (b *Basket) dividend(k int) float64 {
	if len(b.Dividends) == 0 {
		return 0
	}
	return b.Dividends[k]
}

func (b *Basket) weight(k int) float64 {
	if len(b.Weights) == 0 {
		return 1
	}
	return b.Weights[k]
}

// spot returns the basket's price today.
func (b *Basket) spot() float64 {
	level := b.weight(0) * b.Spots[0]
	for k := 1; k < len(b.Spots); k++ {
		price := b.weight(k) * b.Spots[k]
		level = [...]float64{Sum: level + price, BestOf: max(level, price), WorstOf: min(level, price)}[b.Combine]
	}
	return level
}

// fault returns what is wrong with the basket, or "". Its eigenvalues are for tabulate to check.
func (b *Basket) fault() string {
	n := len(b.Spots)
	if n < 1 || n > maxStocks {
		return fmt.Sprintf("Basket.Spots has %d elements; it must have from 1 to %d", n, maxStocks)
	}
	for i, list := range [...][]float64{b.Spots, b.Volatilities, b.Dividends, b.Weights} {
		name, rule := [...]string{"Spots", "Volatilities", "Dividends", "Weights"}[i], [...]bound{positive, notNegative, anySign, positive}[i]
		if optional := i > 1; len(list) != n && !(optional && len(list) == 0) {
			return fmt.Sprintf("Basket.%s has %d elements, and Spots has %d", name, len(list), n)
		}
		for k, x := range list {
			if !rule.admits(x) {
				return fmt.Sprintf("Basket.%s[%d] is %v; it must be %v", name, k, x, rule)
			}
		}
	}
	switch {
	case b.Combine < Sum || b.Combine > WorstOf:
		return fmt.Sprintf("Basket.Combine is %d; it must be Sum, BestOf or WorstOf", b.Combine)
	case !positive.admits(b.spot()):
		return fmt.Sprintf("the basket's Spots and Weights give a price of %v", b.spot())
	case len(b.Correlation) != n:
		return fmt.Sprintf("Basket.Correlation has %d rows, and there are %d stocks", len(b.Correlation), n)
	}
	for i, row := range b.Correlation {
		if len(row) != n {
			return fmt.Sprintf("Basket.Correlation[%d] has %d elements, and there are %d stocks", i, len(row), n)
		}
		for j, x := range row {
			switch {
			case i == j && !(math.Abs(x-1) <= 2*correlationSlack):
				return fmt.Sprintf("Basket.Correlation[%d][%d] is %v; the diagonal of a correlation matrix is 1", i, j, x)
			case !(math.Abs(x) <= 1+2*correlationSlack):
				return fmt.Sprintf("Basket.Correlation[%d][%d] is %v; it must be from -1 to 1", i, j, x)
			case j < i && math.Abs(x-b.Correlation[j][i]) > 2*correlationSlack:
				return fmt.Sprintf("Basket.Correlation is not symmetric: [%d][%d] is %v and [%d][%d] is %v", i, j, x, j, i, b.Correlation[j][i])
			}
		}
	}
	return ""
}

// tableLen returns the length of the basket's table.
func (b *Basket) tableLen() int { return len(b.Spots) * (walk.StockLoadings + len(b.Spots)) }

// tabulate fills a table that is laid out like the parameters of a step, but has each stock's dividend for its drift,
// and loadings of length 1. It returns a fault if no stocks can have the basket's correlations.
//
// The factors are the principal components, the largest first, since Sobol's early dimensions are its best.
func (b *Basket) tabulate(table []float64) (fault string) {
	n, spot := len(b.Spots), b.spot()
	workspace := scratch.Get[float64](2 * n * n)
	defer workspace.Put()
	matrix, vectors := workspace.S[:n*n], workspace.S[n*n:]
	for i := range n {
		for j := range n {
			matrix[i*n+j] = b.Correlation[max(i, j)][min(i, j)]
		}
	}
	diagonalise(matrix, vectors, n)

	for f := range n {
		largest := 0
		for i := range n {
			if matrix[i*n+i] > matrix[largest*n+largest] {
				largest = i
			}
		}
		eigenvalue := &matrix[largest*n+largest]
		if *eigenvalue < -correlationSlack*float64(n) {
			return fmt.Sprintf("Basket.Correlation is not positive semidefinite: it has the eigenvalue %.3g, "+
				"so some mix of the stocks would have a negative variance", *eigenvalue)
		}
		for k := range n {
			table[k*(walk.StockLoadings+n)+walk.StockLoadings+f] = vectors[largest*n+k] * math.Sqrt(max(*eigenvalue, 0))
		}
		*eigenvalue = math.Inf(-1)
	}
	first, second := b.leastAlike()
	for k := range n {
		stock := table[k*(walk.StockLoadings+n):]
		stock[walk.StockShare], stock[walk.StockSpot] = b.weight(k)*b.Spots[k]/spot, b.Spots[k]
		stock[walk.StockVolatility], stock[walk.StockDrift] = b.Volatilities[k], b.dividend(k)
		if stock[walk.StockSign] = 1; b.difference(k, second) < b.difference(k, first) {
			stock[walk.StockSign] = -1
		}
	}
	return ""
}

// difference says how unlike two stocks are to a rule of exercise, which a yield moves more than a volatility does.
func (b *Basket) difference(i, j int) float64 {
	return math.Abs(b.Volatilities[i]-b.Volatilities[j]) + 3*math.Abs(b.dividend(i)-b.dividend(j))
}

// leastAlike returns the two stocks that differ most. Each stock is grouped with the nearer of them.
func (b *Basket) leastAlike() (first, second int) {
	for i := range b.Spots {
		for j := range i {
			if b.difference(j, i) > b.difference(first, second) {
				first, second = j, i
			}
		}
	}
	return first, second
}

// diagonalise leaves a symmetric n×n matrix's eigenvalues on its diagonal, and its eigenvectors in the rows of
// vectors, by Jacobi's rotations.
func diagonalise(matrix, vectors []float64, n int) {
	const negligible, maxSweeps = 1e-14, 50 // a sweep squares the error, once that is small
	clear(vectors)
	for i := range n {
		vectors[i*n+i] = 1
	}
	for sweep, done := 0, false; !done && sweep < maxSweeps; sweep++ {
		done = true
		for p := range n {
			for q := p + 1; q < n; q++ {
				if math.Abs(matrix[p*n+q]) <= negligible {
					continue
				}
				done = false
				sin, cos := math.Sincos(math.Atan(2*matrix[p*n+q]/(matrix[q*n+q]-matrix[p*n+p])) / 2)
				rotate := func(a []float64, first, second, stride int) {
					for i := 0; i < n*stride; i += stride {
						x, y := a[first+i], a[second+i]
						a[first+i], a[second+i] = cos*x-sin*y, sin*x+cos*y
					}
				}
				rotate(matrix, p*n, q*n, 1)
				rotate(matrix, p, q, n)
				rotate(vectors, p*n, q*n, 1)
			}
		}
	}
}

func basketParameters[T Float](dst []T, p *process, table []float64, s scenario, dt, mirror float64) {
	stride, root := walk.StockLoadings+p.factors, math.Sqrt(dt)
	for k := range p.factors {
		from, to := table[k*stride:][:stride], dst[k*stride:][:stride]
		volatility := from[walk.StockVolatility] + (s.volatility - p.Stock.Volatility)
		to[walk.StockShare], to[walk.StockVolatility] = T(from[walk.StockShare]), T(volatility)
		to[walk.StockSpot], to[walk.StockSign] = T(from[walk.StockSpot]*(s.spot/p.Stock.Spot)), T(from[walk.StockSign])
		to[walk.StockDrift] = T((p.Stock.Rate - from[walk.StockDrift] - volatility*volatility/2) * dt)
		for f := walk.StockLoadings; f < stride; f++ {
			to[f] = T(mirror * volatility * root * from[f])
		}
	}
}
