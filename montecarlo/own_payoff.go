package montecarlo

import (
	"context"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
)

// Paths are a block of simulated paths. They are valid only during the call that receives them.
type Paths[T Float] struct {
	prices []T
	stocks []T // of a basket, each laid out like prices
	len    int
}

// Len returns the number of paths.
func (p Paths[T]) Len() int { return p.len }

// Steps returns the number of steps in each.
func (p Paths[T]) Steps() int { return len(p.prices)/width - 1 }

// At returns the stock's price on each path after the given number of steps, from 0 to Steps.
func (p Paths[T]) At(step int) []T { return p.prices[step*width:][:p.len:p.len] }

// Stock returns the paths of stock k of a [Basket], without its weight. Like an index, it panics if there is none.
func (p Paths[T]) Stock(k int) Paths[T] {
	n := len(p.prices)
	return Paths[T]{prices: p.stocks[k*n:][:n:n], len: p.len}
}

// A Payoff stores in dst what each of the paths pays at expiry, undiscounted. dst arrives zeroed.
// Any backend but the naive one calls it from several goroutines at once.
type Payoff[T Float] func(dst []T, paths Paths[T])

// PriceFunc values a payoff of your own, on paths of so many even steps up to expiry. An OpenCL device makes the
// paths, and the host's cores run the payoff.
func PriceFunc[T Float](ctx context.Context, stock Stock, expiry float64, steps int, payoff Payoff[T], c Config) (Result, error) {
	return PriceFuncOn(ctx, nil, stock, expiry, steps, payoff, c)
}

// PriceFuncOn is [PriceFunc] on the given backend.
func PriceFuncOn[T Float](ctx context.Context, be *backend.Backend, stock Stock, expiry float64, steps int,
	payoff Payoff[T], c Config) (Result, error) {
	const op = "montecarlo.PriceFunc"
	book := [1]Option{{Stock: stock, Style: ownPayoff, Expiry: expiry, Steps: steps}}
	if fault := book[0].fault(); fault != "" {
		return Result{}, dev.Errorf(op, dev.ErrInvalid, "%s", fault)
	}
	if payoff == nil {
		return Result{}, dev.Errorf(op, dev.ErrInvalid, "payoff is nil")
	}
	var results [1]Result
	err := pricing[T]{op: op, ctx: ctx, Config: c, payoff: payoff}.run(be, results[:], book[:])
	return results[0], err
}

// pricesLen returns the size of a block's prices: for each series, a row for today and one for each step.
func (p *process) pricesLen() int { return p.series() * (p.Steps + 1) * width }

// ownPayoffs returns what the block's prices pay.
func (p *pricing[T]) ownPayoffs(b *block[T], c *contract) []T {
	n, end, paid := (c.Steps+1)*width, c.pricesLen(), b.paid[:b.len:b.len]
	clear(paid)
	p.payoff(paid, Paths[T]{b.prices[:n:n], b.prices[n:end:end], b.len})
	return paid
}
