package main

import (
	"fmt"
	"math"

	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/physics"
	"github.com/throughput/throughput/collide"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/measure/scene"
)

// hulls describes a batch for scene.NewHulls. Only our side has the support map.
type hulls struct {
	pairs, vertices int
	overlaps        float32
	mapped          bool
}

// compare returns the pair of our side and a peer that leaves its results in theirs. The distances must agree within
// 2e-4, which is 1e-4 of a pair's size, in all but the given share of the pairs.
func (h hulls) compare(e *harness.Env, s scene.Hulls, theirs []collide.Result, peer func() error, strays float64) (harness.Pair, error) {
	set, err := collide.NewSetOn(e.Backend, s.Shapes(), collide.Options{SupportMap: h.mapped})
	if err != nil {
		return harness.Pair{}, err
	}
	e.Keep(set)
	dst, objects, pairs := harness.Upload(e, theirs), harness.Upload(e, s.Objects), harness.Upload(e, s.Pairs)
	query := func() error { return set.QueryBuffer(dst, objects, pairs) }
	check := func() error {
		ours, err := harness.Result(query, dst)
		if err != nil {
			return err
		}
		if err := peer(); err != nil {
			return err
		}
		differ := 0
		for i := range ours {
			if math.Abs(float64(ours[i].Distance-theirs[i].Distance)) <= 2e-4 {
				continue
			}
			differ++
			// The true distance is the widest gap along any direction, so the wider gap is the better answer.
			our, their := gapAlong(s, i, ours[i].Normal), gapAlong(s, i, theirs[i].Normal)
			if !(math.Abs(our-float64(ours[i].Distance)) <= 2e-4) || their > our+2e-4 {
				return fmt.Errorf("pair %d: our distance is %v, with a gap of %v, and the peer's gap is %v", i, ours[i].Distance, our, their)
			}
		}
		if float64(differ) > strays*float64(h.pairs) {
			return fmt.Errorf("%d of %d distances differ", differ, h.pairs)
		}
		if differ > 0 {
			e.Note(fmt.Sprintf("%d of %d distances differ from the peer's by more than 2e-4; in each, the gap along our normal bears ours out", differ, h.pairs))
		}
		return nil
	}
	return harness.Pair{Ours: harness.Queued(e.Backend, query), Peer: harness.Loop(peer), Amount: float64(h.pairs) / 1e6, Check: check}, nil
}

// gapAlong returns how far a pair's second hull lies beyond its first along a unit vector.
func gapAlong(s scene.Hulls, pair int, normal geom.Vec3) float64 {
	reach := func(o collide.Object, along geom.Vec3) float64 {
		most := math.Inf(-1)
		for _, p := range s.Points[o.Shape] {
			most = max(most, float64(o.Pose.Rotation.Rotate(p).Dot(along)))
		}
		return most
	}
	a, b := s.Objects[s.Pairs[pair].A], s.Objects[s.Pairs[pair].B]
	return float64(b.Pose.Position.Sub(a.Pose.Position).Dot(normal)) - reach(a, normal) - reach(b, normal.Scale(-1))
}

func (h hulls) beside(open rival) func(*harness.Env) (harness.Pair, error) {
	return func(e *harness.Env) (harness.Pair, error) {
		other, err := open()
		if err != nil {
			return harness.Pair{}, err
		}
		e.Keep(other)
		s, theirs := scene.NewHulls(h.pairs, h.vertices, h.overlaps), make([]collide.Result, h.pairs)
		set, err := collide.NewSetOn(other, s.Shapes(), collide.Options{})
		if err != nil {
			return harness.Pair{}, err
		}
		e.Keep(set)
		return h.compare(e, s, theirs, func() error { return set.Query(theirs, s.Objects, s.Pairs) }, 0)
	}
}

func (h hulls) besideEngine(name string) func(*harness.Env) (harness.Pair, error) {
	return func(e *harness.Env) (harness.Pair, error) {
		engine, err := physics.Load(name)
		if err != nil {
			return harness.Pair{}, err
		}
		e.Describe(engine.Version())
		s, theirs := scene.NewHulls(h.pairs, h.vertices, h.overlaps), make([]collide.Result, h.pairs)
		peer := engine.NewHulls(s.Points)
		e.Keep(peer)
		return h.compare(e, s, theirs, func() error {
			peer.Query(theirs, s.Objects, s.Pairs)
			return nil
		}, 0.01)
	}
}
