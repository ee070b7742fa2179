package collide_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/collide"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/measure/scene"
	"github.com/throughput/throughput/internal/testkit"
)

func newSet(tb testing.TB, b *backend.Backend, shapes []collide.Shape, mapped bool) *collide.Set {
	set, err := collide.NewSetOn(b, shapes, collide.Options{SupportMap: mapped})
	testkit.Check(tb, err)
	tb.Cleanup(func() { set.Close() })
	return set
}

func measure(tb testing.TB, b *backend.Backend, s scene.Hulls, mapped bool) []collide.Result {
	dst := testkit.Guard(tb, make([]collide.Result, len(s.Pairs)))
	testkit.Check(tb, newSet(tb, b, s.Shapes(), mapped).Query(dst, testkit.Guard(tb, s.Objects), testkit.Guard(tb, s.Pairs)))
	return dst
}

// bothWays runs a test on the results of one batch, and on those of QueryPair, which has its own kernel.
func bothWays(t *testing.T, s scene.Hulls, f func(t *testing.T, results []collide.Result)) {
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) { f(t, measure(t, be, s, false)) })
	t.Run("QueryPair", func(t *testing.T) {
		set, results := newSet(t, testkit.CPU(t, backend.Best, 1), s.Shapes(), false), make([]collide.Result, len(s.Pairs))
		for i, p := range s.Pairs {
			var err error
			results[i], err = set.QueryPair(s.Objects[p.A], s.Objects[p.B])
			testkit.Check(t, err)
		}
		f(t, results)
	})
}

// awkward returns a few points: in general position, or on a lattice, in a plane, on a line, or nearly flat.
func awkward(r *rand.Rand, scale float32, lattice bool) []geom.Vec3 {
	points := make([]geom.Vec3, 1+r.IntN(8))
	squash := []geom.Vec3{geom.V(1, 1, 1), geom.V(1, 1, 1), geom.V(1, 1, 1), geom.V(1, 0, 1), geom.V(1, 0, 0), geom.V(1, 1e-3, 1)}[r.IntN(6)]
	for i := range points {
		p := scene.Direction(r)
		if lattice {
			p = geom.V(float32(r.IntN(3)-1), float32(r.IntN(3)-1), float32(r.IntN(3)-1))
		}
		points[i] = geom.V(p.X*squash.X, p.Y*squash.Y, p.Z*squash.Z).Scale(scale)
	}
	return points
}

// awkwardPairs returns pairs at many scales, near the origin and far from it. A third are aligned on a lattice.
func awkwardPairs(r *rand.Rand, n int) (s scene.Hulls, scales []float64) {
	for i := range int32(n) {
		scale, lattice := float32(math.Pow(10, float64(r.IntN(7)-3))), i%3 == 0
		a := geom.Pose{Position: scene.Direction(r).Scale(scale * 1e4 * float32(i%2)), Rotation: scene.Rotation(r)}
		b := geom.Pose{Position: a.Position.AddScaled(scene.Direction(r), 2*scale*r.Float32()), Rotation: scene.Rotation(r)}
		if lattice {
			b = a.Mul(geom.At(scale*float32(r.IntN(3)), scale*float32(r.IntN(2)), 0))
		}
		pointsA, pointsB := awkward(r, scale, lattice), awkward(r, scale, lattice)
		s.Points = append(s.Points, pointsA, pointsB)
		s.Objects = append(s.Objects, collide.Object{Shape: 2 * i, Pose: a}, collide.Object{Shape: 2*i + 1, Pose: b})
		s.Pairs = append(s.Pairs, collide.Pair{A: 2 * i, B: 2*i + 1})
		scales = append(scales, float64(scale))
	}
	return s, scales
}

func placedPair(s scene.Hulls, i int) (a, b []vec) {
	return placed(s.Points[2*i], s.Objects[2*i].Pose), placed(s.Points[2*i+1], s.Objects[2*i+1].Pose)
}

// A distance must be the gap along its own normal. That is cheap to check on enough pairs to meet the rare simplex
// which rounding makes seem to enclose the origin, or to have no nearer point.
func TestDistanceIsTheGapAlongTheNormal(t *testing.T) {
	s, scales := awkwardPairs(rand.New(rand.NewPCG(2, 1)), testkit.Size(100_000, 100))
	bothWays(t, s, func(t *testing.T, results []collide.Result) {
		for i, got := range results {
			a, b := placedPair(s, i)
			if gap := gapAlong(a, b, wide(got.Normal)); !(math.Abs(gap-float64(got.Distance)) <= 1e-4*scales[i]) {
				t.Errorf("pair %d at scale %g: distance %v, but %v along the normal", i, scales[i], got.Distance, gap)
			}
		}
	})
}

func TestAgainstBruteForce(t *testing.T) {
	s, scales := awkwardPairs(testkit.Rand(t), testkit.Size(6000, 150))
	want := make([]float64, len(scales))
	for i := range want {
		want[i] = signedDistance(placedPair(s, i))
	}
	bothWays(t, s, func(t *testing.T, results []collide.Result) {
		worst := 0.0
		for i, got := range results {
			a, b := placedPair(s, i)
			tolerance, miss := 1e-4*scales[i], math.Abs(float64(got.Distance)-want[i])
			worst = max(worst, miss/scales[i])
			if gap := gapAlong(a, b, wide(got.Normal)); !(miss <= tolerance && want[i]-gap <= tolerance) {
				t.Errorf("pair %d at scale %g: distance %v, %v along the normal, want %v", i, scales[i], got.Distance, gap, want[i])
			}
			if i < 1000 {
				off := max(signedDistance(a, []vec{wide(got.PointA)}), signedDistance(b, []vec{wide(got.PointB)}))
				if !(off <= tolerance+2e-7*a[0].len()) {
					t.Errorf("pair %d at scale %g: a point is %v off its shape", i, scales[i], off)
				}
			}
		}
		t.Logf("worst error: %.2g of the scale", worst)
	})
}

func TestKnownPairs(t *testing.T) {
	const cube, ball, capsule, line, point = 0, 1, 2, 3, 4
	shapes := []collide.Shape{
		collide.Box(geom.V(0.5, 0.5, 0.5)), collide.Sphere(1), collide.Capsule(0.5, 2),
		collide.Hull([]geom.Vec3{{X: -1, Y: 1}, {Y: 1}, {X: 2, Y: 1}}), collide.Hull([]geom.Vec3{{}, {}}),
	}
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		set := newSet(t, b, shapes, false)
		for _, c := range []struct {
			name       string
			a, b       int32
			at, normal geom.Vec3 // no normal where several are right
			distance   float32
		}{
			{"flat simplex", point, line, geom.Vec3{}, geom.V(0, 1, 0), 1},
			{"aligned faces", cube, cube, geom.V(0, 0, 0.75), geom.V(0, 0, 1), -0.25},
			{"touching", cube, cube, geom.V(1, 0, 0), geom.V(1, 0, 0), 0},
			{"coincident cubes", cube, cube, geom.Vec3{}, geom.Vec3{}, -1},
			{"coincident balls", ball, ball, geom.Vec3{}, geom.Vec3{}, -2},
			{"balls", ball, ball, geom.V(3, 4, 0), geom.V(0.6, 0.8, 0), 3},
			{"ball in a cube", cube, ball, geom.V(0, -0.25, 0), geom.V(0, -1, 0), -1.25},
			{"parallel capsules", capsule, capsule, geom.V(0.75, 1, 0), geom.V(1, 0, 0), -0.25},
			{"capsules on one axis", capsule, capsule, geom.V(0, 1, 0), geom.Vec3{}, -1},
		} {
			objects := []collide.Object{{Shape: c.a, Pose: geom.At(0, 0, 0)}, {Shape: c.b, Pose: geom.At(c.at.X, c.at.Y, c.at.Z)}}
			results := make([]collide.Result, 20)
			testkit.Check(t, set.Query(results, objects, slices.Repeat([]collide.Pair{{A: 0, B: 1}}, len(results))))
			single, err := set.QueryPair(objects[0], objects[1])
			testkit.Check(t, err)
			for _, got := range append(results, single) {
				aimed := c.normal == geom.Vec3{} || got.Normal.Sub(c.normal).Len() < 1e-4
				if !(math.Abs(float64(got.Distance-c.distance)) < 1e-5 && aimed && got.Normal.Len() > 0.999) || got.Intersects() != (c.distance <= 0) {
					t.Fatalf("%s: got %+v, want %v along %v", c.name, got, c.distance, c.normal)
				}
			}
		}
	})
}

func TestSupportMapIsExact(t *testing.T) {
	for _, vertices := range []int{33, testkit.Size(1000, 100)} {
		s := scene.NewHulls(testkit.Size(1500, 40), vertices, 0.3)
		s.Points = s.Points[:8] // since every backend builds the maps anew
		for i := range s.Objects {
			s.Objects[i].Shape %= 8
		}
		want := measure(t, backend.Naive(), s, false)
		testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
			for i, got := range measure(t, b, s, true) {
				first, second := s.Objects[s.Pairs[i].A], s.Objects[s.Pairs[i].B]
				gap := gapAlong(placed(s.Points[first.Shape], first.Pose), placed(s.Points[second.Shape], second.Pose), wide(got.Normal))
				if !(max(math.Abs(float64(got.Distance-want[i].Distance)), math.Abs(float64(got.Distance)-gap)) < 1e-4) {
					t.Fatalf("%d vertices, pair %d: distance %v, %v along the normal, want %v", vertices, i, got.Distance, gap, want[i].Distance)
				}
			}
		})
	}
}

func TestSetThatWasNeverMade(t *testing.T) {
	for _, set := range []*collide.Set{nil, {}} {
		object := collide.Object{Pose: geom.At(0, 0, 0)}
		if _, err := set.QueryPair(object, object); !errors.Is(err, backend.ErrClosed) {
			t.Errorf("got %v, want ErrClosed", err)
		}
		testkit.Check(t, set.Close())
	}
}

func TestBadInput(t *testing.T) {
	nan, ball := float32(math.NaN()), collide.Sphere(1)
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		for _, bad := range []collide.Shape{
			{}, collide.Hull(nil), collide.Hull([]geom.Vec3{{}, {Y: nan}}), collide.Hull(make([]geom.Vec3, 1<<14+1)),
			collide.Sphere(-1), collide.Box(geom.V(1, -1, 1)), collide.Capsule(1, nan),
		} {
			_, err := collide.NewSetOn(b, []collide.Shape{ball, bad}, collide.Options{})
			testkit.Invalid(t, err, "shape 1")
		}
		set, good := newSet(t, b, []collide.Shape{ball}, false), collide.Object{Pose: geom.At(0, 0, 0)}
		for _, bad := range []collide.Object{{}, {Pose: geom.At(nan, 0, 0)}, {Shape: 1, Pose: good.Pose}, {Shape: -1, Pose: good.Pose}} {
			_, err := set.QueryPair(good, bad)
			testkit.Invalid(t, err, "object 1")
		}
		n := testkit.Size(40000, 3)
		dst, pairs := make([]collide.Result, n), make([]collide.Pair, n)
		pairs[n-1].B = 1
		testkit.Invalid(t, set.Query(dst, []collide.Object{good}, pairs), fmt.Sprint("pair ", n-1))
		if dst[0] != (collide.Result{}) {
			t.Error("a refused call wrote a result")
		}
		testkit.Invalid(t, set.Query(dst, nil, nil), "dst")
		testkit.Check(t, set.Query(nil, nil, nil))
		testkit.Check(t, set.Close())
		if _, err := set.QueryPair(good, good); !errors.Is(err, backend.ErrClosed) {
			t.Errorf("after Close: %v", err)
		}
	})
}

func TestPromises(t *testing.T) {
	s := scene.NewHulls(2100, 8, 0.02)
	sets, dst := map[*backend.Backend]*collide.Set{}, make([]collide.Result, len(s.Pairs))
	call := func(b *backend.Backend) error {
		if sets[b] == nil {
			sets[b] = newSet(t, b, s.Shapes(), false)
		}
		return sets[b].Query(dst, s.Objects, s.Pairs)
	}
	testkit.SameBits(t, func(b *backend.Backend) ([]collide.Result, error) { return measure(t, b, s, false), nil })
	testkit.NoAllocs(t, call)
	testkit.NoGoroutines(t, call)
	testkit.Profiled(t, call)
}

func BenchmarkQuery(b *testing.B) {
	for _, c := range []struct {
		vertices int
		overlaps float32
		mapped   bool
	}{{32, 0, false}, {32, 0.25, false}, {512, 0, false}, {512, 0, true}} {
		b.Run(fmt.Sprintf("vertices=%d/overlaps=%v/map=%v", c.vertices, c.overlaps, c.mapped), func(b *testing.B) {
			s := scene.NewHulls(20_000, c.vertices, c.overlaps)
			testkit.Bench(b, testkit.Work{Amount: 1e3 * float64(len(s.Pairs)), Unit: "Mpairs/s"}, func(b *testing.B, be *backend.Backend) func() error {
				set, dst := newSet(b, be, s.Shapes(), c.mapped), testkit.Upload(b, be, make([]collide.Result, len(s.Pairs)))
				objects, pairs := testkit.Upload(b, be, s.Objects), testkit.Upload(b, be, s.Pairs)
				return func() error { return set.QueryBuffer(dst, objects, pairs) }
			})
		})
	}
}

func ExampleSet_QueryPair() {
	set, err := collide.NewSet([]collide.Shape{collide.Box(geom.V(1, 1, 1)), collide.Sphere(0.5)}, collide.Options{})
	if err != nil {
		panic(err)
	}
	defer set.Close()
	r, err := set.QueryPair(collide.Object{Shape: 0, Pose: geom.At(0, 0, 0)}, collide.Object{Shape: 1, Pose: geom.At(0, 1.25, 0)})
	if err != nil {
		panic(err)
	}
	fmt.Printf("intersects: %v, depth %.2f\n", r.Intersects(), -r.Distance)
	// Output: intersects: true, depth 0.25
}
