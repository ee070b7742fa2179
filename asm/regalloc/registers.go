package regalloc

import "slices"

// This file is the assigner's bookkeeping: which value is in which register or slot.

func (a *assigner) hold(v *Value, r int) {
	a.register[v] = r
	a.holder[v.Class][r] = v
}

func (a *assigner) release(v *Value) {
	if r, held := a.register[v]; held {
		delete(a.register, v)
		delete(a.holder[v.Class], r)
	}
}

// retire releases the register and the stack slot of a dead value.
func (a *assigner) retire(v *Value) {
	a.release(v)
	if slot, ok := a.slot[v]; ok && !a.crossing[v] {
		delete(a.slot, v)
		a.freeSlots = append(a.freeSlots, slot)
	}
}

// free returns an unused register, or -1. It prefers hint, and then one that
// no pinned value will ask for.
func (a *assigner) free(c Class, hint int) int {
	usable := func(r int) bool { return a.holder[c][r] == nil && !a.locked[c][r] }
	if hint >= 0 && usable(hint) {
		return hint
	}
	best := -1
	for _, r := range a.Registers[c] {
		if usable(r) && (best < 0 || a.claimed[c][best] && !a.claimed[c][r]) {
			best = r
		}
	}
	return best
}

// acquire gives v a register, taking one from another value if it must.
func (a *assigner) acquire(v *Value, hint int) error {
	r, pinned := a.pinned[v]
	if !pinned {
		r = a.free(v.Class, hint)
	}
	if r < 0 {
		victim := a.victim(v.Class)
		if victim == nil {
			return a.shortOf(v.Class)
		}
		r = a.register[victim]
		a.evict(victim)
	}
	a.hold(v, r)
	a.locked[v.Class][r] = true
	return nil
}

// victim returns the value that is best evicted from its register: the one read
// furthest ahead, among those that need no spill if spills are forbidden.
func (a *assigner) victim(c Class) *Value {
	var best *Value
	for _, r := range a.Registers[c] {
		v := a.holder[c][r]
		_, pinned := a.pinned[v]
		if v == nil || pinned || a.locked[c][r] || a.unsaved[v] && !a.MaySpill {
			continue
		}
		if best == nil || a.nextRead[v] > a.nextRead[best] {
			best = v
		}
	}
	return best
}

func (a *assigner) evict(v *Value) {
	a.save(v)
	a.release(v)
}

func (a *assigner) save(v *Value) {
	if !a.unsaved[v] {
		return
	}
	if _, ok := a.slot[v]; !ok {
		a.giveSlot(v)
	}
	a.lines = append(a.lines, a.Spill(v.Class, a.slot[v], a.register[v]))
	a.unsaved[v] = false
}

func (a *assigner) giveSlot(v *Value) {
	if !a.MaySpill {
		a.shortage = a.shortOf(v.Class)
	}
	if len(a.freeSlots) == 0 {
		a.freeSlots = append(a.freeSlots, a.slots)
		a.slots++
	}
	a.slot[v] = a.freeSlots[0]
	a.freeSlots = slices.Delete(a.freeSlots, 0, 1)
}

// restore loads v into the register that it has just acquired.
func (a *assigner) restore(v *Value) {
	r := a.register[v]
	if v.Source == nil {
		a.lines = append(a.lines, a.Fill(v.Class, r, a.slot[v]))
		return
	}
	holes := len(v.Source.Operands)
	a.emit(v.Source, slices.Repeat([]int{r}, holes), make([]string, holes))
}

// saveLiveOut stores the demoted values that later blocks read.
func (a *assigner) saveLiveOut(b *block) {
	for c := range numClasses {
		for _, r := range a.Registers[c] {
			v := a.holder[c][r]
			if _, pinned := a.pinned[v]; b.liveOut[v] && !pinned {
				a.save(v)
			}
		}
	}
}
