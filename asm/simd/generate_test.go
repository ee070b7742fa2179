package simd

import (
	"strings"
	"testing"

	"github.com/mmcloughlin/avo/x86"
)

// holding returns a body that keeps n loaded vectors live at once.
func holding(n int) func(*Builder) {
	return func(b *Builder) {
		p := b.Slice("p")
		vs := make([]Vec, n)
		for i := range vs {
			vs[i] = p.AtVector(i).Load()
		}
		p.Store(vs[0]) // no load can be put off past a store
		p.Store(Fold(vs, Vec.Add))
	}
}

func TestGenerationFailsBeyondTheTarget(t *testing.T) {
	pointers := func(b *Builder) {
		var ps []Ptr
		for p := b.Slice("p"); len(ps) < 14; {
			ps = append(ps, p.At(len(ps)+1).Copy())
		}
		for _, p := range ps {
			p.Store(b.Zero())
		}
	}
	add := func(f form) func(*Builder) {
		return func(b *Builder) {
			v := b.Slice("p").Load()
			b.X86(f(v.Reg(), v.Reg(), v.Reg()))
		}
	}
	for _, c := range []struct {
		target Target
		body   func(*Builder)
		want   string // in the error; empty if there is none
	}{
		{AVX2, holding(16), ""},
		{AVX2, holding(17), "more than the 16 vector registers"},
		{AVX512, holding(32), ""},
		{AVX512, holding(33), "more than the 32 vector registers"},
		{NEON, holding(33), "more than the 32 vector registers"},
		{AVX2, func(b *Builder) { b.AllowSpills(); holding(40)(b) }, ""},
		{AVX2, pointers, "more than the 13 integer registers"},
		{NEON, pointers, ""},
		{AVX2, add(x86.VPMULLQ), "which AVX2 lacks"},
		{AVX512, add(x86.VPMULLQ), ""},
		{AVX512, add(x86.VPERMB), "AVX512VBMI, which AVX512 lacks"},
		{NEON, add(x86.VADDPS), "which NEON lacks"},
		{NEON, func(b *Builder) { v := b.Slice("p").As(I64); v.Store(v.Load().Mul(v.Load())) }, "no NEON form"},
		{AVX2, func(b *Builder) { b.Slice("p").Store(b.NewVec(F32)) }, "read before it is set"},
	} {
		_, err := build("test", []Kernel{{Name: "K", Types: []Elem{F32}, Only: []Target{c.target}, Body: c.body}})
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v: got error %v, want %q", c.target, err, c.want)
		}
	}
}

func TestRawInstructionsNeedASingleTarget(t *testing.T) {
	body := func(b *Builder) {
		if b.Target == NEON {
			b.ARM("YIELD")
		} else {
			b.X86(x86.PAUSE())
		}
	}
	for _, only := range [][]Target{nil, {AVX2, AVX512}, {NEON, NEON}, {AVX2}, {AVX512}, {NEON}} {
		_, err := build("test", []Kernel{{Name: "K", Types: []Elem{F32}, Only: only, Body: body}})
		refused := err != nil && strings.Contains(err.Error(), "not declared for one target")
		if refused == (len(only) == 1) || err != nil && !refused {
			t.Errorf("only %v: got error %v", only, err)
		}
	}
}
