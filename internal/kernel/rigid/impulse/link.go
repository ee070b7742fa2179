package impulse

import "github.com/throughput/throughput/geom"

// The kinds of link. The first two are those of rigid.JointKind.
const (
	Ball = iota
	Distance
	Hinged
)

// A Link is a joint in a chain: a path of joints, each of which shares a moving body with the one before it. A chain's
// equations are block tridiagonal and are solved exactly, as iteration would take the square of its length. The links
// of a tree are listed as a chain's are.
type Link struct {
	Tie   Tie
	Hinge Hinge
}

// A Tie is what holds a link's anchors.
type Tie struct {
	ID, Kind int32
	Bodies   [2]int32
	Anchors  [2]geom.Vec3
	Length   float32
	Impulse  geom.Vec3 // on the second body in a step

	Way  float32 // 1 if the chain runs from the first body to the second, and otherwise -1
	Rank float32 // how many links come before it in its chain
	Up   int32   // in a tree, how much further on the node of the body nearer the root is
	Down int32   // and that of the other body, which is 0 unless the link closes a loop
	Loop int32   // its index in State.Loops, if it does
	Keep float32 // the share of its impulse that a sub-step starts from
}

// Resume starts a link from the state of the one that it replaces.
func (l *Link) Resume(old *Link) {
	h, was := &l.Hinge, &old.Hinge
	l.Tie.Impulse, h.Last = old.Tie.Impulse, was.Last
	if h.MaxTorque != was.MaxTorque || h.Lower != was.Lower || h.Upper != was.Upper {
		h.Last.Mode, h.Last.Angle = driven, h.Last.Angle+(was.Lower+was.Upper-h.Lower-h.Upper)/2
	}
}

// A Round is a pass over a range of chains that share no moving body.
type Round struct {
	First    int32
	Recovery float32 // 1 to undo errors, or 0
	Ends     float32 // 1 if the pass is the last of a sub-step, or 0

	// Moved is the time for which the bodies have just moved, or 0. Contacts have then left a link with the wrong
	// velocity, and so with an error. Undone as fast as drift is, that would throw a car off its wheels. A link that
	// keeps less than its whole impulse is damped by that instead.
	Moved float32
}

func sign(end int) float32 { return float32(2*end - 1) }

func (s *State) links(chain int32) (first, end int32) {
	return s.Chains[s.Round.First+chain], s.Chains[s.Round.First+chain+1]
}

// Stiffen raises the inertia of a body that a link pulls so hard that a sub-step could not follow its swing. This
// is the geometric stiffness of Andrews, Teichmann and Kry (2017), taken as inertia. The spin falls to keep its energy, or
// a sudden pull would add some.
func (s *State) Stiffen(link int32) {
	t := &s.Links[link].Tie
	pull := 4 * t.Impulse.Len() * s.Rules.Share * s.Rules.Time
	for side := range 2 {
		least, f := pull*t.Anchors[side].Len(), &s.Frames[t.Bodies[side]]
		for axis := range 3 {
			d := f.Axes[axis]
			if excess := least * d.Dot(d); excess > 1 {
				scale := inverseRoot(excess)
				f.Axes[axis], f.Spin = d.Scale(scale), f.Spin.AddScaled(d, (scale-1)*f.Spin.Dot(d)/d.Dot(d))
			}
		}
	}
}

// StiffenChain stiffens each link of a chain or tree.
func (s *State) StiffenChain(chain int32) {
	for i, end := s.links(chain); i < end; i++ {
		s.Stiffen(i)
	}
}

// The next three kernels give a whole chain to a work-item, for those that have more links than a work-group has items.

// WarmChain sets up a chain's blocks.
func (s *State) WarmChain(chain int32) {
	for i, end := s.links(chain); i < end; i++ {
		s.Blocks[i].Link = i
		s.Blocks[i].Warm(s.Links, s.Bodies, s.Frames, s.Motions, &s.Batch)
	}
}

// FactorChain factors a chain's equations.
func (s *State) FactorChain(chain int32) {
	var carry Carry
	for i, end := s.links(chain); i < end; i++ {
		s.Blocks[i].Factor(&carry, s.Bodies, s.Frames, s.Motions, s.Shifts, &s.Rules)
	}
}

// SolveChain satisfies a chain as if it were the only one.
func (s *State) SolveChain(chain int32) {
	var down, up Carry
	first, end := s.links(chain)
	for i := first; i < end; i++ {
		s.Blocks[i].Forward(&down, s.Motions, &s.Round)
	}
	for i := end - 1; i >= first; i-- {
		s.Blocks[i].Back(&up, s.Motions, &s.Round)
		s.Links[i].Tie.Impulse = s.Blocks[i].Total
	}
}
