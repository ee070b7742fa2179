package impulse

import "github.com/throughput/throughput/geom"

// Joints that branch, or include a hinge, are solved exactly as a tree, by a Cholesky factorisation that takes the leaves
// first and so has no fill (Baraff, "Linear-Time Dynamics using Lagrange Multipliers", 1996). Iteration diverges on an arm of
// a few thin links. Motors and limits are inequalities, so the solution is repeated until the set of those that hold is right.
//
// A tree's links are a range like a chain's. Those that close loops come first. Of the others, the second body of each
// link's block is in no later link.

const (
	axisRow = 5 // of a hinge, after three for its anchors and two across its axis

	// After so many solutions a hinge may let go and not take hold, which ends any cycle.
	maxPivots = 6

	// A row that those before it already hold, as a door's second hinge has, is left with a pivot of mere rounding. One below
	// this share of its size is dropped, and the others are raised by as much.
	redundant = 1e-6
)

// A six has a number for each row of a link, and zeros after them; or three linear ones for a body, and three angular.
type six [6]float32

func (x *six) dot(y *six) float32 {
	return x[0]*y[0] + x[1]*y[1] + x[2]*y[2] + (x[3]*y[3] + x[4]*y[4] + x[5]*y[5])
}

// add is written out, which keeps it within what the compiler inlines.
func (x *six) add(y *six, scale float32) {
	x[0] += scale * y[0]
	x[1] += scale * y[1]
	x[2] += scale * y[2]
	x[3] += scale * y[3]
	x[4] += scale * y[4]
	x[5] += scale * y[5]
}

func (x *six) set(linear, angular geom.Vec3) {
	x[0], x[1], x[2], x[3], x[4], x[5] = linear.X, linear.Y, linear.Z, angular.X, angular.Y, angular.Z
}

func (x *six) linear() geom.Vec3  { return geom.V(x[0], x[1], x[2]) }
func (x *six) angular() geom.Vec3 { return geom.V(x[3], x[4], x[5]) }

// A Branch is a link's part of its tree's equations.
type Branch struct {
	Block  Block // the anchors
	Count  int32 // of the rows
	Rows   [6]BranchRow
	Across [2]geom.Vec3 // a hinge's axis
	Plan   geom.Vec3    // the tilt that is to be left by now
	Change six          // of the rows' impulses

	InverseMass float32 // the sum of its bodies'
}

// A BranchRow holds the anchors along a direction, or the bodies' spins about it.
type BranchRow struct {
	Jacobians     [2]six  // with their signs
	Closing, Bias float32 // as in a Block

	// The row of the Cholesky factor within the link, and the reciprocal of its diagonal, which is 0 unless the row holds.
	Own     six
	Inverse float32

	// Its column has the product of this with the Jacobian of each later row on the first body.
	Column six
}

// A Node is a body of a tree. Each link has the one of its second body, and the root's follows them.
type Node struct {
	Mobility [6]six // the inverse of its mass and inertia, as the links so far hold it
	Velocity six    // with what those links add, in forward substitution
	Impulse  six    // from the links so far, in back substitution
}

// A tree is a range of links, whose nodes lie so much further on. Those before leaf close loops.
type tree struct{ first, leaf, end, offset int32 }

func (s *State) tree(index int32) tree {
	first, end := s.links(index)
	leaf := first
	for s.Links[leaf].Tie.Down > 0 {
		leaf++
	}
	return tree{first, leaf, end, s.Round.First + index}
}

// slot returns the slot of the motion of a tree's node, counted as its links are.
func (s *State) slot(t tree, i int32) int32 {
	if i == t.end {
		return s.Branches[i-1].Block.Pair.A
	}
	return s.Branches[i].Block.Pair.B
}

// WarmTree is WarmChain for a tree.
func (s *State) WarmTree(index int32) {
	for i, end := s.links(index); i < end; i++ {
		l, w := &s.Links[i], &s.Branches[i]
		w.Block.Link = i
		w.Block.Warm(s.Links, s.Bodies, s.Frames, s.Motions, &s.Batch)
		if l.Tie.Kind == Hinged {
			w.Plan = l.Hinge.measure(s.Bodies[l.Tie.Bodies[0]].Pose.Rotation, s.Bodies[l.Tie.Bodies[1]].Pose.Rotation)
			l.Hinge.Last.keep(min(l.Hinge.Last.Time*s.Rules.Rate, 1)) // a longer step starts from the same impulses
			l.Hinge.Last.Time = s.Rules.Time
			s.twist(l, l.Hinge.Last.torque())
		}
	}
}

// FactorTree is FactorChain for a tree.
func (s *State) FactorTree(index int32) {
	t := s.tree(index)
	for i := t.first; i < t.end; i++ {
		w := &s.Branches[i]
		inverseMass := w.Block.Aim(s.Bodies, s.Frames, s.Motions, s.Shifts, &s.Rules)
		w.InverseMass = inverseMass[0] + inverseMass[1]
		if w.setAnchors(); w.Block.Kind == Hinged {
			s.setAxes(w, &s.Links[i])
		}
	}
	s.factor(t)
}

func (w *Branch) setAnchors() {
	k, directions := &w.Block, diagonal(1)
	if w.Count = 3; k.Kind == Distance {
		// Every row of the projection lies along the link, and one with a third of its trace is long enough.
		for r := range 3 {
			if square := k.Along[r].Dot(k.Along[r]); square > 0.3 {
				directions[0] = k.Along[r].Scale(inverseRoot(square))
			}
		}
		w.Count = 1
	}
	for r := range w.Count {
		d, row := directions[r], &w.Rows[r]
		row.Closing, row.Bias = k.Closing.Dot(d), k.Bias.Dot(d)
		row.Jacobians[0].set(d.Neg(), k.Angular[0].combine(d))
		row.Jacobians[1].set(d, k.Angular[1].combine(d))
	}
}

func (s *State) setAxes(w *Branch, l *Link) {
	last, a, b, way := &l.Hinge.Last, &s.Frames[w.Block.Bodies.A], &s.Frames[w.Block.Bodies.B], w.Block.Way
	before := last.torque()
	tilt := l.Hinge.measure(s.rotation(l.Tie.Bodies[0]), s.rotation(l.Tie.Bodies[1]))
	last.keep(l.Tie.Keep)
	s.twist(l, last.torque().Sub(before))
	w.Across[0], w.Across[1] = last.Axis.Basis()
	w.Count = 6
	directions, bias := matrix{w.Across[0], w.Across[1], last.Axis}, correction(&w.Plan, tilt, &s.Rules)
	for r := range 3 {
		d, row := directions[r], &w.Rows[3+r]
		row.Closing, row.Bias = way*a.Spin.Sub(b.Spin).Dot(d), bias.Dot(d)
		row.Jacobians[0].set(geom.Vec3{}, a.Axes.times(d.Scale(-way)))
		row.Jacobians[1].set(geom.Vec3{}, b.Axes.times(d.Scale(way)))
	}
}

// held returns how many of a link's rows have unknown impulses.
func (s *State) held(i int32) int32 {
	if s.Branches[i].Count > axisRow && !s.Links[i].Hinge.Last.holds() {
		return axisRow
	}
	return s.Branches[i].Count
}

func (s *State) factor(t tree) {
	for i := t.leaf; i <= t.end; i++ {
		n, inverseMass := &s.Nodes[t.offset+i], s.Motions[s.slot(t, i)].InverseMass
		for k := range 3 {
			n.Mobility[k], n.Mobility[3+k] = six{}, six{}
			n.Mobility[k][k], n.Mobility[3+k][3+k] = inverseMass, 1
		}
	}
	for i := t.leaf; i < t.end; i++ {
		w := &s.Branches[i]
		w.Rows[axisRow].Inverse, w.Rows[axisRow].Own, w.Rows[axisRow].Column = 0, six{}, six{}
		w.factor(s.held(i), &s.Nodes[t.offset+i+s.Links[i].Tie.Up], &s.Nodes[t.offset+i])
	}
	s.factorLoops(t)
}

// size returns a row's inverse mass, were its bodies free.
func (w *Branch) size(r int32) float32 {
	first, second := &w.Rows[r].Jacobians[0], &w.Rows[r].Jacobians[1]
	return w.InverseMass*first.linear().Dot(first.linear()) + first.angular().Dot(first.angular()) + second.angular().Dot(second.angular())
}

// factor eliminates the first rows of a link, which lowers the mobility of its first body.
func (w *Branch) factor(rows int32, a, b *Node) {
	var onB [6]six // as the rows' columns are, on the second body
	for r := range rows {
		row := &w.Rows[r]
		first, second := &row.Jacobians[0], &row.Jacobians[1]
		var yieldA, yieldB six
		for k := range 6 {
			yieldA[k], yieldB[k] = a.Mobility[k].dot(first), b.Mobility[k].dot(second)
		}
		row.Own, row.Column, row.Inverse = six{}, six{}, 0
		for c := range r {
			own := first.dot(&w.Rows[c].Column) + second.dot(&onB[c])
			yieldA.add(&w.Rows[c].Column, -own)
			yieldB.add(&onB[c], -own)
			row.Own[c] = own
		}
		size := w.size(r)
		if pivot := first.dot(&yieldA) + second.dot(&yieldB); pivot > redundant*size+Tiny {
			row.Inverse = inverseRoot(pivot + redundant*size)
			row.Column.add(&yieldA, row.Inverse)
			onB[r].add(&yieldB, row.Inverse)
		}
	}
	for r := range rows {
		column := &w.Rows[r].Column
		for k := range 6 {
			a.Mobility[k].add(column, -column[k])
		}
	}
}

// SolveTree is SolveChain for a tree.
func (s *State) SolveTree(index int32) {
	t := s.tree(index)
	for i := t.first; i < t.end && s.Round.Moved > 0; i++ {
		s.replan(&s.Branches[i])
	}
	s.substitute(t)
	for round := 0; s.pivot(t, round < maxPivots); round++ {
		s.factor(t)
		s.substitute(t)
	}
	for i := t.leaf; i <= t.end; i++ {
		if m, impulse := &s.Motions[s.slot(t, i)], &s.Nodes[t.offset+i].Impulse; m.InverseMass > 0 {
			m.Linear, m.Angular = m.Linear.AddScaled(impulse.linear(), m.InverseMass), m.Angular.Add(impulse.angular())
		}
	}
	for i := t.first; i < t.end; i++ {
		w, k, last := &s.Branches[i], &s.Branches[i].Block, &s.Links[i].Hinge.Last
		for r := range min(w.Count, 3) {
			k.Impulse = k.Impulse.AddScaled(w.Rows[r].Jacobians[1].linear(), w.Change[r])
		}
		k.Total = k.Total.AddScaled(k.Impulse, s.Round.Ends*k.Way)
		if s.Links[i].Tie.Impulse = k.Total; k.Kind == Hinged {
			last.Hold = last.Hold.AddScaled(w.Across[0], w.Change[3]*s.Rules.Rate).AddScaled(w.Across[1], w.Change[4]*s.Rules.Rate)
			last.Drive += w.Change[axisRow] * s.Rules.Rate
		}
	}
}

// replan adds to a link's plans the errors that its velocities have caused.
func (s *State) replan(w *Branch) {
	w.Block.replan(w.Block.lack(s.Motions), &s.Round)
	for r := int32(3); r < min(w.Count, axisRow) && w.Block.Keep == 1; r++ {
		row := &w.Rows[r]
		speed := row.Jacobians[0].angular().Dot(s.Motions[w.Block.Pair.A].Angular) + row.Jacobians[1].angular().Dot(s.Motions[w.Block.Pair.B].Angular)
		w.Plan = w.Plan.AddScaled(w.Across[r-3], (speed-row.Closing-row.Bias)*s.Round.Moved)
	}
}

// substitute finds the changes of a tree's impulses, and does not apply them.
func (s *State) substitute(t tree) {
	s.resetNodes(t, 1)
	s.substituteBranches(t, 1)
	if t.leaf > t.first {
		s.substituteLoops(t)
	}
}

// resetNodes gives the nodes a share, 0 or 1, of their bodies' motions.
func (s *State) resetNodes(t tree, share float32) {
	for i := t.leaf; i <= t.end; i++ {
		n, m := &s.Nodes[t.offset+i], &s.Motions[s.slot(t, i)]
		n.Velocity.set(m.Linear.Scale(share), m.Angular.Scale(share))
		n.Impulse = six{}
	}
}

// target returns the speed that the motions must add to a link's row.
func (s *State) target(i, r int32) float32 {
	row := &s.Branches[i].Rows[r]
	if r == axisRow {
		v := s.speeds(&s.Links[i].Hinge)
		return v.target(s.Links[i].Hinge.Last.Mode) + row.Closing
	}
	return row.Bias*s.Round.Recovery + row.Closing
}

// substituteBranches takes the rows of the links that close no loop from the nodes' velocities to a share, 0 or 1, of their
// targets.
func (s *State) substituteBranches(t tree, share float32) {
	for i := t.leaf; i < t.end; i++ {
		w, a, b := &s.Branches[i], &s.Nodes[t.offset+i+s.Links[i].Tie.Up].Velocity, &s.Nodes[t.offset+i].Velocity
		w.Change = six{}
		for r := range w.Count {
			if row := &w.Rows[r]; row.Inverse != 0 {
				w.Change[r] = (share*s.target(i, r) - row.Jacobians[0].dot(a) - row.Jacobians[1].dot(b) - row.Own.dot(&w.Change)) * row.Inverse
			}
		}
		for r := range w.Count {
			a.add(&w.Rows[r].Column, w.Change[r])
		}
	}
	for i := t.end - 1; i >= t.leaf; i-- {
		w, a, b := &s.Branches[i], &s.Nodes[t.offset+i+s.Links[i].Tie.Up].Impulse, &s.Nodes[t.offset+i].Impulse
		later := *a
		for r := w.Count - 1; r >= 0; r-- {
			row := &w.Rows[r]
			change := (w.Change[r] - row.Column.dot(&later)) * row.Inverse
			w.Change.add(&row.Own, -change)
			a.add(&row.Jacobians[0], change)
			b.add(&row.Jacobians[1], change)
			w.Change[r] = change
		}
	}
}

// pivot gives a new mode to each hinge whose own does not fit the changes, and reports whether there was one.
func (s *State) pivot(t tree, mayCatch bool) bool {
	changed := false
	for i := t.first; i < t.end; i++ {
		l, w := &s.Links[i], &s.Branches[i]
		if l.Tie.Kind != Hinged {
			continue
		}
		h, row, mode := &l.Hinge, &w.Rows[axisRow], l.Hinge.Last.Mode
		if h.Last.holds() {
			mode = h.released(h.Last.Drive + w.Change[axisRow]*s.Rules.Rate)
		} else if mayCatch {
			a := s.Motions[w.Block.Pair.A].Angular.Add(s.Nodes[t.offset+i+l.Tie.Up].Impulse.angular())
			b := s.Motions[w.Block.Pair.B].Angular.Add(s.Nodes[t.offset+i+l.Tie.Down].Impulse.angular())
			mode = h.caught(row.Jacobians[0].angular().Dot(a)+row.Jacobians[1].angular().Dot(b)-row.Closing, s.speeds(h))
		}
		h.Last.Mode, changed = mode, changed || mode != h.Last.Mode
	}
	for i := t.first; i < t.end && changed; i++ {
		if l := &s.Links[i]; l.Tie.Kind == Hinged && !l.Hinge.Last.holds() {
			drive := -float32(l.Hinge.Last.Mode) * l.Hinge.MaxTorque
			s.twist(l, l.Hinge.Last.Axis.Scale(drive-l.Hinge.Last.Drive))
			l.Hinge.Last.Drive = drive
		}
	}
	return changed
}
