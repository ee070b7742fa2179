package simd

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/throughput/throughput/asm/regalloc"
)

// A Builder collects the instructions of one kernel for one target and type.
type Builder struct {
	Target Target
	T      Elem // the kernel's type parameter

	code     []*regalloc.Instr
	values   []*regalloc.Value
	labels   int
	maySpill bool
	mayBeRaw bool // the kernel is for one target only
	pool     *pool
	hoisted  *hoisted // not nil inside HoistConstants
	signature
}

// Lanes is the number of T in a vector.
func (b *Builder) Lanes() int { return b.LanesOf(b.T) }

// LanesOf is the number of e in a vector.
func (b *Builder) LanesOf(e Elem) int { return b.Target.Bytes() / e.Size() }

// AllowSpills lets values go to the stack when registers run out.
func (b *Builder) AllowSpills() { b.maySpill = true }

// A failure is a fault in a kernel's source. It travels as a panic, so that
// operations need not return errors, and Generate reports it.
type failure struct{ error }

func fail(format string, args ...any) {
	panic(failure{fmt.Errorf(format, args...)})
}

// A variable is what Vec, Mask, Int and Ptr have in common.
type variable struct {
	b  *Builder
	id int
}

// A Value is a Vec, Mask, Int or Ptr.
type Value interface{ value() *regalloc.Value }

func (v variable) value() *regalloc.Value { return v.b.values[v.id] }

func (v variable) virtual(kind reg.Kind, size reg.Spec) reg.Register {
	return reg.NewVirtual(reg.Index(v.id), kind, size)
}

func (v variable) assign(from variable) {
	v.b.emit(regalloc.NewCopy(v.value(), from.value()))
}

func (b *Builder) newVariable(c regalloc.Class) variable {
	if len(b.values) > 1<<16-1 {
		fail("has more than 65,536 values")
	}
	b.values = append(b.values, &regalloc.Value{Class: c})
	return variable{b, len(b.values) - 1}
}

func (b *Builder) emit(in *regalloc.Instr) { b.code = append(b.code, in) }

func (b *Builder) last() *regalloc.Instr { return b.code[len(b.code)-1] }

// reloadable records that the last instruction can produce v again at any time.
func (v variable) reloadable() { v.value().Source = v.b.last() }

// X86 emits the instruction that one of avo's constructors returns. Only a kernel that lists a single target in
// [Kernel.Only] may call it.
//
//	b.X86(x86.VPERMD(v.Reg(), index.Reg(), result.Reg()))
func (b *Builder) X86(in *ir.Instruction, err error) {
	b.checkRaw("X86")
	b.x86(in, err)
}

func (b *Builder) checkRaw(method string) {
	if !b.mayBeRaw {
		fail("calls %s, but is not declared for one target only: add an operation to package simd instead", method)
	}
}

func (b *Builder) x86(in *ir.Instruction, err error) { b.emit(b.fromAvo(in, err)) }

func (b *Builder) fromAvo(in *ir.Instruction, err error) *regalloc.Instr {
	if err != nil {
		fail("x86 instruction: %v", err)
	}
	for _, extension := range in.ISA {
		if !b.Target.has(extension) {
			fail("%s needs %s, which %v lacks", in.Opcode, extension, b.Target)
		}
	}
	reads, writes := in.InputRegisters(), in.OutputRegisters()
	for _, r := range slices.Concat(reads, writes) {
		if r.ID().IsPhysical() && r.Kind() != reg.KindPseudo {
			fail("%s needs the fixed register %s", in.Opcode, r.Asm())
		}
	}

	out := &regalloc.Instr{Effect: slices.ContainsFunc(in.Outputs, operand.IsMem)}
	var texts []string
	for _, op := range in.Operands {
		text := op.Asm()
		for _, r := range operand.Registers(op) {
			if r.Kind() == reg.KindPseudo {
				continue
			}
			same := func(other reg.Register) bool { return other.ID() == r.ID() }
			access := regalloc.Read
			if slices.ContainsFunc(writes, same) {
				access = regalloc.Write
				if slices.ContainsFunc(reads, same) {
					access = regalloc.Modify
				}
			}
			text = strings.Replace(text, r.Asm(), regalloc.Hole, 1)
			out.Operands = append(out.Operands, regalloc.Operand{
				Value: b.values[r.ID().Index()], Access: access, Prefix: x86Prefix(r),
			})
		}
		texts = append(texts, text)
	}
	out.Text = in.OpcodeWithSuffixes() + " " + strings.Join(texts, ", ")
	return out
}

func x86Prefix(r reg.Register) string {
	switch r.Kind() {
	case reg.KindGP:
		return "R"
	case reg.KindOpmask:
		return "K"
	}
	return map[uint]string{16: "X", 32: "Y", 64: "Z"}[r.Size()]
}

// ARM emits arm64 code. In text, %r, %w and %m stand for the number of a
// register that is read, written or modified, taken from values in turn, and
// ".T" stands for the arrangement of the first vector among them. A line in
// capitals is for Go's assembler; one in lower case is encoded by package neon.
// Like [Builder.X86], it is for kernels with a single target.
//
//	b.ARM("fadd v%w.T, v%r.T, v%r.T", sum, x, y)
func (b *Builder) ARM(text string, values ...Value) {
	b.checkRaw("ARM")
	b.arm(text, values...)
}

func (b *Builder) arm(text string, values ...Value) {
	if b.Target != NEON {
		fail("arm64 code in a kernel for %v", b.Target)
	}
	b.emit(parse(text, values...))
}

var placeholder = regexp.MustCompile("%[rwm]")

// parse reads the notation that ARM describes.
func parse(text string, values ...Value) *regalloc.Instr {
	marks := placeholder.FindAllString(text, -1)
	if len(marks) != len(values) {
		fail("%q has %d registers but got %d values", text, len(marks), len(values))
	}
	in := &regalloc.Instr{EarlyClobber: strings.Contains(text, "\n")}
	accesses := map[string]regalloc.Access{"%r": regalloc.Read, "%w": regalloc.Write, "%m": regalloc.Modify}
	for i, v := range values {
		in.Operands = append(in.Operands, regalloc.Operand{Value: v.value(), Access: accesses[marks[i]]})
		if vec, ok := v.(Vec); ok {
			text = strings.ReplaceAll(text, ".T", "."+vec.Elem.arrangement())
		}
	}
	in.Text = placeholder.ReplaceAllString(text, regalloc.Hole)
	return in
}

// overwriting makes in, whose one modified operand is a stand-in for the result,
// a choice that overwrites input.
func overwriting(input variable, in *regalloc.Instr) *regalloc.Instr {
	for i, op := range in.Operands {
		if op.Access == regalloc.Modify {
			in.Operands[i].Value = input.value()
		}
	}
	return in
}

// foldable lets the first register operand of an x86 instruction be read from memory.
func foldable(in *regalloc.Instr) *regalloc.Instr {
	in.Operands[0].Foldable = true
	return in
}
