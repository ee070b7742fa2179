package impulse

// The links that close a tree's loops are eliminated last. Their equations are then the Schur complement: how fast each row
// yields to an impulse along another, while the tree holds. That is small and dense, and has a Cholesky factor of its own.

// MaxLoops is the most loops that a tree closes. Each of their rows costs a substitution over the tree, in every sub-step.
const MaxLoops = 8

// loopCompliance, relative to a row's size, is added to its pivot. The complement is a difference of numbers of that size,
// and is singular where a loop is flat or taut.
const loopCompliance = 1e-5

// A Loop is a closing link's rows of that factor, below the diagonal, with a six for each closing link.
type Loop struct{ Rows [6][MaxLoops]six }

// node returns the node at an end of a closing link, counted as the links are.
func (s *State) node(i int32, end int) int32 {
	if end == 0 {
		return i + s.Links[i].Tie.Up
	}
	return i + s.Links[i].Tie.Down
}

// push adds to the nodes' velocities what an impulse along a closing row would, were the bodies free.
func (s *State) push(t tree, i, r int32, impulse float32) {
	for end := range 2 {
		node, jacobian := s.node(i, end), &s.Branches[i].Rows[r].Jacobians[end]
		var change six
		change.set(jacobian.linear().Scale(s.Motions[s.slot(t, node)].InverseMass), jacobian.angular())
		s.Nodes[t.offset+node].Velocity.add(&change, impulse)
	}
}

// record adds an impulse along a closing row to the nodes' impulses.
func (s *State) record(t tree, i, r int32, impulse float32) {
	for end := range 2 {
		s.Nodes[t.offset+s.node(i, end)].Impulse.add(&s.Branches[i].Rows[r].Jacobians[end], impulse)
	}
}

// speed returns what the nodes' impulses, and a share of the bodies' motions, add to the speed of a closing row.
func (s *State) speed(t tree, i, r int32, share float32) float32 {
	var sum float32
	for end := range 2 {
		node, jacobian := s.node(i, end), &s.Branches[i].Rows[r].Jacobians[end]
		m, impulse := &s.Motions[s.slot(t, node)], &s.Nodes[t.offset+node].Impulse
		sum += jacobian.linear().Dot(impulse.linear().Scale(m.InverseMass).AddScaled(m.Linear, share))
		sum += jacobian.angular().Dot(impulse.angular().AddScaled(m.Angular, share))
	}
	return sum
}

// factorLoops follows the factorisation of the other links.
func (s *State) factorLoops(t tree) {
	for i := t.first; i < t.leaf; i++ {
		w := &s.Branches[i]
		for r := range s.held(i) {
			s.resetNodes(t, 0)
			s.push(t, i, r, 1)
			s.substituteBranches(t, 0)
			s.record(t, i, r, 1)
			row := &s.Loops[s.Links[i].Tie.Loop].Rows[r]
			for k := range i - t.first + 1 {
				row[k] = six{}
			}
			for j := t.first; j <= i; j++ {
				for c := int32(0); c < s.held(j) && (j < i || c <= r); c++ {
					left, other := s.speed(t, j, c, 0), &s.Loops[s.Links[j].Tie.Loop].Rows[c]
					for k := range j - t.first + 1 {
						left -= row[k].dot(&other[k])
					}
					if j < i || c < r {
						row[j-t.first][c] = left * s.Branches[j].Rows[c].Inverse
					} else if size := loopCompliance * w.size(r); size > Tiny {
						w.Rows[r].Inverse = inverseRoot(max(left, 0) + size)
					} else {
						w.Rows[r].Inverse = 0
					}
				}
			}
		}
	}
}

// substituteLoops finds the changes of the closing links from what the others have left, and then theirs again.
func (s *State) substituteLoops(t tree) {
	for i := t.first; i < t.leaf; i++ {
		w := &s.Branches[i]
		w.Change = six{}
		for r := range s.held(i) {
			left := s.target(i, r) - s.speed(t, i, r, 1)
			for j := t.first; j <= i; j++ {
				left -= s.Loops[s.Links[i].Tie.Loop].Rows[r][j-t.first].dot(&s.Branches[j].Change)
			}
			w.Change[r] = left * w.Rows[r].Inverse
		}
	}
	s.resetNodes(t, 1)
	for i := t.leaf - 1; i >= t.first; i-- {
		w := &s.Branches[i]
		for r := s.held(i) - 1; r >= 0; r-- {
			change := w.Change[r] * w.Rows[r].Inverse
			for j := t.first; j <= i; j++ {
				s.Branches[j].Change.add(&s.Loops[s.Links[i].Tie.Loop].Rows[r][j-t.first], -change)
			}
			w.Change[r] = change
			s.push(t, i, r, change)
		}
	}
	s.substituteBranches(t, 1)
	for i := t.first; i < t.leaf; i++ {
		for r := range s.held(i) {
			s.record(t, i, r, s.Branches[i].Change[r])
		}
	}
}
