package suite

import (
	"fmt"
	"math"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/collide"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/measure/scene"
)

var gjk = Kernel{
	Name:      "gjk",
	About:     "distances between n pairs of 32-vertex hulls",
	Size:      500_000,
	TestSizes: []int{1, 103, 5003},
	New: func(n int) (Case, error) {
		if err := fits(4 * gjkPairBytes * float64(n)); err != nil {
			return nil, err
		}
		return &gjkCase{Hulls: scene.NewHulls(n, 32, 0)}, nil
	},
}

// gjkPairBytes is the size of a pair, its two objects and its result.
const gjkPairBytes = 8 + 2*32 + 40

type gjkCase struct {
	scene.Hulls

	set     *collide.Set
	objects backend.Buffer[collide.Object]
	pairs   backend.Buffer[collide.Pair]
	results backend.Buffer[collide.Result]
}

// Cost counts one look at each vertex, which any method needs.
func (g *gjkCase) Cost() Cost {
	n := float64(len(g.Pairs))
	return Cost{Amount: n / 1e6, Unit: "Mpairs/s", Flops: 2 * 32 * 5 * n, Bytes: gjkPairBytes * n, Footprint: int64(gjkPairBytes * n)}
}

func (g *gjkCase) SetUp(stage *Stage) (err error) {
	if g.set, err = collide.NewSetOn(stage.Backend, g.Shapes(), collide.Options{}); err != nil {
		return err
	}
	stage.keep(g.set)
	g.objects, g.pairs, g.results = upload(stage, g.Objects), upload(stage, g.Pairs), upload(stage, make([]collide.Result, len(g.Pairs)))
	return nil
}

func (g *gjkCase) Run() error { return g.set.QueryBuffer(g.results, g.objects, g.pairs) }

// Check wants each point to lie on its hull's furthest plane along the normal, and the distance between the planes.
func (g *gjkCase) Check() error {
	results, err := download(g.results)
	if err != nil {
		return err
	}
	beyond := func(o collide.Object, point, direction geom.Vec3) float64 {
		point, direction = o.Pose.Local(point), o.Pose.Rotation.Conj().Rotate(direction)
		most := math.Inf(-1)
		for _, p := range g.Points[o.Shape] {
			most = max(most, float64(p.Sub(point).Dot(direction)))
		}
		return most
	}
	return checkParts(len(results), func(from, to int) error {
		for i := from; i < to; i++ {
			r := results[i]
			if !near(float64(r.Normal.Len()), 1, 1e-5) {
				return fmt.Errorf("pair %d has the normal %v", i, r.Normal)
			}
			a, b := beyond(g.Objects[g.Pairs[i].A], r.PointA, r.Normal), beyond(g.Objects[g.Pairs[i].B], r.PointB, r.Normal.Neg())
			if !near(a, 0, 1e-4) || !near(b, 0, 1e-4) || !near(float64(r.PointB.Sub(r.PointA).Dot(r.Normal)), float64(r.Distance), 1e-4) {
				return fmt.Errorf("pair %d gives %+v, but its hulls reach %v and %v beyond those points", i, r, a, b)
			}
		}
		return nil
	})
}
