package montecarlo

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/scratch"
)

// A pricing is one call of Price or PriceFunc. It runs in rounds. In each, a backend simulates some more paths for
// every option that is still open. Between rounds it reports progress, and checks the context and the target error.
type pricing[T Float] struct {
	Config
	op     string
	ctx    context.Context
	payoff Payoff[T]
}

// An entry is an open option, with its place in the book and the sums of the current round.
type entry struct {
	contract
	index int
	sums  moments
}

// minPathsForError is the number of paths from which a standard error can be trusted.
const minPathsForError = 4096

func (p pricing[T]) run(be *backend.Backend, results []Result, book []Option) (err error) {
	defer dev.Recover(p.op, &err)
	handle := (*dev.Handle)(be).Resolve()
	if fault := p.fault(); fault != "" {
		return dev.Errorf(p.op, dev.ErrInvalid, "%s", fault)
	}
	if p.ctx == nil {
		return dev.Errorf(p.op, dev.ErrInvalid, "ctx is nil; pass context.Background()")
	}
	if err := handle.Err(); err != nil {
		return fmt.Errorf("%s: %w", p.op, err)
	}
	entries := scratch.Get[entry](len(book))
	defer entries.Put()
	open, err := p.begin(entries.S[:0], results, book)

	for done, nextCheck := int64(0), int64(minPathsForError); len(open) > 0 && err == nil; {
		paths := p.Paths - done
		if p.TargetError > 0 {
			paths = min(paths, nextCheck-done)
		}
		if paths, err = p.round(handle, open, p.FirstPath+done, paths); err != nil {
			break
		}
		done += paths
		for i := range open {
			e := &open[i]
			e.sums.means[value] += e.knownDelta*e.Stock.Spot + e.knownCash
			if p.Greeks {
				e.sums.means[delta] += e.knownDelta
			}
			err = cmp.Or(err, p.record(&results[e.index], e.index, &e.sums))
		}
		if done == nextCheck {
			nextCheck += min(nextCheck/4, math.MaxInt64-nextCheck)
			open = slices.DeleteFunc(open, func(e entry) bool {
				stdErr := results[e.index].Price.StdErr
				return 0 < stdErr && stdErr <= p.TargetError
			})
		}
		if done == p.Paths {
			open = nil
		}
		if p.Progress != nil && len(open) > 0 && err == nil {
			p.Progress(done, p.Paths)
		}
	}
	if p.Progress != nil && err == nil {
		p.Progress(p.Paths, p.Paths)
	}
	return err
}

// begin resets the results, settles the options that need no simulation, and appends the others to open.
func (p *pricing[T]) begin(open []entry, results []Result, book []Option) (_ []entry, err error) {
	for i := range book {
		c, r := newContract(&book[i]), &results[i]
		*r = Result{State: State{Job: digest[T](&book[i], &p.Config), First: p.FirstPath, End: p.FirstPath}}
		if c.certain() && p.payoff == nil {
			sums := exactMoments(&c, &p.Config)
			err = cmp.Or(err, p.record(r, i, &sums))
			continue
		}
		if p.Control {
			r.State.ControlMean = c.controlMean()
		}
		c.chooseSampling(p.Control)
		open = append(open, entry{contract: c, index: i})
	}
	return open, err
}

func (p *pricing[T]) record(r *Result, index int, sums *moments) error {
	r.add(sums)
	r.State.End += sums.count
	switch {
	case r.isFinite():
		return nil
	case p.payoff != nil:
		return dev.Errorf(p.op, dev.ErrInvalid, "the payoff is NaN or infinite on some path, or overflows %T", T(0))
	}
	return dev.Errorf(p.op, dev.ErrInvalid, "option %d: its value overflows %T; rates and volatilities are fractions, "+
		"such as 0.05, and times are in years", index, T(0))
}

// round sums up to so many paths from first on into the entries, and returns how many it took.
func (p *pricing[T]) round(handle *dev.Handle, open []entry, first, paths int64) (_ int64, err error) {
	if err := p.ctx.Err(); err != nil {
		return 0, fmt.Errorf("%s: %w", p.op, err)
	}
	for i := range open {
		open[i].sums = moments{}
	}
	call := dev.Begin(handle, p.op)
	defer call.Recover(&err)
	switch {
	case !call.OK():
	case dev.OpenCL && call.Kind == dev.Device:
		paths = p.roundOpenCL(&call, open, first, paths)
	default:
		call.RefreshWorkers()
		paths = p.roundOnHost(&call, open, first, paths)
	}
	return paths, call.End()
}

// walks returns how many times each path is walked for a contract.
func (s *Config) walks() (scenarios, mirrors int) {
	scenarios, mirrors = 1, 1
	if s.Greeks {
		scenarios = allScenarios
	}
	if s.Antithetic {
		mirrors = 2
	}
	return scenarios, mirrors
}

// work returns about what one path costs for all the entries, in steps.
func (s *Config) work(open []entry) (steps int64) {
	const payoffCost = 4 // a payoff costs about as much as so many steps
	scenarios, mirrors := s.walks()
	for i := range open {
		walks := scenarios
		if open[i].tilted() {
			walks++
		}
		steps += int64(open[i].Steps+payoffCost) * int64(walks*mirrors)
	}
	return steps
}

// shares returns which quantity a scenario's value goes into, and with what factor.
func shares(all *[allScenarios]scenario, which int) (quantity int, factor float64) {
	switch which {
	case spotUp, spotDown:
		return delta, 1 / (all[which].spot - all[spotUp+spotDown-which].spot)
	case volatilityUp, volatilityDown:
		return vega, 1 / (all[which].volatility - all[volatilityUp+volatilityDown-which].volatility)
	}
	return value, 1
}
