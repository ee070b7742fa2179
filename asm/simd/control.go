package simd

import (
	"fmt"
	"slices"

	"github.com/throughput/throughput/asm/regalloc"
)

// A Cond is a comparison that a branch or loop makes when it runs.
type Cond struct {
	compare func() // emits what sets the flags
	code    string // the condition, as Go's assemblers spell it
}

// Not returns the opposite condition.
func (c Cond) Not() Cond {
	c.code = map[string]string{"EQ": "NE", "NE": "EQ", "LT": "GE", "GE": "LT", "GT": "LE", "LE": "GT"}[c.code]
	return c
}

// Less is the condition x < y.
func (x Int) Less(y Int) Cond {
	if x.b.Target == NEON {
		return Cond{func() { x.b.arm("CMP R%r, R%r", y, x) }, "LT"}
	}
	return Cond{func() { x.b.emit(parse("CMPQ R%r, R%r", x, y)) }, "LT"}
}

// Is is the condition x == n.
func (x Int) Is(n int) Cond { return x.against(n, "EQ") }

// Above is the condition x > n.
func (x Int) Above(n int) Cond { return x.against(n, "GT") }

// AtLeast is the condition x >= n.
func (x Int) AtLeast(n int) Cond { return x.against(n, "GE") }

func (x Int) against(n int, code string) Cond {
	imm := immediate(n).Asm()
	return Cond{func() { x.b.emit(parse(x.b.byArch("CMPQ R%r, "+imm, "CMP "+imm+", R%r"), x)) }, code}
}

func (b *Builder) newLabel(name string) string {
	b.labels++
	return fmt.Sprint(name, b.labels)
}

func (b *Builder) place(label string) {
	b.emit(&regalloc.Instr{Text: label + ":", Label: label})
}

func (b *Builder) jump(label string) {
	b.emit(&regalloc.Instr{Text: "JMP " + label, Target: label, Final: true})
}

func (b *Builder) jumpIf(c Cond, label string) {
	c.compare()
	b.emit(&regalloc.Instr{Text: b.byArch("J", "B") + c.code + " " + label, Target: label})
}

// If runs then when c holds.
func (b *Builder) If(c Cond, then func()) {
	end := b.newLabel("endif")
	b.jumpIf(c.Not(), end)
	then()
	b.place(end)
}

// IfElse runs then when c holds, and otherwise when it does not.
func (b *Builder) IfElse(c Cond, then, otherwise func()) {
	other, end := b.newLabel("else"), b.newLabel("endif")
	b.jumpIf(c.Not(), other)
	then()
	b.jump(end)
	b.place(other)
	otherwise()
	b.place(end)
}

// Switch emits body once for each k from first to last, and runs the one with
// k == x. An x outside that range runs the nearest.
func (b *Builder) Switch(x Int, first, last int, body func(k int)) {
	if first == last {
		body(first)
		return
	}
	middle := (first + last) / 2
	b.IfElse(x.Above(middle),
		func() { b.Switch(x, middle+1, last, body) },
		func() { b.Switch(x, first, middle, body) })
}

// DoWhile runs body, and again as long as the condition that it returns holds.
func (b *Builder) DoWhile(body func() Cond) {
	top := b.newLabel("loop")
	b.place(top)
	start := len(b.code)
	again := body()
	innermost := !slices.ContainsFunc(b.code[start:], func(in *regalloc.Instr) bool { return in.Label != "" })
	if innermost {
		b.code[start-1].Text = "PCALIGN $32\n" + b.code[start-1].Text
	}
	b.jumpIf(again, top)
}

// While runs body as long as c holds. The values in c are read anew each time.
func (b *Builder) While(c Cond, body func()) {
	b.If(c, func() {
		b.DoWhile(func() Cond {
			body()
			return c
		})
	})
}

// Blocks runs body once for each whole block of size in n, and leaves the remainder in n.
func (b *Builder) Blocks(n Int, size int, body func()) {
	b.While(n.AtLeast(size), func() {
		body()
		n.Set(n.Plus(-size))
	})
}

// Repeat runs body n times.
func (b *Builder) Repeat(n Int, body func()) { b.Blocks(n.Copy(), 1, body) }

// Pause tells the core that it is in a busy wait, so that it favours its other hardware thread.
func (b *Builder) Pause() { b.emit(parse(b.byArch("PAUSE", "YIELD"))) }
