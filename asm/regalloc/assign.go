package regalloc

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Where a value is next read, when that is no instruction of the current block.
const (
	never      = -1
	laterBlock = math.MaxInt
)

// An assigner walks each block, giving registers to the values that are not pinned.
type assigner struct {
	Machine
	pinned   map[*Value]int
	crossing set
	lines    []string

	slot      map[*Value]int
	slots     int
	freeSlots []int
	shortage  error // set by a spill that the machine does not allow

	// The state of the current block.
	register map[*Value]int
	holder   [numClasses]map[int]*Value
	locked   [numClasses]map[int]bool // registers that the current instruction uses
	claimed  [numClasses]map[int]bool // registers of the pinned values that the block sets
	nextRead map[*Value]int
	unsaved  set
}

func newAssigner(m Machine, blocks []*block, pinned map[*Value]int) *assigner {
	a := &assigner{Machine: m, pinned: pinned, crossing: set{}, slot: map[*Value]int{}}
	for _, v := range crossing(blocks) {
		a.crossing[v] = true
		if _, ok := pinned[v]; !ok && v.Source == nil {
			a.giveSlot(v)
		}
	}
	return a
}

func (a *assigner) block(b *block) error {
	readsAfter := a.enter(b)
	for i, in := range b.code {
		if in.Target != "" {
			a.saveLiveOut(b)
		}
		if err := a.instr(in, readsAfter[i]); err != nil {
			return err
		}
	}
	a.saveLiveOut(b)
	return a.shortage
}

// enter resets the state for b. It returns, for each instruction, where each of
// its operands is read next.
func (a *assigner) enter(b *block) []map[*Value]int {
	a.register, a.nextRead, a.unsaved = map[*Value]int{}, map[*Value]int{}, set{}
	for c := range numClasses {
		a.holder[c], a.claimed[c] = map[int]*Value{}, map[int]bool{}
	}
	for v := range b.liveIn {
		if r, ok := a.pinned[v]; ok {
			a.hold(v, r)
		}
	}
	for v := range b.liveOut {
		a.nextRead[v] = laterBlock
	}
	readsAfter := make([]map[*Value]int, len(b.code))
	for i, in := range slices.Backward(b.code) {
		readsAfter[i] = map[*Value]int{}
		for _, op := range in.Operands {
			next, ok := a.nextRead[op.Value]
			if !ok {
				next = never
			}
			readsAfter[i][op.Value] = next
		}
		for _, v := range in.values(Write) {
			a.nextRead[v] = never
			if r, ok := a.pinned[v]; ok {
				a.claimed[v.Class][r] = true
			}
		}
		for _, v := range in.values(Read) {
			a.nextRead[v] = i
		}
	}
	return readsAfter
}

func (a *assigner) instr(in *Instr, readsAfter map[*Value]int) error {
	if a.loadsLazily(in) {
		v := in.Operands[0].Value
		a.nextRead[v] = readsAfter[v]
		return nil
	}
	if err := a.prepare(in, readsAfter); err != nil {
		return err
	}

	places := make([]string, len(in.Operands))
	numbers := make([]int, len(in.Operands))
	for i, op := range in.Operands {
		if op.Access&Read == 0 {
			continue
		}
		if _, held := a.register[op.Value]; !held {
			if places[i] = a.folded(in, op, readsAfter[op.Value]); places[i] != "" {
				continue
			}
			if err := a.acquire(op.Value, -1); err != nil {
				return err
			}
			a.restore(op.Value)
		}
		numbers[i] = a.register[op.Value]
	}
	if !in.EarlyClobber {
		a.releaseDyingInputs(in, readsAfter)
	}
	for i, op := range in.Operands {
		if op.Access&Write == 0 {
			continue
		}
		if _, held := a.register[op.Value]; !held {
			hint := -1
			if in.Copy {
				hint = numbers[0]
			}
			if err := a.acquire(op.Value, hint); err != nil {
				return err
			}
		}
		numbers[i] = a.register[op.Value]
		a.unsaved[op.Value] = op.Value.Source == nil
	}

	a.emit(in, numbers, places)
	for _, op := range in.Operands {
		a.nextRead[op.Value] = readsAfter[op.Value]
		if readsAfter[op.Value] == never {
			a.retire(op.Value)
		}
	}
	return nil
}

// loadsLazily reports whether in loads a constant or argument that can wait for its first use.
func (a *assigner) loadsLazily(in *Instr) bool {
	if len(in.Operands) == 0 {
		return false
	}
	v := in.Operands[0].Value
	_, pinned := a.pinned[v]
	return v.Source == in && !pinned
}

// prepare locks the registers that in uses, and moves other values out of
// those that its pinned results need.
func (a *assigner) prepare(in *Instr, readsAfter map[*Value]int) error {
	for c := range numClasses {
		a.locked[c] = map[int]bool{}
	}
	for _, op := range in.Operands {
		if r, ok := a.register[op.Value]; ok {
			a.locked[op.Value.Class][r] = true
		}
		if r, ok := a.pinned[op.Value]; ok {
			a.locked[op.Value.Class][r] = true
		}
	}
	for _, v := range in.values(Write) {
		r, pinned := a.pinned[v]
		occupant := a.holder[v.Class][r]
		if !pinned || occupant == nil || occupant == v {
			continue
		}
		if readsAfter[occupant] == never && !in.EarlyClobber && !slices.Contains(in.values(Write), occupant) {
			continue
		}
		if a.free(v.Class, -1) < 0 {
			a.evict(occupant)
			continue
		}
		a.release(occupant)
		if err := a.acquire(occupant, -1); err != nil {
			return err
		}
		a.lines = append(a.lines, a.Move(v.Class, a.register[occupant], r))
	}
	return nil
}

// releaseDyingInputs offers the results of in the registers that it reads for the last time.
func (a *assigner) releaseDyingInputs(in *Instr, readsAfter map[*Value]int) {
	for _, v := range in.values(Read) {
		r, held := a.register[v]
		// A copy may also take over a register whose value later blocks will find in memory.
		_, pinned := a.pinned[v]
		inMemory := in.Copy && readsAfter[v] == laterBlock && !pinned && !a.unsaved[v]
		if held && (readsAfter[v] == never || inMemory) && !slices.Contains(in.values(Write), v) {
			a.release(v)
			a.locked[v.Class][r] = slices.ContainsFunc(in.values(Write), func(result *Value) bool {
				fixed, ok := a.pinned[result]
				return ok && fixed == r && result.Class == v.Class
			})
		}
	}
}

// folded returns the memory that in should read in place of op, if there is any.
func (a *assigner) folded(in *Instr, op Operand, nextRead int) string {
	mentions := 0
	for _, other := range in.Operands {
		if other.Value == op.Value {
			mentions++
		}
	}
	worthLoading := nextRead != never && nextRead != laterBlock && a.free(op.Value.Class, -1) >= 0
	switch {
	case !op.Foldable || mentions > 1 || worthLoading:
		return ""
	case op.Value.Source != nil:
		return op.Value.Address
	}
	return a.Slot(a.slot[op.Value])
}

func (a *assigner) emit(in *Instr, numbers []int, places []string) {
	if in.Copy {
		if numbers[0] != numbers[1] {
			a.lines = append(a.lines, a.Move(in.Operands[0].Value.Class, numbers[1], numbers[0]))
		}
		return
	}
	text := in.Text
	for i, op := range in.Operands {
		place := places[i]
		if place == "" {
			place = op.Prefix + strconv.Itoa(numbers[i])
		}
		text = strings.Replace(text, Hole, place, 1)
	}
	a.lines = append(a.lines, text)
}

func (a *assigner) shortOf(c Class) error {
	return fmt.Errorf("needs more than the %d %v registers that the target has", len(a.Registers[c]), c)
}
