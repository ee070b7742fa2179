package montecarlo

import (
	"math"
	"slices"

	"github.com/throughput/throughput/internal/kernel/montecarlo/walk"
)

// A model says how normal numbers move the logarithm of a price.
type model int

const (
	constantModel model = iota // geometric Brownian motion, which a walk does by itself
	hestonModel
	basketModel
)

// A grid divides the time to expiry into steps, at whose ends a contract looks at the price, and those into the
// model's moves. Each move takes a normal number for each of the model's factors.
type grid struct {
	Steps                 int
	lead, interval        float64 // the lengths of the first step and of each later one
	leadMoves, laterMoves int
	late                  bool // the first step ends at a FirstFixing
	factors               int
}

// moves returns the number of moves in a path. An int holds it once the contract has passed its checks.
func (g *grid) moves() int64 { return int64(g.leadMoves) + int64(g.Steps-1)*int64(g.laterMoves) }

// dimensions returns how many normal numbers a path takes.
func (g *grid) dimensions() int { return int(g.moves()) * g.factors }

// timeOf returns when a step ends, counting them from 0.
func (g *grid) timeOf(step int) float64 { return g.lead + float64(step)*g.interval }

// A process is a stock, as the backends simulate it on a grid.
type process struct {
	grid
	model model

	// A basket has its price today as its Spot, and its stocks' greatest as its Volatility.
	Stock struct {
		Spot, Rate, Dividend, Volatility float64
		Heston                           Heston
	}
	combination int // of a basket, as in package walk
	stocks      int // where a basket's table starts, among the book's
}

func newProcess(s *Stock) (p process) {
	p.Stock.Spot, p.Stock.Rate, p.Stock.Dividend, p.Stock.Volatility, p.Stock.Heston = s.Spot, s.Rate, s.Dividend, s.Volatility, s.Heston
	switch b := s.Basket; {
	case b != nil:
		p.model, p.factors, p.combination = basketModel, len(b.Spots), int(b.Combine)
		p.Stock.Spot, p.Stock.Volatility = b.spot(), slices.Max(b.Volatilities)
	case s.Heston != Heston{}:
		p.model, p.factors = hestonModel, 2
	default:
		p.factors = 1
	}
	return p
}

// forward returns the expected price at a time. For a basket it is that of the weighted sum.
func (s *Stock) forward(time float64) (sum float64) {
	b := s.Basket
	if b == nil {
		return s.Spot * math.Exp((s.Rate-s.Dividend)*time)
	}
	for k, spot := range b.Spots {
		sum += b.weight(k) * spot * math.Exp((s.Rate-b.dividend(k))*time)
	}
	return sum
}

// modelLen returns the number of parameters that one kind of move has.
func (p *process) modelLen() int {
	return [...]int{0, walk.HestonParameters, p.factors * (walk.StockLoadings + p.factors)}[p.model]
}

// series returns how many prices a payoff of the user's sees at each step: the stock's, and then a basket's stocks'.
func (p *process) series() int {
	if p.model == basketModel {
		return 1 + p.factors
	}
	return 1
}

// modelParameters fills dst with the parameters of the first step's moves and then those of the later ones'.
func modelParameters[T Float](dst []T, p *process, baskets []float64, s scenario, mirror float64) (lead, later []T) {
	lead, later = dst[:p.modelLen()], dst[p.modelLen():][:p.modelLen()]
	fill := func(dst []T, dt float64) {
		if p.model == hestonModel {
			hestonParameters(dst, p, s.volatility, dt, mirror)
		} else if p.model == basketModel {
			basketParameters(dst, p, baskets[p.stocks:], s, dt, mirror)
		}
	}
	if fill(lead, p.lead/float64(p.leadMoves)); p.late {
		fill(later, p.interval/float64(p.laterMoves))
	} else {
		copy(later, lead)
	}
	return lead, later
}
