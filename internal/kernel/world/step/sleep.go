package step

import (
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/kernel/rigid/impulse"
	"github.com/throughput/throughput/internal/kernel/spmd/lane"
)

// An island is bodies that touch or are joined, directly or through others that are not static. It falls asleep and wakes
// as a whole. Its name is the lowest index among its bodies.

const (
	CalmTime = 0.5 // seconds for which every body of an island must be slow before it sleeps
	awake    = -1
)

// A Rest says for how long a body has been slow, and in which island it sleeps.
type Rest struct {
	Calm   float32
	Island int32
}

func (s *State) wake(i int32) {
	if island := s.Rests[i].Island; island != awake {
		lane.AtomicOr(&s.Alarms[island], 1)
	}
}

func (s *State) disturbs(i int32) bool {
	return s.moves(i) || s.Space.Paces[i].Past+s.Space.Paces[i].Next > 0
}

func (s *State) wakeEither(a, b int32) {
	if s.Rests[a].Island != s.Rests[b].Island {
		if s.disturbs(a) {
			s.wake(b)
		}
		if s.disturbs(b) {
			s.wake(a)
		}
	}
}

// DisturbPair wakes what a replaced body used to touch, and takes back the pair's colour.
func (s *State) DisturbPair(i int32) {
	if p := &s.Space.Pairs[i]; p.Count > 0 && s.Space.Items[p.A].Changed+s.Space.Items[p.B].Changed != 0 {
		p.Tag = 0
		s.wake(p.A)
		s.wake(p.B)
	}
}

// WakePair wakes a body that a moving one touches.
func (s *State) WakePair(i int32) {
	if p := &s.Space.Pairs[i]; p.Count > 0 {
		s.wakeEither(p.A, p.B)
	}
}

// WakeLink is WakePair for a joint.
func (s *State) WakeLink(i int32) {
	l := &s.Solver.Links[i]
	if s.wakeEither(l.Tie.Bodies[0], l.Tie.Bodies[1]); s.Plan.Rouse != 0 {
		s.wake(l.Tie.Bodies[0])
		s.wake(l.Tie.Bodies[1])
	}
}

// StartIsland makes a body that is awake an island of its own.
func (s *State) StartIsland(i int32) {
	if s.moves(i) {
		if s.Parents[i], s.Alarms[i] = i, 0; s.Rests[i].Calm >= CalmTime {
			lane.AtomicOr(&s.Signals[SignalMore], 1)
		}
	}
}

// root returns a body's island so far, and halves the path to it.
func (s *State) root(i int32) int32 {
	for parent := lane.AtomicLoad(&s.Parents[i]); parent != i; parent = lane.AtomicLoad(&s.Parents[i]) {
		above := lane.AtomicLoad(&s.Parents[parent])
		lane.AtomicMin(&s.Parents[i], above)
		i = above
	}
	return i
}

// join hangs the higher root under the lower, and tries again if another item has hung it elsewhere meanwhile.
func (s *State) join(a, b int32) {
	if s.moves(a) && s.moves(b) {
		for a != b {
			a, b = s.root(a), s.root(b)
			a, b = max(a, b), min(a, b)
			if lane.AtomicReplace(&s.Parents[a], a, b) == a {
				return
			}
		}
	}
}

// JoinPair joins the islands of two bodies that touch.
func (s *State) JoinPair(i int32) {
	if p := &s.Space.Pairs[i]; p.Count > 0 {
		s.join(p.A, p.B)
	}
}

// JoinLink joins the islands of a joint's bodies. A running motor keeps them awake, through an alarm that JudgeBody passes on.
func (s *State) JoinLink(i int32) {
	l := &s.Solver.Links[i]
	s.join(l.Tie.Bodies[0], l.Tie.Bodies[1])
	for end := range 2 {
		if l.Tie.Kind == impulse.Hinged && l.Hinge.MotorSpeed*l.Hinge.MaxTorque != 0 && s.moves(l.Tie.Bodies[end]) {
			lane.AtomicOr(&s.Alarms[l.Tie.Bodies[end]], 1)
		}
	}
}

// JudgeBody keeps a body's island awake unless the body is calm.
func (s *State) JudgeBody(i int32) {
	if s.moves(i) && (s.Rests[i].Calm < CalmTime || lane.AtomicLoad(&s.Alarms[i]) != 0) {
		lane.AtomicOr(&s.Alarms[s.root(i)], 1)
	}
}

// SleepBody stops a body whose island nothing keeps awake.
func (s *State) SleepBody(i int32) {
	if s.moves(i) {
		if island := s.root(i); s.Alarms[island] == 0 {
			b := &s.Solver.Bodies[i]
			s.Rests[i].Island, b.Velocity, b.Spin, s.Space.Paces[i].Past = island, geom.Vec3{}, geom.Vec3{}, 0
		}
	}
	if s.Rests[i].Island != awake {
		lane.AtomicOr(&s.Signals[SignalAsleep], 1)
	}
}

// CountAwake counts a body that has a mass and is awake.
func (s *State) CountAwake(i int32) {
	if s.moves(i) {
		lane.AtomicAdd(&s.Signals[SignalCount], 1)
	}
}
