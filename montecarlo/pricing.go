package montecarlo

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mpi"
	"github.com/throughput/throughput/internal/scratch"
)

// A pricing is one call of Price or PriceFunc. It runs in rounds. In each, a backend simulates some more paths for
// every option that is still open. Between rounds it reports progress, and checks the context and the target error.
type pricing[T Float] struct {
	Config
	op     string
	ctx    context.Context
	payoff Payoff[T]
	naive  bool
	shared *sharedRounds // nil in one process

	baskets []float64 // the book's tables
	rules   []T       // the book's rules of early exercise

	// With Sobol: the keys of each dimension's scramblings, and the current round's sums for each open entry.
	keys      []uint32
	scrambled []scrambledSums
}

// An entry is an open option, with its place in the book and the sums of the current round.
type entry struct {
	contract
	index int
	sums  moments
}

// These are the numbers of paths from which a standard error can be trusted.
const minPathsForError, minSobolPathsForError = 4096, 1024

func (p pricing[T]) run(be *backend.Backend, results []Result, book []Option) (err error) {
	defer dev.Recover(p.op, &err)
	handle := (*dev.Handle)(be).Resolve()
	err = p.check(handle)
	if world := (*mpi.World)(p.World); world != nil {
		if err = world.Agree(p.op, err); world.Size() > 1 {
			p.shared = &sharedRounds{world: world}
		}
	}
	if err != nil {
		return err
	}
	p.naive = handle.Kind() == dev.Naive
	entries, baskets := scratch.Get[entry](len(book)), borrow[float64](basketsLen(book))
	defer entries.Put()
	defer baskets.Put()
	p.baskets = baskets.S
	if err := p.readBook(entries.S, book); err != nil {
		return err
	}
	open, err := p.begin(entries.S, results, book)
	if p.shared != nil && err == nil {
		err = p.compareRanks(handle, results)
	}

	var rulesLen, keysLen, scrambledLen int
	for i := range open {
		open[i].rule, rulesLen = rulesLen, rulesLen+open[i].ruleLen()
		if p.Sobol {
			keysLen, scrambledLen = max(keysLen, min(open[i].dimensions(), sobolDimensions)*scramblings), len(open)
		}
	}
	rules, keys, scrambled := borrow[T](rulesLen), borrow[uint32](keysLen), borrow[scrambledSums](scrambledLen)
	defer rules.Put()
	defer keys.Put()
	defer scrambled.Put()
	if p.rules, p.keys, p.scrambled = rules.S, keys.S, scrambled.S; p.Sobol {
		sobolKeys(p.keys, p.Seed)
	}
	switch {
	case rulesLen == 0 || err != nil:
	case p.shared != nil:
		err = p.fitSharedRules(handle.Host(), open)
	default:
		p.fitRules(handle.Host(), open)
	}
	if err == nil {
		err = p.simulate(handle, open, results)
	}
	if p.Progress != nil && err == nil {
		p.Progress(p.Paths, p.Paths)
	}
	return err
}

func (p *pricing[T]) check(handle *dev.Handle) error {
	if fault := p.fault(); fault != "" {
		return dev.Errorf(p.op, dev.ErrInvalid, "%s", fault)
	}
	if p.ctx == nil {
		return dev.Errorf(p.op, dev.ErrInvalid, "ctx is nil; pass context.Background()")
	}
	if err := handle.Err(); err != nil {
		return fmt.Errorf("%s: %w", p.op, err)
	}
	return nil
}

// borrow is scratch.Get for memory that most calls have no use for.
func borrow[E any](n int) scratch.Block[E] {
	if n == 0 {
		return scratch.Block[E]{}
	}
	return scratch.Get[E](n)
}

// hasNewBasket reports whether option i has a basket that the one before it does not share.
func hasNewBasket(book []Option, i int) bool {
	return book[i].Stock.Basket != nil && (i == 0 || book[i].Stock.Basket != book[i-1].Stock.Basket)
}

func basketsLen(book []Option) (n int) {
	for i := range book {
		if hasNewBasket(book, i) {
			n += book[i].Stock.Basket.tableLen()
		}
	}
	return n
}

// readBook makes an entry for each option, and a table for each basket.
func (p *pricing[T]) readBook(entries []entry, book []Option) error {
	start, end := 0, 0
	for i := range book {
		if b := book[i].Stock.Basket; hasNewBasket(book, i) {
			start, end = end, end+b.tableLen()
			if fault := b.tabulate(p.baskets[start:end]); fault != "" && p.payoff != nil {
				return dev.Errorf(p.op, dev.ErrInvalid, "%s", fault)
			} else if fault != "" {
				return dev.Errorf(p.op, dev.ErrInvalid, "option %d: %s", i, fault)
			}
		}
		entries[i] = entry{contract: newContract(&book[i]), index: i}
		entries[i].stocks = start
	}
	return nil
}

// begin resets the results, settles the options that need no simulation, and returns the others' entries.
func (p *pricing[T]) begin(entries []entry, results []Result, book []Option) (open []entry, err error) {
	open = entries[:0]
	for i := range entries {
		c, r := &entries[i].contract, &results[i]
		*r = Result{}
		r.State.Job, r.State.First, r.State.End = jobOf[T](&book[i], &p.Config), p.FirstPath, p.FirstPath
		if c.certain() && p.payoff == nil {
			sums := exactMoments(c, &p.Config)
			r.add(&sums)
			err = cmp.Or(err, p.advance(r, i, sums.count))
			continue
		}
		if p.Control && c.hasControl() {
			r.State.ControlMean = c.controlMean(&book[i].Stock)
		}
		if c.chooseSampling(p.Control); p.Sobol {
			c.boundPayoff()
		}
		open = append(open, entries[i])
	}
	return open, err
}

// simulate runs rounds until no entry is open.
func (p *pricing[T]) simulate(handle *dev.Handle, open []entry, results []Result) (err error) {
	nextCheck, growth := int64(minPathsForError), int64(4)
	if p.Sobol {
		nextCheck, growth = minSobolPathsForError, 1
	}
	for done := int64(0); len(open) > 0 && err == nil; {
		paths := p.Paths - done
		if p.TargetError > 0 {
			paths = min(paths, nextCheck-done)
		}
		if p.shared != nil {
			paths, err = p.sharedRound(handle, open, p.FirstPath+done, paths)
		} else {
			paths, err = p.round(handle, open, 0, len(open), p.FirstPath+done, paths)
		}
		if err != nil {
			break
		}
		done += paths
		for i := range open {
			r := &results[open[i].index]
			p.record(r, open, i)
			err = cmp.Or(err, p.advance(r, open[i].index, paths))
		}
		if done == nextCheck {
			nextCheck += min(nextCheck/growth, math.MaxInt64-nextCheck)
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
	return err
}

// record adds an entry's sums from the last round to its result, with the part of its value that is known.
func (p *pricing[T]) record(r *Result, open []entry, i int) {
	e := &open[i]
	knownValue, knownDelta := e.knownDelta*e.Stock.Spot+e.knownCash, 0.0
	if p.Greeks {
		knownDelta = e.knownDelta
	}
	if !p.Sobol {
		e.sums.means[value] += knownValue
		e.sums.means[delta] += knownDelta
		r.add(&e.sums)
		return
	}
	s := &p.scrambled[i]
	for k, count := range s.counts {
		s.sums[value][k] += knownValue * float64(count)
		s.sums[delta][k] += knownDelta * float64(count)
	}
	r.addScrambled(s)
}

// advance extends a result's range by the paths that it has taken in, and checks it.
func (p *pricing[T]) advance(r *Result, index int, paths int64) error {
	r.State.End += paths
	switch {
	case r.isFinite():
		return nil
	case p.payoff != nil:
		return dev.Errorf(p.op, dev.ErrInvalid, "the payoff is NaN or infinite on some path, or overflows %T", T(0))
	}
	return dev.Errorf(p.op, dev.ErrInvalid, "option %d: its value overflows %T; rates and volatilities are fractions, "+
		"such as 0.05, and times are in years", index, T(0))
}

// round sums up to so many paths from first on into the entries from lo to hi, and returns how many it took. That
// number and the sums follow from all the open entries, whichever are chosen. With none it only finds the number.
func (p *pricing[T]) round(handle *dev.Handle, open []entry, lo, hi int, first, paths int64) (_ int64, err error) {
	if err := p.ctx.Err(); err != nil {
		return 0, fmt.Errorf("%s: %w", p.op, err)
	}
	for i := range open {
		open[i].sums = moments{}
	}
	clear(p.scrambled)
	if dev.OpenCL && handle.Kind() == dev.Device && p.payoff != nil {
		return p.recordedRound(handle, open, lo < hi, first, paths)
	}
	call := dev.Begin(handle, p.op)
	defer call.Recover(&err)
	switch {
	case !call.OK():
	case dev.OpenCL && call.Kind == dev.Device:
		paths = p.roundOpenCL(&call, open, lo, hi, first, paths)
	default:
		if p.Sobol && first%scramblings != 0 { // so that each later block holds whole points
			paths = min(paths, scramblings-first%scramblings)
		}
		call.RefreshWorkers()
		paths, err = p.roundOnHost(call.CPU, open, lo, hi, first, paths, nil)
		call.Fail(err)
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

// work returns about what one path costs for all the entries, in steps at a constant volatility.
func (s *Config) work(open []entry) (steps int64) {
	const payoffCost, loadingsPerStep = 4, 32 // a payoff costs as much as 4 steps, and a step as 32 of a basket's products
	scenarios, mirrors := s.walks()
	for i := range open {
		c, walks := &open[i].contract, scenarios
		if c.tilted() {
			walks++
		}
		steps += int64(c.dimensions()*(1+c.factors/loadingsPerStep)+payoffCost) * int64(walks*mirrors)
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

// curvature returns the factor in gamma of a scenario's value less the unmoved one. The two moves of the spot may
// differ by rounding.
func curvature(all *[allScenarios]scenario, which int) float64 {
	if which != spotUp && which != spotDown {
		return 0
	}
	return 2 / ((all[which].spot - all[asGiven].spot) * (all[which].spot - all[spotUp+spotDown-which].spot))
}
