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
	"github.com/throughput/throughput/internal/measure/worlds"
	"github.com/throughput/throughput/internal/testkit"
)

// A scene's results are checked against a Set's, whose GJK and EPA are tested against brute force.

const margin = 0.02

func newScene(t *testing.T, b *backend.Backend, shapes []collide.Shape, objects []collide.Object) *collide.Scene {
	s, err := collide.NewSceneOn(b, shapes, collide.SceneOptions{})
	testkit.Check(t, err)
	t.Cleanup(func() { testkit.Check(t, s.Close()) })
	testkit.Check(t, s.Update(objects))
	return s
}

// A judge measures between objects, and from points and segments to them.
type judge struct {
	*testing.T
	set   *collide.Set
	point int32
}

func newJudge(t *testing.T, shapes []collide.Shape) judge {
	set, err := collide.NewSetOn(backend.Naive(), append(slices.Clone(shapes), collide.Sphere(0), collide.Capsule(0, 50)), collide.Options{})
	testkit.Check(t, err)
	return judge{t, set, int32(len(shapes))}
}

func (j judge) between(a, b collide.Object) collide.Result {
	r, err := j.set.QueryPair(a, b)
	testkit.Check(j, err)
	return r
}

func (j judge) from(p geom.Vec3, o collide.Object) float32 {
	return j.between(o, collide.Object{Shape: j.point, Pose: geom.At(p.X, p.Y, p.Z)}).Distance
}

func abs(x float32) float32 { return max(x, -x) }

func assorted(r *rand.Rand) []collide.Shape {
	var prism []geom.Vec3
	for i := range 40 {
		sin, cos := math.Sincos(float64(i/2) * math.Pi / 10)
		prism = append(prism, geom.V(0.3+0.5*float32(cos), float32(i%2)*0.6, 0.5*float32(sin)))
	}
	return []collide.Shape{
		collide.Sphere(0.4), collide.Capsule(0.25, 0.5), collide.Box(geom.V(0.5, 0.5, 0.5)), collide.Box(geom.V(0.9, 0.2, 0.4)),
		worlds.Rock(r, 12).Build(), worlds.Rock(r, 100).Build(), collide.Hull(prism),
	}
}

// rotation is aligned with the axes half the time, where faces and edges are parallel.
func rotation(r *rand.Rand) geom.Quat {
	if r.IntN(2) == 0 {
		return scene.Rotation(r)
	}
	return geom.AxisAngle([]geom.Vec3{{X: 1}, {Y: 1}, {Z: 1}}[r.IntN(3)], float32(r.IntN(4))*math.Pi/2)
}

func scatter(r *rand.Rand, n, shapes int, reach float32) (objects []collide.Object) {
	for range n {
		at := geom.V(r.Float32(), r.Float32(), r.Float32()).Scale(reach)
		objects = append(objects, collide.Object{Shape: r.Int32N(int32(shapes)), Pose: geom.Pose{Position: at, Rotation: rotation(r)}})
	}
	return objects
}

func all[T any](t *testing.T, list func([]T) (int, error)) []T {
	n, err := list(nil)
	testkit.Check(t, err)
	dst := make([]T, n+1)
	if again, err := list(dst); again != n || err != nil {
		t.Fatalf("there were %d, and then %d, with error %v", n, again, err)
	}
	return dst[:n]
}

func TestPairsAsObjectsMove(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		r := testkit.Rand(t)
		shapes := append(assorted(r), collide.Box(geom.V(4, 3, 4)))
		objects, j := scatter(r, testkit.Size(120, 70), len(shapes)-1, 7), newJudge(t, shapes)
		objects[3].Shape, objects[4].Shape = 7, 7
		for i := 10; i < 55; i++ { // a heap, each of which has more partners than a stash holds
			objects[i].Pose.Position = objects[i].Pose.Position.Scale(0.05)
		}
		s := newScene(t, b, shapes, nil)
		for round := range testkit.Size(12, 6) {
			testkit.Check(t, s.Update(objects))
			found := map[collide.Pair]bool{}
			for _, p := range all(t, s.Pairs) {
				if a, b := objects[p.A], objects[p.B]; found[p] || p.A >= p.B || max(a.Shape, b.Shape) < 7 && a.Pose.Position.Sub(b.Pose.Position).Len() > 4.5 {
					t.Fatalf("round %d: %v is repeated, backward or far apart", round, p)
				}
				found[p] = true
			}
			for second := range objects {
				for first := range second {
					if p := (collide.Pair{A: int32(first), B: int32(second)}); !found[p] && j.between(objects[first], objects[second]).Distance < margin {
						t.Fatalf("round %d: %v is missing", round, p)
					}
				}
			}
			for i := range objects {
				if r.IntN(3) == 0 {
					objects[i].Pose.Position = objects[i].Pose.Position.AddScaled(scene.Direction(r), 0.3*r.Float32())
				}
			}
			objects[r.IntN(len(objects))] = scatter(r, 1, 7, 7)[0]
			if objects = append(objects, scatter(r, 3, 7, 7)...); round == 3 {
				objects = objects[:len(objects)-20]
			}
		}
	})
}

// Each pair is moved to a small gap or overlap, as a solver would leave it.
func TestManifoldsAgreeWithGJK(t *testing.T) {
	r := testkit.Rand(t)
	shapes := assorted(r)
	j, objects := newJudge(t, shapes), scatter(r, 2*testkit.Size(3000, 150), len(shapes), 0.8)
	var want []collide.Result
	for i := 0; i < len(objects); i += 2 {
		a, b := &objects[i], &objects[i+1]
		first, at := j.between(*a, *b), geom.V(float32(i%40), float32(i/40%20), float32(i/800)).Scale(3)
		b.Pose.Position = b.Pose.Position.AddScaled(first.Normal, 0.05*r.Float32()-0.02-first.Distance).Add(at)
		a.Pose.Position = a.Pose.Position.Add(at)
	}
	for i := range objects {
		objects[i].Pose.Position = objects[i].Pose.Position.AddScaled(geom.V(0, float32(i/2/20%20), float32(i/800)), 3)
	}
	for i := 0; i < len(objects); i += 2 {
		want = append(want, j.between(objects[i], objects[i+1]))
	}
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		j.T = t
		seen := make([]bool, len(want))
		offSurface := func(p, outward geom.Vec3, o collide.Object) float32 {
			if o.Shape == 1 { // a capsule's point is on one of the balls along its axis, and so may be within the next
				return abs(j.from(p.AddScaled(outward, -0.25), o) + 0.25)
			}
			return abs(j.from(p, o))
		}
		for _, m := range all(t, newScene(t, b, shapes, objects).Manifolds) {
			a, b, truth, deepest := objects[m.A], objects[m.B], want[m.A/2], float32(1)
			for _, p := range m.Points[:m.Count] {
				onA, onB := p.Position.AddScaled(m.Normal, -p.Distance/2), p.Position.AddScaled(m.Normal, p.Distance/2)
				offA, offB := offSurface(onA, m.Normal, a), offSurface(onB, m.Normal.Neg(), b)
				if deepest = min(deepest, p.Distance); max(offA, offB) > 0.006 {
					t.Errorf("shapes %d and %d: %+v is %v and %v from the surfaces", a.Shape, b.Shape, p, offA, offB)
				}
			}
			// The separating axis test understates a gap between corners, but never an overlap.
			if seen[m.A/2] = true; m.A/2 != m.B/2 || abs(m.Normal.Len()-1) > 1e-4 || deepest > truth.Distance+0.003 || deepest < min(truth.Distance, 0)-0.003 {
				t.Errorf("shapes %d and %d: got %+v, want a distance of %v", a.Shape, b.Shape, m, truth.Distance)
			}
		}
		for i, truth := range want {
			if !seen[i] && truth.Distance < 0 {
				t.Errorf("shapes %d and %d have no manifold, and a distance of %v", objects[2*i].Shape, objects[2*i+1].Shape, truth.Distance)
			}
		}
	})
}

func cubeCorners(pose geom.Pose, half geom.Vec3) (corners []geom.Vec3) {
	for i := range 27 { // the middles of the faces and edges too
		corners = append(corners, pose.Apply(geom.V(half.X*float32(i%3-1), half.Y*float32(i/3%3-1), half.Z*float32(i/9-1))))
	}
	return corners
}

func TestRestingShapesHaveTheirPointsAndKeepThem(t *testing.T) {
	half, lying, turned := geom.V(0.5, 0.5, 0.5), geom.AxisAngle(geom.V(0, 0, 1), math.Pi/2), geom.AxisAngle(geom.V(0, 1, 0), 0.7)
	shapes := []collide.Shape{
		collide.Box(half), collide.Hull(cubeCorners(geom.At(0, 0, 0), half)), collide.Capsule(0.5, 0.3), collide.Sphere(0.5),
		collide.Mesh([]geom.Vec3{{X: -9, Y: 0.5, Z: -9}, {X: 9, Y: 0.5, Z: -9}, {Y: 0.5, Z: 9}}, [][3]int32{{0, 1, 2}}),
	}
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		for _, c := range []struct {
			below, above int32
			rotation     geom.Quat
			points       int32
		}{
			{0, 0, geom.Identity(), 4}, {0, 0, turned, 4}, {1, 0, geom.Identity(), 4}, {1, 1, turned, 4}, {4, 0, turned, 4}, {4, 1, turned, 4},
			{0, 2, lying, 2}, {1, 2, lying, 2}, {2, 2, lying, 2}, {4, 2, lying, 2}, {0, 3, turned, 1}, {1, 3, turned, 1}, {3, 3, turned, 1}, {4, 3, turned, 1},
		} {
			objects := []collide.Object{{Shape: c.below, Pose: geom.At(0, 0, 0)}, {Shape: c.above, Pose: geom.Pose{Position: geom.V(0, 0.99, 0), Rotation: c.rotation}}}
			if c.below == 2 {
				objects[0].Pose.Rotation = lying
			}
			s := newScene(t, b, shapes, objects)
			var ids []int32
			for round := range 3 {
				list := all(t, s.Manifolds)
				if len(list) != 1 || list[0].Count != c.points || abs(list[0].Normal.Y-float32(list[0].B-list[0].A)) > 1e-3 {
					t.Fatalf("%+v: got %+v", c, list)
				}
				for _, p := range list[0].Points[:c.points] {
					if round == 0 {
						ids = append(ids, p.ID)
					}
					if !slices.Contains(ids, p.ID) || abs(p.Distance-(objects[1].Pose.Position.Y-1)) > 1e-4 {
						t.Errorf("%+v, round %d: got %+v, and the IDs were %v", c, round, p, ids)
					}
				}
				objects[1].Pose.Position.Y += []float32{0.001, 0.015, 0}[round] // too little to be measured again, and then enough
				testkit.Check(t, s.Update(objects))
			}
		}
	})
}

// The oracle walks along each ray by the distance to the nearest object.
func TestRays(t *testing.T) {
	r := testkit.Rand(t)
	shapes, ground := assorted(r), worlds.Grid(4, 2, worlds.Height)
	objects := scatter(r, 30, len(shapes), 6)
	place := geom.Pose{Position: geom.V(3, 2, 3), Rotation: scene.Rotation(r)}
	parts, partShapes := slices.Clone(objects), slices.Clone(shapes)
	for _, c := range ground.Triangles {
		parts = append(parts, collide.Object{Shape: int32(len(partShapes)), Pose: place})
		partShapes = append(partShapes, collide.Hull([]geom.Vec3{ground.Points[c[0]], ground.Points[c[1]], ground.Points[c[2]]}))
	}
	objects, shapes = append(objects, collide.Object{Shape: int32(len(shapes)), Pose: place}), append(shapes, ground.Build())
	j, rays, free := newJudge(t, partShapes), make([]collide.Ray, testkit.Size(400, 25)), []float32{}
	for i := range rays {
		rays[i] = collide.Ray{Origin: scatter(r, 1, 1, 6)[0].Pose.Position, Direction: rotation(r).Rotate(geom.V(0, 3, 0)), Length: float32(math.Inf(1))}
		if i%3 == 0 {
			rays[i].Length = 2
		}
		first := rays[i].Length
		for _, o := range parts {
			at := float32(0)
			for gap := float32(1); at < min(first, 20); at += gap {
				if gap = j.from(rays[i].Origin.AddScaled(rays[i].Direction, at/3), o); gap < 2e-5 {
					first = at
					break
				}
			}
		}
		free = append(free, first)
	}
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		j.T = t
		hits := testkit.Upload(t, b, make([]collide.Hit, len(rays)))
		testkit.Check(t, newScene(t, b, shapes, objects).CastRaysBuffer(hits, testkit.Upload(t, b, rays)))
		for i, h := range testkit.Download(t, hits) {
			if (h.Object < 0) != (free[i] == rays[i].Length) || h.Distance != free[i] && !(abs(h.Distance-free[i]) < 2e-3) {
				t.Errorf("%+v: got %+v, want a distance of %v", rays[i], h, free[i])
			} else if h.Object >= 0 && h.Distance > 0 {
				above := rays[i].Origin.AddScaled(rays[i].Direction, h.Distance/3).AddScaled(h.Normal, 0.1)
				if gap := j.from(above, parts[h.Object+h.Triangle]); abs(gap-0.1) > 1e-3 || h.Normal.Dot(rays[i].Direction) > 0 {
					t.Errorf("%+v: 0.1 along the normal of %+v is %v from the object", rays[i], h, gap)
				}
			}
		}
	})
}

func TestNoRayPassesThroughASeam(t *testing.T) {
	ground := worlds.Grid(12, 0.7, worlds.Height)
	var rays []collide.Ray
	for _, c := range ground.Triangles {
		for _, at := range []geom.Vec3{ground.Points[c[1]], ground.Points[c[1]].Add(ground.Points[c[2]]).Scale(0.5)} {
			for _, d := range []geom.Vec3{{Y: -1}, {X: 0.3, Y: -1, Z: 0.2}} {
				if max(abs(at.X), abs(at.Z)) < 4 {
					rays = append(rays, collide.Ray{Origin: at.AddScaled(d, -200), Direction: d, Length: 1000})
				}
			}
		}
	}
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		hits := make([]collide.Hit, len(rays))
		testkit.Check(t, newScene(t, b, []collide.Shape{ground.Build()}, []collide.Object{{Pose: geom.At(0, 0, 0)}}).CastRays(hits, rays))
		if i := slices.IndexFunc(hits, func(h collide.Hit) bool { return h.Object != 0 }); i >= 0 {
			t.Errorf("%+v missed", rays[i])
		}
	})
}

func TestSceneRefusesBadInput(t *testing.T) {
	nan, square := float32(math.NaN()), []geom.Vec3{{}, {X: 1}, {X: 1, Z: 1}, {Z: 1}, {X: 2}}
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		for phrase, shape := range map[string]collide.Shape{
			"triangle 1 without an area":  collide.Mesh(square, [][3]int32{{0, 1, 2}, {0, 1, 4}}),
			"triangle 0 without an area":  collide.Mesh(square, [][3]int32{{2, 2, 2}}),
			"triangle 1 with the indices": collide.Mesh(square, [][3]int32{{0, 1, 2}, {0, 5, 2}}),
			"triangle 0 with the indices": collide.Mesh(square, [][3]int32{{0, -1, 2}}),
			"0 triangles":                 collide.Mesh(square, nil),
			"point 1 at":                  collide.Mesh([]geom.Vec3{{}, {X: nan}, {Z: 1}}, [][3]int32{{0, 1, 2}}),
			"without a volume":            collide.Hull(square),
			"0 points":                    {},
		} {
			_, err := collide.NewSceneOn(b, []collide.Shape{collide.Sphere(1), shape}, collide.SceneOptions{})
			testkit.Invalid(t, err, "shape 1", phrase)
		}
		_, err := collide.NewSetOn(b, []collide.Shape{collide.Mesh(square, [][3]int32{{0, 1, 2}})}, collide.Options{})
		testkit.Invalid(t, err, "shape 0 is a mesh")
		_, err = collide.NewSceneOn(b, nil, collide.SceneOptions{Margin: nan})
		testkit.Invalid(t, err, "Margin")

		good := []collide.Object{{Pose: geom.At(0, 0, 0)}, {Pose: geom.At(1, 0, 0)}}
		s, hit := newScene(t, b, []collide.Shape{collide.Sphere(1)}, nil), make([]collide.Hit, 1)
		if err := s.CastRays(hit, []collide.Ray{{Direction: geom.V(1, 0, 0), Length: 5}}); err != nil || hit[0] != (collide.Hit{Object: -1, Distance: 5}) {
			t.Errorf("without objects: got %+v and %v", hit, err)
		}
		testkit.Check(t, s.Update(good))
		testkit.Invalid(t, s.Update([]collide.Object{good[0], {Pose: geom.At(nan, 0, 0)}}), "object 1 is at")
		testkit.Invalid(t, s.Update([]collide.Object{{Shape: 1, Pose: geom.At(0, 0, 0)}}), "object 0 has shape 1")
		testkit.Invalid(t, s.CastRays(hit, []collide.Ray{{Length: 1}}), "ray 0")
		testkit.Invalid(t, s.CastRays(hit, []collide.Ray{{Direction: geom.V(1, 0, 0), Length: nan}}), "ray 0")
		testkit.Invalid(t, s.CastRays(hit, nil), "dst has 1")
		if list := all(t, s.Manifolds); len(list) != 1 || list[0].Points[0].Distance != -1 {
			t.Errorf("after the errors the manifolds are %+v", list)
		}
		testkit.Check(t, s.Close())
		if err := s.Update(good); !errors.Is(err, backend.ErrClosed) {
			t.Errorf("after Close: %v", err)
		}
	})
}

func TestScenePromises(t *testing.T) {
	r := testkit.Rand(t)
	shapes, scenes := assorted(r), map[*backend.Backend]*collide.Scene{}
	n := testkit.Size(1000, 600)
	places := [2][]collide.Object{scatter(r, n, len(shapes), 20), scatter(r, n, len(shapes), 20)}
	testkit.SameBits(t, func(b *backend.Backend) ([]collide.Manifold, error) {
		return all(t, newScene(t, b, shapes, places[0]).Manifolds), nil
	})
	manifolds, hits, rays := make([]collide.Manifold, n), make([]collide.Hit, 1), []collide.Ray{{Direction: geom.V(1, 1, 1), Length: 50}}
	call := func(b *backend.Backend) error {
		if scenes[b] == nil {
			scenes[b] = newScene(t, b, shapes, nil)
		}
		places[0], places[1] = places[1], places[0]
		err := scenes[b].Update(places[0])
		_, errManifolds := scenes[b].Manifolds(manifolds)
		return errors.Join(err, errManifolds, scenes[b].CastRays(hits, rays))
	}
	testkit.NoAllocs(t, call)
	testkit.Profiled(t, call)
}

func ExampleScene() {
	s, err := collide.NewScene([]collide.Shape{collide.Box(geom.V(5, 1, 5)), collide.Box(geom.V(1, 1, 1))}, collide.SceneOptions{})
	if err != nil {
		panic(err)
	}
	defer s.Close()
	if err := s.Update([]collide.Object{{Shape: 0, Pose: geom.At(0, -1, 0)}, {Shape: 1, Pose: geom.At(0, 1, 0)}}); err != nil {
		panic(err)
	}
	manifolds, hits := make([]collide.Manifold, 8), make([]collide.Hit, 1)
	n, err := s.Manifolds(manifolds)
	if err != nil {
		panic(err)
	}
	if err := s.CastRays(hits, []collide.Ray{{Origin: geom.V(0, 9, 0), Direction: geom.V(0, -1, 0), Length: 100}}); err != nil {
		panic(err)
	}
	fmt.Println(n, "manifold of", manifolds[0].Count, "points; the ray hits object", hits[0].Object, "after", hits[0].Distance)
	// Output: 1 manifold of 4 points; the ray hits object 1 after 7
}

func ExampleScene_Pairs() {
	s, err := collide.NewScene([]collide.Shape{collide.Sphere(1)}, collide.SceneOptions{Margin: 0.5})
	if err != nil {
		panic(err)
	}
	defer s.Close()
	if err := s.Update([]collide.Object{{Pose: geom.At(0, 0, 0)}, {Pose: geom.At(9, 0, 0)}, {Pose: geom.At(2.4, 0, 0)}}); err != nil {
		panic(err)
	}
	var pairs []collide.Pair
	n, err := s.Pairs(pairs)
	if n > len(pairs) { // there was no room for them all
		pairs = make([]collide.Pair, n)
		n, err = s.Pairs(pairs)
	}
	fmt.Println(pairs[:n], err)
	// Output: [{0 2}] <nil>
}
