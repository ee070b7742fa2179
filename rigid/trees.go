package rigid

import (
	"math"
	"slices"

	"github.com/throughput/throughput/internal/kernel/rigid/impulse"
)

// A hub is a moving body with so many joints that chains, which pull it in turn, can make it gain energy without bound.
const (
	hubDegree     = 8  // the most joints of a body that is no hub
	meshHubDegree = 32 // the same among many loops, since a cloth has 12 to a body and a lattice 26
)

// A linkage is moving bodies that joints connect, as an element of a union-find. The counts are valid at its root.
type linkage struct {
	parent        int32
	joints, loops int32
	degree        int32 // the joints of this one body
	branches      bool
}

// small reports whether one tree can hold the linkage and close all its loops.
func (l *linkage) small() bool { return l.joints <= maxChain && l.loops <= impulse.MaxLoops }

// linkageOf returns the root of a body's linkage.
func (c *chains) linkageOf(body int32) *linkage {
	l := &c.linkages[body]
	for ; l.parent != body; l = &c.linkages[body] {
		l.parent = c.linkages[l.parent].parent
		body = l.parent
	}
	return l
}

func (c *chains) findLinkages(ends []bodyPair) {
	static := int32(len(c.bodies) - 1)
	c.linkages = cleared(c.linkages, len(c.bodies))
	for i := range c.linkages {
		c.linkages[i].parent = int32(i)
	}
	for _, e := range ends {
		first, second := min(e.a, e.b), max(e.a, e.b)
		if first == static {
			continue
		}
		a, b := c.linkageOf(first), c.linkageOf(second)
		if a == b {
			a.loops++
		} else if second != static {
			b.parent, a.joints, a.loops, a.branches = a.parent, a.joints+b.joints, a.loops+b.loops, a.branches || b.branches
		}
		a.joints++
		for _, body := range [2]int32{first, second} {
			c.linkages[body].degree++
			a.branches = a.branches || body != static && c.linkages[body].degree > 2
		}
	}
}

// isHub reports whether a body of the linkage l is a hub.
func (c *chains) isHub(body int32, l *linkage) bool {
	degree := c.linkages[body].degree
	return int(body) < len(c.bodies)-1 && (degree > meshHubDegree || degree > hubDegree && l.loops <= impulse.MaxLoops)
}

// growTrees makes trees of the joints that are connected to a hinge or a hub. If exact is set, it does so too for the small
// linkages that are not one chain.
func (c *chains) growTrees(ends []bodyPair, firstHinge int, exact bool) {
	c.findLinkages(ends)
	for i := range ends {
		joint := (firstHinge + i) % len(ends)
		if c.used[joint] {
			continue
		}
		e := ends[joint]
		l := c.linkageOf(min(e.a, e.b))
		if joint >= firstHinge || c.isHub(e.a, l) || c.isHub(e.b, l) || exact && l.small() && (l.branches || l.loops > 0) {
			c.growTree(ends, int32(joint), l.small())
		}
	}
}

// growTree takes a joint, and the unused ones that it leads to, breadth first. Those that close loops follow if it is whole,
// and are otherwise left out.
func (c *chains) growTree(ends []bodyPair, seed int32, whole bool) {
	static, id, first, budget := int32(len(c.bodies)-1), int32(len(c.paths)+1), len(c.found), maxChain
	// Position 0 is the root's, and the others are those of the joints found, each with the body that it leads to.
	take := func(end, from int32) {
		c.used[end/2], c.found = true, append(c.found, end/2)
		role, b := &c.roles[end/2], &c.bodies[bodyAt(ends, end^1)]
		b.path, b.node = id, int32(len(c.found)-first)
		role.backward, role.up = end%2 == 1, b.node-from
	}
	root := 2 * seed
	if ends[seed].a == static {
		root++
	}
	c.bodies[bodyAt(ends, root)].path, c.bodies[bodyAt(ends, root)].node, c.closers = id, 0, c.closers[:0]
	take(root, 0)
	for at := 0; at <= len(c.found)-first; at++ {
		b := &c.bodies[bodyAt(ends, root)]
		if at > 0 {
			joint := c.found[first+at-1]
			if b = &c.bodies[ends[joint].b]; c.roles[joint].backward {
				b = &c.bodies[ends[joint].a]
			}
		}
		for link := &b.head; *link >= 0 && budget > 0; {
			end := *link
			if c.used[end/2] {
				*link = c.next[end]
			} else if budget--; bodyAt(ends, end^1) == static || c.bodies[bodyAt(ends, end^1)].path != id {
				take(end, int32(at))
			} else if whole {
				c.used[end/2], c.closers = true, append(c.closers, end/2)
			} else {
				link = &c.next[end]
			}
		}
	}
	for _, joint := range c.closers {
		c.found = append(c.found, joint)
		position := int32(len(c.found) - first)
		c.roles[joint].up, c.roles[joint].down = position-c.bodies[ends[joint].a].node, position-c.bodies[ends[joint].b].node
	}
	slices.Reverse(c.found[first:])
	c.paths = append(c.paths, path{int32(first), int32(len(c.found)), math.MinInt32 + c.takeRound(ends, c.found[first:])})
}
