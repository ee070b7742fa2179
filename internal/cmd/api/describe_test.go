package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"testing"
)

func lines(t *testing.T, source string) []string {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "p.go", "package p\n"+source, 0)
	if err != nil {
		t.Fatal(err)
	}
	p, err := new(types.Config).Check("p", fset, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return describe(p)
}

func TestALineGoesExactlyWhenAProgramCouldBreak(t *testing.T) {
	for _, c := range []struct {
		before, after string
		breaks        bool
	}{
		{"func F(a int) {}", "func F(b int) {}; func G() {}", false},
		{"func F(a int) {}", "func F(a, b int) {}", true},
		{"func F(a ...int) {}", "func F(a []int) {}", true},
		{"func f() {}", "", false},
		{"type T struct{ _ struct{}; A int }", "type T struct{ _ struct{}; B, A int }", false},
		{"type T struct{ _ struct{}; A int }", "type T struct{ _ struct{}; A int64 }", true},
		{"type T struct{ A int }", "type T struct{ A, B int }", true},
		{"type T struct{ _ struct{}; A int }", "type T struct{ _ struct{}; A int; B []int }", true},
		{"type K interface{ ~int }", "type K interface{ ~int | ~uint }", true},
		{"const A, B = 0, 1", "const A, B = 1, 0", true},
		{"type T[E comparable] struct{ e E }; func (T[E]) M() {}", "type T[E comparable] struct{ e E }", true},
		{"type T int; func (T) M() {}", "type T int; func (*T) M() {}", true},
	} {
		if gone := without(lines(t, c.before), lines(t, c.after)); (len(gone) > 0) != c.breaks {
			t.Errorf("from %q to %q: the lines that go are %q", c.before, c.after, gone)
		}
	}
}
