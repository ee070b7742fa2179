package simd

import (
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/x86"
	"github.com/throughput/throughput/asm/regalloc"
)

// A signature is what a kernel declares: the parameters of its generic Go
// function, and the plain ones that the assembly receives in their place.
type signature struct {
	params  []param
	args    []arg
	argSize int
	result  result
	exports []export
}

type param struct{ name, goType string }

type arg struct {
	param
	expr string // how the Go function computes it
}

type result struct {
	goType, asmType string
	size            int
}

type export struct {
	name, doc string
	value     int
}

// resultSlot stands for the result's address until every argument is known.
const resultSlot = "ret+?(FP)"

func (s *signature) resultOffset() int { return roundUp(s.argSize, 8) }

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

func (s *signature) addArg(name, asmType, expr string, size int) operand.Mem {
	offset := roundUp(s.argSize, size)
	s.argSize = offset + size
	s.args = append(s.args, arg{param{name, asmType}, expr})
	return operand.NewParamAddr(name, offset)
}

func (b *Builder) wordArg(name, asmType, expr string) Int {
	address, x := b.addArg(name, asmType, expr, 8), b.NewInt()
	if b.Target == NEON {
		b.arm("MOVD "+address.Asm()+", R%w", x)
	} else {
		b.x86(x86.MOVQ(address, x.Reg()))
	}
	x.reloadable()
	return x
}

// Int declares the next parameter as an int.
func (b *Builder) Int(name string) Int {
	b.params = append(b.params, param{name, "int"})
	return b.wordArg(name, "int", name)
}

// Slice declares the next parameter as a []T.
func (b *Builder) Slice(name string) Ptr { return b.slice(name, "T", b.T) }

// SliceOf declares the next parameter as a slice of e.
func (b *Builder) SliceOf(name string, e Elem) Ptr { return b.slice(name, e.String(), e) }

func (b *Builder) slice(name, elemType string, e Elem) Ptr {
	b.params = append(b.params, param{name, "[]" + elemType})
	base := b.wordArg(name, "unsafe.Pointer", "unsafe.Pointer(unsafe.SliceData("+name+"))")
	return Ptr{variable: base.variable, Elem: e, slice: name}
}

// Pointer declares the next parameter as a pointer to an array or struct, such
// as "*[19]int", whose memory the kernel sees as elements of type e.
func (b *Builder) Pointer(name, goType string, e Elem) Ptr {
	b.params = append(b.params, param{name, goType})
	return b.wordArg(name, "unsafe.Pointer", "unsafe.Pointer("+name+")").Ptr(e)
}

// Len returns the length of a slice parameter. Call it once for a slice.
func (p Ptr) Len() Int {
	if p.slice == "" {
		fail("Len of a pointer that is no slice parameter")
	}
	return p.b.wordArg(p.slice+"Len", "int", "len("+p.slice+")")
}

// Scalar declares the next parameter as a T, and returns it in every lane.
func (b *Builder) Scalar(name string) Vec { return b.scalar(name, "T", b.T) }

// ScalarOf declares the next parameter as an e, and returns it in every lane.
func (b *Builder) ScalarOf(name string, e Elem) Vec { return b.scalar(name, e.String(), e) }

func (b *Builder) scalar(name, goType string, e Elem) Vec {
	b.params = append(b.params, param{name, goType})
	address, v := b.addArg(name, e.String(), fmt.Sprintf("%v(%s)", e, name), e.Size()), b.NewVec(e)
	if b.Target == NEON {
		load := byWidth(e, "FMOVS ", "FMOVD ") + address.Asm()
		b.arm(load+", F%w\ndup v%w.T, v%w."+byWidth(e, "s", "d")+"[0]", v, v, v)
	} else {
		b.x86(byWidth(e, x86.VBROADCASTSS, x86.VBROADCASTSD)(address, v.Reg()))
	}
	v.reloadable()
	return v
}

// ReturnInt makes x the kernel's result, an int. It does not end the kernel.
func (b *Builder) ReturnInt(x Int) {
	b.result = result{"int", "int", 8}
	b.storeResult("MOVQ R%r", "MOVD R%r", x)
}

// ReturnScalar makes the first lane of v the kernel's result. It does not end the kernel.
func (b *Builder) ReturnScalar(v Vec) {
	b.result = result{v.Elem.String(), v.Elem.String(), v.Elem.Size()}
	if v.Elem == b.T {
		b.result.goType = "T"
	}
	b.storeResult(byWidth(v.Elem, "VMOVSS X%r", "VMOVSD X%r"), byWidth(v.Elem, "FMOVS F%r", "FMOVD F%r"), v)
}

func (b *Builder) storeResult(amd64, arm64 string, v Value) {
	b.emit(parse(b.byArch(amd64, arm64)+", "+resultSlot, v))
}

func (b *Builder) byArch(amd64, arm64 string) string {
	if b.Target == NEON {
		return arm64
	}
	return amd64
}

// Export tells Go code a number that depends on the target, such as a tile's
// size, through a generated function name[T](isa) int. On other targets that
// function returns a hand-written constant, named like a portable twin.
func (b *Builder) Export(name, doc string, value int) {
	b.exports = append(b.exports, export{name, doc, value})
}

// ret ends the function.
func (b *Builder) ret() {
	b.emit(&regalloc.Instr{Text: b.byArch("VZEROUPPER\nRET", "RET"), Final: true})
	for _, in := range b.code {
		in.Text = strings.Replace(in.Text, resultSlot, fmt.Sprintf("ret+%d(FP)", b.resultOffset()), 1)
	}
}
