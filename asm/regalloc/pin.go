package regalloc

import (
	"cmp"
	"fmt"
	"slices"
)

// pin chooses a fixed register for as many block-crossing values as it can.
// Those that it leaves out live in memory between blocks.
func pin(blocks []*block, m Machine) (map[*Value]int, error) {
	values := crossing(blocks)
	demoted := demote(blocks, values, m)
	conflicts := findConflicts(blocks, values)

	pinned := map[*Value]int{}
	for _, v := range values {
		if blocks[0].liveIn[v] {
			return nil, fmt.Errorf("a %v value is read before it is set", v.Class)
		}
		if demoted[v] {
			continue
		}
		free := slices.Clone(m.Registers[v.Class])
		for other := range conflicts[v] {
			if r, ok := pinned[other]; ok && other.Class == v.Class {
				free = slices.DeleteFunc(free, func(f int) bool { return f == r })
			}
		}
		if len(free) > 0 {
			pinned[v] = free[0]
		}
	}
	return pinned, nil
}

// demote picks the values that must be kept in memory in blocks that are short of
// registers: the least used first, and those that reload for free before others.
func demote(blocks []*block, values []*Value, m Machine) set {
	weight := map[*Value]int{}
	for _, b := range blocks {
		for _, in := range b.code {
			for _, op := range in.Operands {
				weight[op.Value] += 1 << (3 * b.depth)
			}
		}
	}
	values = slices.Clone(values)
	slices.SortStableFunc(values, func(a, b *Value) int { return cmp.Compare(weight[a], weight[b]) })

	demoted := set{}
	for _, b := range blocks {
		for class := range numClasses {
			for _, spilling := range []bool{false, true} {
				for _, v := range values {
					if v.Class != class || demoted[v] || (v.Source == nil) != spilling {
						continue
					}
					if spilling && !m.MaySpill {
						break
					}
					demoted[v] = (b.liveIn[v] || b.liveOut[v]) && exceedsLimit(b, v, demoted, len(m.Registers[class]))
				}
			}
		}
	}
	return demoted
}

// exceedsLimit reports whether v is live at a point of b that needs more than limit registers.
func exceedsLimit(b *block, v *Value, demoted set, limit int) bool {
	for in, live := range b.backward() {
		mentioned := slices.Contains(in.values(Modify), v)
		if (live[v] || mentioned) && demand(b, in, live, v.Class, demoted) > limit {
			return true
		}
	}
	return false
}

// demand counts the registers of a class that are needed while in runs.
func demand(b *block, in *Instr, liveAfter set, class Class, demoted set) int {
	inputs, results := set{}, set{}
	for _, op := range in.Operands {
		if op.Value.Class != class {
			continue
		}
		if op.Access&Read != 0 {
			inputs[op.Value] = true
		} else {
			results[op.Value] = true
		}
	}
	liveThrough, reusable := 0, 0
	for v := range liveAfter {
		droppable := demoted[v] || v.Source != nil && !b.liveIn[v] && !b.liveOut[v]
		if v.Class == class && !droppable && !inputs[v] && !results[v] {
			liveThrough++
		}
	}
	for v := range inputs {
		if !in.EarlyClobber && (!liveAfter[v] || results[v]) {
			reusable++
		}
	}
	return liveThrough + len(inputs) + max(len(results)-reusable, 0)
}

// findConflicts returns, for each of values, those that cannot share its register.
func findConflicts(blocks []*block, values []*Value) map[*Value]set {
	conflicts := map[*Value]set{}
	for _, v := range values {
		conflicts[v] = set{}
	}
	add := func(a, b *Value) {
		if a != b && conflicts[a] != nil && conflicts[b] != nil {
			conflicts[a][b] = true
			conflicts[b][a] = true
		}
	}
	for _, b := range blocks {
		for in, live := range b.backward() {
			interfering := in.values(Write)
			if in.EarlyClobber {
				interfering = in.values(Modify)
			}
			for _, result := range in.values(Write) {
				for v := range live {
					add(result, v)
				}
				for _, v := range interfering {
					add(result, v)
				}
			}
		}
	}
	return conflicts
}
