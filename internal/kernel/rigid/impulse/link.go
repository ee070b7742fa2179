package impulse

import "github.com/throughput/throughput/geom"

// The kinds of link. The first two are those of rigid.JointKind.
const (
	Ball = iota
	Distance
	Hinged
)

const (
	// compliance, relative to a link's inverse mass, keeps a taut chain between two anchors from being singular.
	compliance = 1e-5

	// driftShare is how much of the error that arises within a step, as bodies move along tangents, a sub-step undoes.
	driftShare = 0.5
)

// A Link is a joint in a chain: a path of joints, each of which shares a moving body with the one before it. A chain's
// equations are block tridiagonal and are solved exactly, as iteration would take the square of its length.
type Link struct {
	ID, Kind int32
	Bodies   [2]int32
	Anchors  [2]geom.Vec3
	Length   float32
	Impulse  geom.Vec3 // on the second body in a step
	Hinge    Hinge
}

// A Block is a link's part of its chain's equations, in world coordinates.
type Block struct {
	Along   matrix    // the projection on the directions that the link holds
	Angular [2]matrix // the Jacobians, with their signs
	Inverse matrix    // of the pivot
	Lower   matrix    // the multiple of the previous block that elimination takes from this one
	Closing geom.Vec3 // the velocity of the frames along the rows, negated
	Bias    geom.Vec3 // the velocity that undoes the error
	Plan    geom.Vec3 // the error that is to be left by now
	Impulse geom.Vec3 // in this sub-step
	Change  geom.Vec3 // the right-hand side, after elimination
	Swivel  Swivel
}

// A Round is the first of a range of chains that share no moving body.
type Round struct{ First int32 }

func sign(end int) float32 { return float32(2*end - 1) }

// StiffenChain raises the inertia of a body that its joint pulls so hard that a sub-step could not follow its swing. This
// is the geometric stiffness of Andrews, Teichmann and Kry (2017), taken as inertia.
func (s *State) StiffenChain(chain int32) {
	chain += s.Round.First
	for i := s.Chains[chain]; i < s.Chains[chain+1]; i++ {
		l := &s.Links[i]
		for end := range 2 {
			least, f := 4*l.Impulse.Len()*s.Rules.Share*s.Rules.Time*l.Anchors[end].Len(), &s.Frames[l.Bodies[end]]
			for axis := range 3 {
				if excess := least * f.Axes[axis].Dot(f.Axes[axis]); excess > 1 {
					f.Axes[axis] = f.Axes[axis].Scale(inverseRoot(excess))
				}
			}
		}
	}
}

// WarmChain applies the impulses that a chain starts with.
func (s *State) WarmChain(chain int32) {
	chain += s.Round.First
	for i := s.Chains[chain]; i < s.Chains[chain+1]; i++ {
		l, k := &s.Links[i], &s.Blocks[i]
		*k = Block{}
		k.Plan = s.linearize(l, k)
		if s.Frames[l.Bodies[0]].InverseMass+s.Frames[l.Bodies[1]].InverseMass > 0 {
			k.Impulse = k.Along.times(l.Impulse.Scale(s.Rules.Share))
		}
		s.pull(l, k, k.Impulse)
		l.Impulse = geom.Vec3{}
		if l.Kind == Hinged {
			s.warmHinge(l, &k.Swivel)
		}
	}
}

// FactorChain turns a chain's rows, and the impulses along them, to where the bodies now are, and factors its equations.
func (s *State) FactorChain(chain int32) {
	chain += s.Round.First
	for i := s.Chains[chain]; i < s.Chains[chain+1]; i++ {
		l, k := &s.Links[i], &s.Blocks[i]
		s.pull(l, k, k.Impulse.Neg())
		fault := s.linearize(l, k)
		k.Impulse, k.Plan = k.Along.times(k.Impulse), k.Along.times(k.Plan)
		s.pull(l, k, k.Impulse)
		k.Bias = k.Plan.Scale(-s.Rules.Recovery).AddScaled(k.Plan.Sub(fault), driftShare*s.Rules.Rate)
		k.Plan = k.Plan.Scale(1 - s.Rules.Recovery*s.Rules.Time)
		if l.Kind == Hinged {
			s.aimHinge(l, &k.Swivel)
		}
		s.eliminate(i, i > s.Chains[chain])
	}
}

// linearize sets a link's Jacobians, and returns its error.
func (s *State) linearize(l *Link, k *Block) geom.Vec3 {
	var arms [2]geom.Vec3
	var velocity, gap geom.Vec3
	for end := range 2 {
		body := l.Bodies[end]
		arms[end] = s.rotation(body).Rotate(l.Anchors[end])
		velocity = velocity.AddScaled(s.Frames[body].Velocity.Add(s.Frames[body].Spin.Cross(arms[end])), sign(end))
		gap = gap.AddScaled(arms[end].Add(s.travel(body)), sign(end))
	}
	gap = gap.Add(s.Frames[l.Bodies[1]].Position.Sub(s.Frames[l.Bodies[0]].Position))
	k.Along = diagonal(1)
	if l.Kind == Distance {
		along := geom.V(0, 1, 0)
		if gap.Dot(gap) > 1e-30 {
			along = gap.Scale(1 / gap.Len())
		}
		k.Along, gap = outer(along), along.Scale(gap.Len()-l.Length)
	}
	for end := range 2 {
		for row := range 3 {
			k.Angular[end][row] = s.Frames[l.Bodies[end]].Axes.times(arms[end].Cross(k.Along[row])).Scale(sign(end))
		}
	}
	k.Closing = k.Along.times(velocity).Neg()
	return gap
}

// eliminate is one step of the block LDLᵀ factorisation.
func (s *State) eliminate(i int32, follows bool) {
	l, k := &s.Links[i], &s.Blocks[i]
	var pivot matrix
	for end := range 2 {
		pivot.add(k.Along, s.Frames[l.Bodies[end]].InverseMass)
		pivot.add(k.Angular[end].timesTransposed(&k.Angular[end]), 1)
	}
	size := pivot.trace()
	pivot.add(diagonal(1), compliance*size)
	if l.Kind == Distance {
		// The directions that the link leaves free get a pivot too, which nothing couples to.
		pivot.add(diagonal(1), size)
		pivot.add(k.Along, -size)
	}
	k.Lower = matrix{}
	if follows {
		var coupling matrix
		before := &s.Blocks[i-1]
		for pair := range 4 {
			mine, its := pair&1, pair>>1
			if body := l.Bodies[mine]; body == s.Links[i-1].Bodies[its] {
				coupling.add(k.Along.timesTransposed(&before.Along), sign(mine)*sign(its)*s.Frames[body].InverseMass)
				coupling.add(k.Angular[mine].timesTransposed(&before.Angular[its]), 1)
			}
		}
		k.Lower = coupling.timesTransposed(&before.Inverse)
		pivot.add(k.Lower.timesTransposed(&coupling), -1)
	}
	k.Inverse = pivot.inverse()
}

func (s *State) pull(l *Link, k *Block, impulse geom.Vec3) {
	for end := range 2 {
		if m := &s.Motions[l.Bodies[end]]; m.InverseMass > 0 {
			m.Linear, m.Angular = m.Linear.AddScaled(impulse, sign(end)*m.InverseMass), m.Angular.Add(k.Angular[end].combine(impulse))
		}
	}
}

// SolveChain satisfies a chain as if it were the only one, and undoes its share of the error.
func (s *State) SolveChain(chain int32) { s.substitute(chain+s.Round.First, 1) }

// RelaxChain is SolveChain without the recovery, and ends the sub-step.
func (s *State) RelaxChain(chain int32) {
	s.substitute(chain+s.Round.First, 0)
	s.FinishChain(chain)
}

// FinishChain adds the sub-step's impulses to the totals.
func (s *State) FinishChain(chain int32) {
	chain += s.Round.First
	for i := s.Chains[chain]; i < s.Chains[chain+1]; i++ {
		s.Links[i].Impulse = s.Links[i].Impulse.Add(s.Blocks[i].Impulse)
	}
}

func (s *State) substitute(chain int32, recovery float32) {
	first, end := s.Chains[chain], s.Chains[chain+1]
	for i := first; i < end; i++ {
		if l := &s.Links[i]; l.Kind == Hinged {
			s.solveHinge(l, &s.Blocks[i].Swivel, recovery)
		}
	}
	var carried geom.Vec3
	for i := first; i < end; i++ {
		k, a, b := &s.Blocks[i], &s.Motions[s.Links[i].Bodies[0]], &s.Motions[s.Links[i].Bodies[1]]
		speed := k.Along.times(b.Linear.Sub(a.Linear)).Add(k.Angular[0].times(a.Angular)).Add(k.Angular[1].times(b.Angular))
		carried = k.Closing.AddScaled(k.Bias, recovery).Sub(speed).Sub(k.Lower.times(carried))
		k.Change = carried
	}
	carried = geom.Vec3{}
	for i := end - 1; i >= first; i-- {
		k := &s.Blocks[i]
		change := k.Along.times(k.Inverse.times(k.Change).Sub(carried))
		s.pull(&s.Links[i], k, change)
		k.Impulse, carried = k.Impulse.Add(change), k.Lower.combine(change)
	}
}
