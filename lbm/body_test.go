package lbm_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/lbm"
)

// prism returns a regular polygon around the z axis, drawn out from -height to height.
func prism(sides int, radius float64, height float32) (m lbm.Surface) {
	corner := func(n int, z float32) geom.Vec3 {
		sin, cos := math.Sincos(2 * math.Pi * float64(n%sides) / float64(sides))
		return geom.V(float32(radius*cos), float32(radius*sin), z)
	}
	for n := range sides {
		a, b, c, d := corner(n, -height), corner(n+1, -height), corner(n+1, height), corner(n, height)
		m = append(m, lbm.Surface{{a, b, c}, {a, c, d}, {geom.V(0, 0, -height), b, a}, {geom.V(0, 0, height), d, c}}...)
	}
	return m
}

// octahedron returns the points with |x| + |y| + |z| = radius, moved by pose.
func octahedron(radius float32, pose geom.Pose) (m lbm.Surface) {
	for octant := range 8 {
		x, y, z := float32(octant&1*2-1), float32(octant&2-1), float32(octant&4/2-1)
		t := [3]geom.Vec3{pose.Apply(geom.V(x*radius, 0, 0)), pose.Apply(geom.V(0, y*radius, 0)), pose.Apply(geom.V(0, 0, z*radius))}
		if x*y*z < 0 {
			t[0], t[1] = t[1], t[0]
		}
		m = append(m, t)
	}
	return m
}

func voxelize(t *testing.T, m lbm.Surface) *lbm.Body {
	t.Helper()
	body, err := lbm.Voxelize(m, [3]float64{}, 1)
	testkit.Check(t, err)
	return body
}

func eachCell(reach int, visit func(x, y, z int)) {
	side := 2*reach + 1
	for i := range side * side * side {
		visit(i%side-reach, i/side%side-reach, i/side/side-reach)
	}
}

// The first octahedra have rows through their vertices and edges, and cells on their faces.
func TestVoxelizeOctahedra(t *testing.T) {
	t.Parallel()
	random := testkit.Rand(t)
	for n := range testkit.Size(20, 4) {
		radius, pose := float32(5+0.5*float64(n%2)), geom.At(0, 0, 0)
		if n > 1 {
			pose = geom.At(random.Float32(), random.Float32(), random.Float32())
			pose.Rotation = geom.AxisAngle(geom.V(random.Float32(), random.Float32(), 1).Unit(), 6*random.Float32())
		}
		outside := func(x, y, z float64) float64 {
			v := pose.Local(geom.V(float32(x), float32(y), float32(z)))
			return math.Abs(float64(v.X)) + math.Abs(float64(v.Y)) + math.Abs(float64(v.Z)) - float64(radius)
		}
		m := octahedron(radius, pose)
		if n%3 == 1 {
			m[2][0], m[2][1] = m[2][1], m[2][0] // one triangle faces inward
		}
		body, links := voxelize(t, m), 0
		eachCell(8, func(x, y, z int) {
			if d := outside(float64(x), float64(y), float64(z)); math.Abs(d) > 1e-3 && body.Contains(x, y, z) != (d < 0) {
				t.Fatalf("case %d: cell (%d, %d, %d) is %v outside", n, x, y, z, d)
			}
			eachCell(1, func(dx, dy, dz int) {
				if body.Contains(x, y, z) {
					return
				}
				q := body.Distance(x, y, z, [3]int{dx, dy, dz})
				if !body.Contains(x+dx, y+dy, z+dz) {
					near(t, "the distance to another wall", q, 0.5, 0)
					return
				}
				links++
				near(t, "how far the hit is outside", outside(float64(x)+q*float64(dx), float64(y)+q*float64(dy), float64(z)+q*float64(dz)), 0, 1e-3)
			})
		})
		if links < 500 {
			t.Fatalf("case %d has only %d links", n, links)
		}
	}
}

func TestVoxelizeJoinsSolidsAndKeepsCavities(t *testing.T) {
	cavity := octahedron(1.5, geom.At(-3, 0, 0))
	for n := range cavity {
		cavity[n][0], cavity[n][1] = cavity[n][1], cavity[n][0]
	}
	body := voxelize(t, slices.Concat(octahedron(4.5, geom.At(-3, 0, 0)), octahedron(4.5, geom.At(3, 0, 0)), cavity))
	row := ""
	for x := -8; x <= 8; x++ {
		row += map[bool]string{false: ".", true: "#"}[body.Contains(x, 0, 0)]
	}
	if want := ".###...#########."; row != want {
		t.Errorf("the middle row is %s, want %s", row, want)
	}
	if body.Contains(0, math.MaxInt, math.MinInt) {
		t.Error("the body is endless")
	}
}

func TestVoxelizeInOtherUnits(t *testing.T) {
	const spacing, radius = 0.002, 0.05
	m := prism(360, radius, 0.0101)
	body, err := lbm.Voxelize(m, [3]float64{-0.0603, -0.0601, -0.02}, spacing)
	testkit.Check(t, err)
	cells := 0.0
	for i := range 62 * 62 * 21 {
		if body.Contains(i%62, i/62%62, i/62/62) {
			cells++
		}
	}
	near(t, "the cells", cells, 11*math.Pi*25*25, 100)
	near(t, "the frontal area", m.FrontalArea(), 2*radius*0.0202, 1e-9)
	near(t, "a square's area", octahedron(1, geom.At(0, 0, 0)).FrontalArea(), 2, 3e-3)
	near(t, "nothing's area", lbm.Surface{}.FrontalArea(), 0, 0)
}

// Programs that compute a shared vertex twice leave cracks, as where sin 2π is not quite sin 0.
func TestVoxelizeClosesCracksOfRounding(t *testing.T) {
	clean := slices.Concat(prism(50, 3.3, 2.4), octahedron(4.5, geom.At(0, 0, 0))) // they overlap, so orientation counts
	want := voxelize(t, clean)
	random := rand.New(rand.NewPCG(1, 2))
	for _, width := range []float32{1e-16, 1e-6, 9e-4, 0.05} {
		for _, share := range []float32{0.1, 1} {
			cracked := slices.Clone(clean)
			for i := range 3 * len(cracked) {
				if v := &cracked[i/3][i%3]; random.Float32() < share {
					*v = v.Add(geom.V(random.Float32()-0.5, random.Float32()-0.5, random.Float32()-0.5).Scale(width))
				}
			}
			given := slices.Clone(cracked)
			got, err := lbm.Voxelize(given, [3]float64{}, 1)
			if !slices.Equal(given, cracked) {
				t.Fatal("Voxelize changed its argument")
			}
			if width > 0.01 {
				testkit.Invalid(t, err, "is open")
				continue
			}
			testkit.Check(t, err)
			eachCell(5, func(x, y, z int) {
				if got.Contains(x, y, z) != want.Contains(x, y, z) {
					t.Fatalf("with cracks of %v, cell (%d, %d, %d) changes sides", width, x, y, z)
				}
			})
			_, err = lbm.Voxelize(cracked[1:], [3]float64{}, 1)
			testkit.Invalid(t, err, "no inside: 3 edges")
		}
	}

	// The rim of this hole has vertices far closer together than a crack is wide.
	cup := slices.DeleteFunc(prism(2000, 0.1, 1), func(t [3]geom.Vec3) bool { return t[0] == geom.V(0, 0, 1) })
	_, err := lbm.Voxelize(cup, [3]float64{}, 1)
	testkit.Invalid(t, err, "is open")
}

func TestVoxelizeRefuses(t *testing.T) {
	good := octahedron(1, geom.At(0, 0, 0))
	for phrase, c := range map[string]struct {
		mesh            lbm.Surface
		origin, spacing float64
	}{
		"is open, so it has no inside: 3 edges": {good[1:], 0, 1},
		"has 0 triangles":                       {nil, 0, 1},
		"must be finite":                        {octahedron(float32(math.Inf(1)), geom.At(0, 0, 0)), 0, 1},
		"spacing is 0":                          {good, 0, 0},
		"spacing 0.0001,":                       {good, 0, 1e-4},
		"origin [1e+06":                         {good, 1e6, 1},
		"origin [NaN":                           {good, math.NaN(), 1},
	} {
		_, err := lbm.Voxelize(c.mesh, [3]float64{c.origin}, c.spacing)
		testkit.Invalid(t, err, phrase)
	}
}
