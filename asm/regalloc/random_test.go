package regalloc

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

const maxDepth = 3 // of branches and loops

var prefixes = [numClasses]string{"i", "v", "k"}

// A generator writes a random program twice: as code for the allocator, and as lines in which each value has a
// register of its own.
type generator struct {
	*rand.Rand
	code   []*Instr
	lines  []string
	names  map[*Value]string
	scope  []*Value // the values that are set on every path to here
	shared [][]Operand
	labels int
}

func randomProgram(random *rand.Rand) (code []*Instr, lines []string) {
	g := &generator{Rand: random, names: map[*Value]string{}}
	for class := range numClasses {
		g.constant(class)
	}
	g.statements(1+g.IntN(40), 0)
	for range g.IntN(len(g.scope)) {
		g.emit("print 0", read(g.any()))
	}
	for range 3 {
		g.emit("print 0", read(g.load(g.of(Integer), g.fresh(Vector))))
	}
	g.add(&Instr{Text: "return 0", Final: true})
	return g.code, g.lines
}

func operand(v *Value, a Access) Operand {
	return Operand{Value: v, Access: a, Prefix: prefixes[v.Class]}
}
func read(v *Value) Operand  { return operand(v, Read) }
func write(v *Value) Operand { return operand(v, Write) }

func instruction(operation string, operands ...Operand) *Instr {
	for _, op := range operands {
		operation += " " + map[Access]string{Read: "r:", Write: "w:", Modify: "m:"}[op.Access] + Hole
	}
	return &Instr{Text: operation, Operands: operands}
}

// note adds an instruction to the lines alone.
func (g *generator) note(in *Instr) {
	line := in.Text
	for _, op := range in.Operands {
		line = strings.Replace(line, Hole, g.names[op.Value], 1)
	}
	g.lines = append(g.lines, line)
}

func (g *generator) add(in *Instr) *Instr {
	g.note(in)
	g.code = append(g.code, in)
	return in
}

func (g *generator) emit(operation string, operands ...Operand) *Instr {
	return g.add(instruction(operation, operands...))
}

// hidden returns a new value that no other statement uses.
func (g *generator) hidden(c Class) *Value {
	v := &Value{Class: c}
	g.names[v] = fmt.Sprint("value", len(g.names))
	return v
}

// fresh returns a new value, which the next instruction must set. Its inputs must be chosen first.
func (g *generator) fresh(c Class) *Value {
	g.scope = append(g.scope, g.hidden(c))
	return g.scope[len(g.scope)-1]
}

func (g *generator) class() Class {
	return []Class{Integer, Vector, Vector, Vector, Predicate}[g.IntN(5)]
}
func (g *generator) any() *Value { return g.of(g.class()) }

// of returns a value in scope. Half the time it is the newest, as in real kernels.
func (g *generator) of(c Class) *Value {
	all := slices.DeleteFunc(slices.Clone(g.scope), func(v *Value) bool { return v.Class != c })
	return all[min(g.IntN(2*len(all)), len(all)-1)]
}

// result returns a new value, or sometimes an old one to assign to.
func (g *generator) result(c Class) *Value {
	if g.IntN(4) == 0 {
		return g.of(c)
	}
	return g.fresh(c)
}

func (g *generator) constant(c Class) {
	v, address := g.fresh(c), fmt.Sprint("const", len(g.names)%7)
	v.Source = g.add(&Instr{Text: "move 0 r:" + address + " w:" + Hole, Operands: []Operand{write(v)}, Shared: g.IntN(2) == 0})
	if g.IntN(2) == 0 {
		v.Address = address
	}
}

func (g *generator) copy(dst, src *Value) {
	g.note(instruction("move 0", read(src), write(dst)))
	g.code = append(g.code, NewCopy(dst, src))
}

func (g *generator) load(address, v *Value) *Value {
	memory := "mem@" + Hole
	g.add(&Instr{Text: "move 0 r:" + memory + " w:" + Hole, Operands: []Operand{read(address), write(v)}, Loads: memory})
	return v
}

func (g *generator) inputs(n int) (operands []Operand) {
	for range n {
		operands = append(operands, read(g.any()))
	}
	operands[0].Foldable = g.IntN(2) == 0
	return operands
}

// choice is like a fused multiply-add, which may overwrite any of its three inputs.
func (g *generator) choice() {
	in := []*Value{g.of(Vector), g.of(Vector), g.of(Vector)}
	result := g.fresh(Vector) // as in package simd
	var choices []*Instr
	for i := range 1 + g.IntN(3) {
		choices = append(choices, instruction("sum 0", read(in[(i+1)%3]), read(in[(i+2)%3]), operand(in[i], Modify)))
		choices[i].Operands[0].Foldable = true
	}
	g.note(instruction("sum 0", read(in[0]), read(in[1]), read(in[2]), write(result)))
	g.code = append(g.code, NewChoice(result, choices...))
}

// repeated emits an instruction that may be shared, often with the inputs of an earlier one.
func (g *generator) repeated() {
	in := g.inputs(2)
	if len(g.shared) > 0 {
		earlier := g.shared[len(g.shared)-1]
		if slices.Contains(g.scope, earlier[0].Value) && slices.Contains(g.scope, earlier[1].Value) {
			in = earlier
		}
	}
	g.shared = append(g.shared, in)
	g.emit("hash 0", in[0], in[1], write(g.result(g.class()))).Shared = true
}

// loadForOneUse makes a load that may be folded into its user, unless the statement between them prevents it.
func (g *generator) loadForOneUse() {
	loaded := read(g.load(g.of(Integer), g.hidden(Vector)))
	loaded.Foldable = true
	g.statements(g.IntN(2), maxDepth)
	g.emit("hash 1", loaded, read(g.any()), write(g.result(g.class())))
}

// update computes a temporary from a value and copies it back, so that the two may be coalesced.
func (g *generator) update() {
	v := g.any()
	temporary, early := g.hidden(v.Class), g.IntN(2) == 0
	g.emit(map[bool]string{true: "early 2", false: "hash 2"}[early], read(v), write(temporary)).EarlyClobber = early
	g.statements(g.IntN(2), maxDepth)
	g.copy(v, temporary)
}

func (g *generator) statements(n, depth int) {
	for range n {
		number := fmt.Sprint(" ", len(g.code))
		switch kind := g.IntN(23); {
		case kind < 3:
			g.emit("hash"+number, append(g.inputs(1+g.IntN(3)), write(g.result(g.class())))...)
		case kind == 3:
			g.emit("hash"+number, append(g.inputs(1), operand(g.any(), Modify))...)
		case kind == 4:
			g.emit("hash"+number, append(g.inputs(2), write(g.result(Vector)), write(g.fresh(g.class())))...)
		case kind == 5:
			in := g.inputs(2)
			g.emit("early"+number, read(in[0].Value), in[1], write(g.fresh(g.class()))).EarlyClobber = true
		case kind < 9:
			src := g.any()
			dst := g.of(src.Class)
			if kind == 6 {
				dst = g.fresh(src.Class)
			}
			g.copy(dst, src)
		case kind == 9:
			g.constant(g.class())
		case kind < 12:
			g.load(g.of(Integer), g.result(Vector))
		case kind == 12:
			g.add(&Instr{Text: "move 0 r:" + Hole + " w:mem@" + Hole, Operands: []Operand{read(g.any()), read(g.of(Integer))}, Effect: true})
		case kind == 13:
			g.emit("print 0", read(g.any()))
		case kind == 14:
			g.choice()
		case kind < 17:
			g.repeated()
		case kind < 19:
			g.loadForOneUse()
		case kind < 21:
			g.update()
		case kind == 21 && depth < maxDepth:
			g.branch(depth)
		case depth < maxDepth:
			g.loop(depth)
		}
	}
}

func (g *generator) body(depth int) {
	outer := len(g.scope)
	g.statements(g.IntN(12), depth+1)
	g.scope = g.scope[:outer]
}

func (g *generator) newLabel() string {
	g.labels++
	return fmt.Sprint(g.labels)
}

func (g *generator) place(label string) { g.emit("label " + label).Label = label }

func (g *generator) branch(depth int) {
	otherwise, end := g.newLabel(), g.newLabel()
	g.emit("test 0", read(g.any()))
	g.emit("branch " + otherwise).Target = otherwise
	g.body(depth)
	if g.IntN(2) == 0 {
		g.place(otherwise)
		return
	}
	g.add(&Instr{Text: "jump " + end, Target: end, Final: true})
	g.place(otherwise)
	g.body(depth)
	g.place(end)
}

func (g *generator) loop(depth int) {
	top, left := g.newLabel(), g.hidden(Integer)
	g.emit(fmt.Sprint("set ", 1+g.IntN(3)), write(left))
	g.place(top)
	g.statements(g.IntN(3), depth+1) // these values outlive the loop
	g.body(depth)
	g.emit("decrement 0", operand(left, Modify))
	g.emit("branch " + top).Target = top
}
