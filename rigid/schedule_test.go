package rigid

import (
	"testing"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/testkit"
)

func planned(t *testing.T, bodies int, list []bodyPair) *schedule {
	s, call := &schedule{colouring: colouring{pairs: list}}, dev.Begin(dev.NaiveHandle(), "test")
	s.plan(&call, 3, bodies, 8)
	testkit.Check(t, call.End())
	s.place(0, len(list))
	return s
}

func TestGroundTakesNoColours(t *testing.T) {
	const bodies = 10_000
	var list []bodyPair
	for i := range int32(bodies) {
		list = append(list, bodyPair{bodies, i})
	}
	if s := planned(t, bodies, list); len(s.starts)-1 > bodies/regionSize || len(s.stages) > 2 {
		t.Errorf("%d batches in %d stages", len(s.starts)-1, len(s.stages))
	}
}

func TestWhatRunsTogetherSharesNoBody(t *testing.T) {
	for _, size := range [][2]int32{{5000, 40_000}, {8, 20_000}, {300, 70_000}, {200_000, 9000}, {50, 30}} {
		checkSchedule(t, size[0], size[1])
	}
}

func checkSchedule(t *testing.T, bodies, constraints int32) {
	r := testkit.Rand(t)
	list := make([]bodyPair, constraints)
	for i := range list {
		a := r.Int32N(bodies)
		list[i] = bodyPair{a, []int32{min(a+1, bodies), min(a+400, bodies), r.Int32N(bodies), bodies}[i%4]}
		if i%97 == 0 {
			list[i].b = 7
		}
	}
	s, seen := planned(t, int(bodies), list), map[int32]bool{}
	for _, st := range s.stages {
		type use struct{ sequence, batch int }
		uses := map[int32]use{}
		for sequence := st.first; sequence < st.end; sequence++ {
			for batch := int(s.sequences[sequence]); batch < int(s.sequences[sequence+1]); batch++ {
				for _, id := range s.order[s.starts[batch]:s.starts[batch+1]] {
					if id == padding {
						continue
					}
					seen[id] = true
					e := list[id]
					for _, body := range []int32{e.a, e.b} {
						if u, ok := uses[body]; ok && body != bodies && (st.split || u.sequence != sequence || u.batch == batch) {
							t.Fatalf("constraint %d shares body %d with %+v", id, body, u)
						}
					}
					uses[e.a], uses[e.b] = use{sequence, batch}, use{sequence, batch}
				}
			}
		}
	}
	if len(seen) != len(list) {
		t.Errorf("%d of %d constraints are scheduled", len(seen), len(list))
	}
}
