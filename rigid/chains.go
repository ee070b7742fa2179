package rigid

import (
	"cmp"
	"math/bits"
	"slices"
)

// maxChain is the most links in a chain, which one worker or work-item solves alone.
const maxChain = 1024

// A chains divides the joints into paths that visit no moving body twice, and those into rounds whose chains share no
// moving body. A rope is one chain, a ragdoll a few, and a net some in each of two or three rounds. Other joints form
// trees, which are listed as chains are.
type chains struct {
	order  []int32 // the joints, chain after chain, with the longest of each round first
	starts []int32 // where each chain begins in order, and where the last ends
	rounds []int32 // each round's first chain, and then the number of chains
	trees  int     // the rounds of trees, which come first
	roles  []role  // of each joint

	found  []int32 // the joints, in the order in which their chains were found
	paths  []path
	next   []int32 // for each end of each joint, the next such end on the same body
	used   []bool
	bodies []chainBody

	linkages []linkage // one for each body
	closers  []int32   // the joints that close the loops of the tree that is growing
}

// A path is a range of chains.found. Its round is negative if it is a tree.
type path struct{ first, end, round int32 }

type role struct {
	backward bool  // its chain runs from its second body to its first, or its tree grows that way
	iterated bool  // its chain or tree shares a body with another
	up, down int32 // see impulse.Tie
}

type chainBody struct {
	head  int32  // an end of a joint that may be unused, or -1
	path  int32  // the last to visit the body, counted from 1
	node  int32  // its position in that path, if that is a tree
	taken uint64 // a bit for each of the first 64 rounds that it is in
	later int32  // how many rounds after those it must wait
}

// plan takes the bodies of each joint, where every static one has the index bodies. The joints from firstHinge on are hinges.
// If exact is set, every small linkage is solved exactly.
func (c *chains) plan(ends []bodyPair, firstHinge, bodies int, exact bool) {
	c.order, c.starts, c.rounds, c.trees = c.order[:0], append(c.starts[:0], 0), c.rounds[:0], 0
	if len(ends) == 0 {
		return
	}
	c.found, c.paths = c.found[:0], c.paths[:0]
	c.next, c.used, c.bodies = cleared(c.next, 2*len(ends)), cleared(c.used, len(ends)), cleared(c.bodies, bodies+1)
	c.roles = cleared(c.roles, len(ends))
	for i := range c.bodies {
		c.bodies[i].head = -1
	}
	for end := int32(len(c.next)) - 1; end >= 0; end-- {
		b := &c.bodies[bodyAt(ends, end)]
		c.next[end], b.head = b.head, end
	}
	c.bodies[bodies].head = -1
	c.growTrees(ends, firstHinge, exact)
	for joint, e := range ends {
		if !c.used[joint] {
			first := len(c.found)
			c.used[joint], c.found = true, append(c.found, int32(joint))
			c.bodies[e.a].path, c.bodies[e.b].path = int32(len(c.paths)+1), int32(len(c.paths)+1)
			c.extend(ends, e.a, first, true)
			slices.Reverse(c.found[first:])
			c.extend(ends, e.b, first, false)
			c.paths = append(c.paths, path{int32(first), int32(len(c.found)), c.takeRound(ends, c.found[first:])})
		}
	}
	slices.SortFunc(c.paths, func(p, q path) int {
		return cmp.Or(cmp.Compare(p.round, q.round), cmp.Compare(q.end-q.first, p.end-p.first), cmp.Compare(p.first, q.first))
	})
	for i, p := range c.paths {
		if i == 0 || p.round != c.paths[i-1].round {
			if c.rounds = append(c.rounds, int32(i)); p.round < 0 {
				c.trees++
			}
		}
		c.markIterated(ends, c.found[p.first:p.end])
		c.order = append(c.order, c.found[p.first:p.end]...)
		c.starts = append(c.starts, int32(len(c.order)))
	}
	c.rounds = append(c.rounds, int32(len(c.paths)))
}

// markIterated marks the joints of a path if one of their bodies is in several rounds.
func (c *chains) markIterated(ends []bodyPair, joints []int32) {
	taken, later := c.roundsOf(ends, joints)
	for _, joint := range joints {
		c.roles[joint].iterated = bits.OnesCount64(taken) > 1 || later > 0
	}
}

func cleared[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

func bodyAt(ends []bodyPair, end int32) int32 {
	if end%2 == 0 {
		return ends[end/2].a
	}
	return ends[end/2].b
}

// extend follows unused joints from a body, for the path that begins at found[first]. Upstream, it goes against the
// chain's way.
func (c *chains) extend(ends []bodyPair, body int32, first int, upstream bool) {
	static, path := int32(len(c.bodies)-1), int32(len(c.paths)+1)
	for len(c.found)-first < maxChain {
		b := &c.bodies[body]
		for b.head >= 0 && c.used[b.head/2] {
			b.head = c.next[b.head]
		}
		if b.head < 0 {
			return
		}
		if body = bodyAt(ends, b.head^1); body != static && c.bodies[body].path == path {
			return
		}
		c.bodies[body].path, c.used[b.head/2], c.found = path, true, append(c.found, b.head/2)
		c.roles[b.head/2].backward = (b.head%2 == 0) == upstream
	}
}

// roundsOf returns the rounds that the joints' bodies are in, as a chainBody has them.
func (c *chains) roundsOf(ends []bodyPair, joints []int32) (taken uint64, later int32) {
	for _, joint := range joints {
		a, b := &c.bodies[ends[joint].a], &c.bodies[ends[joint].b]
		taken, later = taken|a.taken|b.taken, max(later, a.later, b.later)
	}
	return taken, later
}

// takeRound returns the first round in which the joints' bodies are all free, and takes it.
func (c *chains) takeRound(ends []bodyPair, joints []int32) int32 {
	taken, later := c.roundsOf(ends, joints)
	round := int32(bits.TrailingZeros64(^taken))
	if round == 64 {
		round += later
	}
	for end := range 2 * len(joints) {
		b := &c.bodies[bodyAt(ends, 2*joints[end/2]+int32(end%2))]
		b.taken, b.later = b.taken|1<<round, max(b.later, round-63)
	}

	c.bodies[len(c.bodies)-1] = chainBody{head: -1}
	return round
}
