//go:build opencl

package collide_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/collide"
	"github.com/throughput/throughput/internal/measure/scene"
	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/testkit"
)

// stores make any device look like one that reads its vertices from each place.
var stores = []struct {
	name    string
	pretend func(*opencl.Info)
}{
	{"buffer", func(info *opencl.Info) { info.Vendor = opencl.OtherVendor }},
	{"image", func(info *opencl.Info) { info.Vendor = opencl.Qualcomm }},
}

func TestEveryStore(t *testing.T) {
	s := scene.NewHulls(70, 20, 0.05)
	s.Points = s.Points[:4]
	for i := range s.Objects {
		s.Objects[i].Shape %= 4
	}
	want := measure(t, backend.Naive(), s, false)
	for _, store := range stores {
		t.Run(store.name, func(t *testing.T) {
			b := testkit.OpenAs(t, store.pretend)
			for _, mapped := range []bool{false, true} {
				for i, got := range measure(t, b, s, mapped) {
					if !(math.Abs(float64(got.Distance-want[i].Distance)) < 1e-4) {
						t.Fatalf("map %v, pair %d: distance %v, want %v", mapped, i, got.Distance, want[i].Distance)
					}
				}
			}
		})
	}
}

func BenchmarkStore(b *testing.B) {
	for _, c := range []struct {
		vertices int
		mapped   bool
	}{{32, false}, {32, true}, {512, true}} {
		s := scene.NewHulls(1_000_000, c.vertices, 0)
		for _, store := range stores {
			b.Run(fmt.Sprintf("vertices=%d/map=%v/store=%s", c.vertices, c.mapped, store.name), func(b *testing.B) {
				be := testkit.OpenAs(b, store.pretend)
				set, dst := newSet(b, be, s.Shapes(), c.mapped), testkit.Upload(b, be, make([]collide.Result, len(s.Pairs)))
				objects, pairs := testkit.Upload(b, be, s.Objects), testkit.Upload(b, be, s.Pairs)
				testkit.Check(b, set.QueryBuffer(dst, objects, pairs))
				for b.Loop() {
					testkit.Check(b, set.QueryBuffer(dst, objects, pairs))
				}
			})
		}
	}
}
