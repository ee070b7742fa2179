// Command montecarlo times package montecarlo, on an Asian option of 252 steps, beside its own naive backend and
// NumPy and, with the opencl tag, beside CuPy. It also times Sobol's points, Heston's model, and an American put beside
// QuantLib. Run it with -h for the flags.
package main

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/cupypaths"
	"github.com/throughput/throughput/bench/peer/numpy"
	"github.com/throughput/throughput/bench/peer/python"
	mc "github.com/throughput/throughput/montecarlo"
)

const steps, strike = 252, 100

var stock = mc.Stock{Spot: 100, Rate: 0.05, Dividend: 0.02, Volatility: 0.25}

var asian = mc.Option{Stock: stock, Style: mc.ArithmeticAsian, Strike: strike, Expiry: 1, Steps: steps}

func main() {
	harness.Main(func(t *harness.Table) error {
		t.Kernel = "mc"
		row := func(work, peer string, where harness.Where, target float64) harness.Row {
			return harness.Row{Work: "asian " + work, Peer: peer, Where: where, Unit: "Msteps/s", Target: target}
		}
		t.Run(row("float64", "naive", harness.One, 4), besideNaive[float64])
		t.Run(row("float32", "naive", harness.One, 8), besideNaive[float32])
		t.Run(row("float64", "NumPy", harness.One, 0), besideNumPy)
		t.Run(row("float64", "one thread", harness.All, 13), besideOneThread)
		t.Run(row("float64", "CuPy", harness.GPU, 3), besideCuPy)
		modelRows(t)
		return nil
	})
}

// A pricer prices the option on the number of paths that its pair has.
type pricer func() (mc.Estimate, error)

func ours[T mc.Float](on *backend.Backend, paths int64) pricer {
	return priced[T](on, asian, mc.Config{Paths: paths})
}

func priced[T mc.Float](on *backend.Backend, o mc.Option, c mc.Config) pricer {
	book, results := []mc.Option{o}, make([]mc.Result, 1)
	return func() (mc.Estimate, error) {
		err := mc.PriceOn[T](context.Background(), on, results, book, c)
		return results[0].Price, err
	}
}

func (p pricer) side() harness.Side {
	return harness.Loop(func() error {
		_, err := p()
		return err
	})
}

// pair checks that the two prices are within four of their standard errors.
func pair(paths int64, ours, peer pricer) harness.Pair {
	return harness.Pair{Ours: ours.side(), Peer: peer.side(), Amount: steps * float64(paths) / 1e6, Check: func() error {
		a, errA := ours()
		b, errB := peer()
		if err := errors.Join(errA, errB); err != nil {
			return err
		}
		if !(math.Abs(a.Value-b.Value) <= 4*math.Hypot(a.StdErr, b.StdErr)) {
			return fmt.Errorf("our price is %v, and the peer's %v", a, b)
		}
		return nil
	}}
}

const fewPaths = 4096

func besideNaive[T mc.Float](e *harness.Env) (harness.Pair, error) {
	return pair(fewPaths, ours[T](e.Backend, fewPaths), ours[T](backend.Naive(), fewPaths)), nil
}

func besideNumPy(e *harness.Env) (harness.Pair, error) {
	return besideScript(e, numpy.Asian, fewPaths)
}

func besideOneThread(e *harness.Env) (harness.Pair, error) {
	const paths = 1 << 17
	one, err := backend.CPU(backend.Options{Workers: 1})
	if err != nil {
		return harness.Pair{}, err
	}
	e.Keep(one)
	return pair(paths, ours[float64](e.Backend, paths), ours[float64](one, paths)), nil
}

func besideCuPy(e *harness.Env) (harness.Pair, error) {
	const paths = 1 << 22 // so many that CuPy's launches cost it little
	return besideScript(e, cupypaths.Script, paths)
}

func besideScript(e *harness.Env, script string, paths int64) (harness.Pair, error) {
	peer, err := python.Use(e, script)
	if err != nil {
		return harness.Pair{}, err
	}
	err = peer.Prepare("asian", python.Float("spot", stock.Spot), python.Float("strike", strike), python.Float("rate", stock.Rate),
		python.Float("dividend", stock.Dividend), python.Float("volatility", stock.Volatility),
		python.Int("steps", steps), python.Int("paths", int(paths)))
	p := pair(paths, ours[float64](e.Backend, paths), func() (mc.Estimate, error) {
		result, err := python.Result[float64](peer)
		if err != nil {
			return mc.Estimate{}, err
		}
		return mc.Estimate{Value: result[0], StdErr: result[1]}, nil
	})
	p.Peer = peer.Run
	return p, err
}
