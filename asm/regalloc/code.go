// Package regalloc assigns machine registers to the values of one function.
//
// It knows no instruction set: an instruction is text with holes for registers.
// A value that crosses basic blocks is pinned to one register for its whole
// life, or else demoted to memory. Inside a block the remaining registers go to
// whichever values are needed soonest (Belady's rule), which suits the long
// straight-line bodies of SIMD kernels.
package regalloc

// A Class is a kind of register.
type Class int

// The register classes.
const (
	Integer Class = iota
	Vector
	Predicate
	numClasses
)

func (c Class) String() string {
	return [...]string{"integer", "vector", "mask"}[c]
}

// A Value is a variable that needs a register while an instruction uses it.
type Value struct {
	Class Class

	// Source, when set, is the instruction that loads the value from memory
	// that never changes: a constant or an argument. Such a value is dropped and
	// loaded again rather than spilled.
	Source *Instr

	// Address, when set, lets a foldable operand read that memory directly.
	Address string
}

// Access says what an instruction does with an operand.
type Access int

// The kinds of access.
const (
	Read Access = 1 << iota
	Write
	Modify = Read | Write
)

// An Operand fills one Hole of an instruction.
type Operand struct {
	Value    *Value
	Access   Access
	Prefix   string // stands before the register's number
	Foldable bool   // memory may stand in for the register
}

// Hole marks the place of an operand in an instruction's text.
const Hole = "\x00"

// An Instr is one or more lines of assembly that are allocated as a unit.
type Instr struct {
	Text     string
	Operands []Operand

	Label  string // the instruction is this label
	Target string // it may jump to this label
	Final  bool   // control never reaches the next instruction

	Copy         bool // Operands are a source and a destination, and Text is unused
	Effect       bool // it matters even if its results are unused
	Shared       bool // its one result depends on its text and inputs alone, so an earlier one like it may serve
	EarlyClobber bool // it writes a result before it has read every input

	// Loads, when set, says that the instruction only loads its last operand from
	// this address, whose holes are the other operands.
	Loads string

	// Choices are equivalent instructions that each overwrite one input, their
	// Modify operand. The allocator prefers one whose input is no longer needed,
	// and leaves the outcome in Result.
	Choices []*Instr
	Result  *Value
}

// NewCopy returns the instruction dst = src.
func NewCopy(dst, src *Value) *Instr {
	return &Instr{Copy: true, Operands: []Operand{{Value: src, Access: Read}, {Value: dst, Access: Write}}}
}

// NewChoice returns an instruction that computes result by any one of choices.
func NewChoice(result *Value, choices ...*Instr) *Instr {
	in := &Instr{Choices: choices, Result: result}
	for _, op := range choices[0].Operands {
		in.Operands = append(in.Operands, Operand{Value: op.Value, Access: Read})
	}
	in.Operands = append(in.Operands, Operand{Value: result, Access: Write})
	return in
}

// values lists the operands that are accessed in the given way.
func (in *Instr) values(a Access) []*Value {
	var vs []*Value
	for _, op := range in.Operands {
		if op.Access&a != 0 {
			vs = append(vs, op.Value)
		}
	}
	return vs
}

// A Machine describes the registers of a target and how to move data among them.
type Machine struct {
	Registers [numClasses][]int
	MaySpill  bool // otherwise running out of registers is an error

	Move  func(c Class, dst, src int) string
	Spill func(c Class, slot, src int) string
	Fill  func(c Class, dst, slot int) string
	Slot  func(slot int) string // the slot as a memory operand
}

// Allocate returns the text of code with its holes filled, and the number of
// stack slots that it uses.
func Allocate(code []*Instr, m Machine) (lines []string, slots int, err error) {
	code = share(removeUnused(code))
	forgetChangedSources(code)
	code = resolveChoices(splitBlocks(code))
	code = foldLoads(coalesce(splitBlocks(code)))

	blocks := splitBlocks(code)
	// An input that is reloaded cannot share the register of a pinned result, so an instruction may need more
	// registers than pin counts on: at worst, one for each of its operands.
	for spare := 0; ; spare++ {
		lines, slots, err = assign(blocks, m, spare)
		if err == nil || spare == maxSpare {
			return lines, slots, err
		}
	}
}

// maxSpare is the most register operands that an instruction has.
const maxSpare = 4

// assign gives out the registers, keeping some of each class from the pinned values.
func assign(blocks []*block, m Machine, spare int) (lines []string, slots int, err error) {
	pinnable := m
	for class, registers := range m.Registers {
		pinnable.Registers[class] = registers[:max(len(registers)-spare, 0)]
	}
	pinned, err := pin(blocks, pinnable)
	if err != nil {
		return nil, 0, err
	}
	a := newAssigner(m, blocks, pinned)
	for _, b := range blocks {
		if err := a.block(b); err != nil {
			return nil, 0, err
		}
	}
	return a.lines, a.slots, nil
}
