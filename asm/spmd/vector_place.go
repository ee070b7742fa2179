package spmd

import (
	"go/ast"
	"go/types"

	"github.com/throughput/throughput/asm/simd"
)

// A word is a number or a truth value in each lane. Numbers are kept as F32, whatever their type.
type word struct {
	vec  simd.Vec
	mask simd.Mask
}

// A value is the result of an expression.
type value struct {
	words []word   // a number, or a struct or array laid flat
	known *int     // an integer that is known while generating
	place place    // what a pointer points to
	array simd.Ptr // the start of a slice
}

// A place is something that can be assigned to. One of registers, at and record is set.
type place struct {
	registers []word
	depth     int // the ifs around a variable's declaration, whose conditions do not matter to it

	at      func(word int) simd.Ptr // in a bundle
	uniform bool                    // or in a struct that all lanes share

	record func(lane int) simd.Ptr // in an element of a slice

	offset int // in words
}

func (p place) plus(words int) place {
	p.offset += words
	return p
}

func (v *vectorizer) place(e ast.Expr) place {
	switch e := e.(type) {
	case *ast.Ident:
		if x := v.variables[v.info.ObjectOf(e)]; x.known == nil {
			return x.place
		}
	case *ast.ParenExpr:
		return v.place(e.X)
	case *ast.StarExpr:
		return v.place(e.X)
	case *ast.SelectorExpr:
		p, t := v.place(e.X), pointee(v.info.TypeOf(e.X))
		for _, i := range v.info.Selections[e].Index() {
			s := t.Underlying().(*types.Struct)
			p, t = p.plus(fieldOffset(s, i)), s.Field(i).Type()
		}
		return p
	case *ast.IndexExpr:
		size := words(v.info.TypeOf(e))
		if !is[*types.Slice](v.info.TypeOf(e.X)) {
			return v.place(e.X).plus(*v.expr(e.Index).known * size)
		}
		array, index := v.variables[v.info.ObjectOf(e.X.(*ast.Ident))].array, v.laneIndex(e.Index)
		return place{record: func(lane int) simd.Ptr {
			v.prefetch()
			return array.Index(index(lane).Times(size))
		}}
	}
	x := v.expr(e)
	if x.words == nil {
		return x.place
	}
	return place{registers: x.words}
}

// laneIndex returns a function for the value of an index in one lane. It is cheapest from a bundle.
func (v *vectorizer) laneIndex(e ast.Expr) func(lane int) simd.Int {
	p := v.place(e)
	if p.at != nil && !p.uniform {
		return func(lane int) simd.Int { return p.at(p.offset).As(simd.I32).At(lane).LoadInt() }
	}
	indices := v.load(p, 1)[0].vec
	return func(lane int) simd.Int { return indices.Permute(func(i int) int { return i ^ lane }).First() }
}

func (v *vectorizer) load(p place, n int) []word {
	loaded := make([]word, n)
	switch {
	case p.registers != nil:
		copy(loaded, p.registers[p.offset:])
	case p.record != nil:
		if n < 4 {
			panic("spmd gathers no fewer than four words")
		}
		for i, column := range gather(v.b, n, func(lane int) simd.Ptr { return p.record(lane).At(p.offset) }) {
			loaded[i].vec = column
		}
	default:
		for i := range loaded {
			if at := p.at(p.offset + i); p.uniform {
				loaded[i].vec = at.Broadcast()
			} else {
				loaded[i].vec = at.Load()
			}
		}
	}
	return loaded
}

func (v *vectorizer) store(p place, x []word) {
	if p.record != nil {
		columns := make([]simd.Vec, len(x))
		for i := range x {
			columns[i] = x[i].vec
		}
		scatter(v.b, columns, func(lane int) simd.Ptr { return p.record(lane).At(p.offset) })
		return
	}
	for i, w := range x {
		if len(v.conditions) > p.depth {
			w.vec = v.conditions[len(v.conditions)-1].Select(w.vec, v.load(p.plus(i), 1)[0].vec)
		}
		if p.registers != nil {
			p.registers[p.offset+i] = w
		} else {
			p.at(p.offset + i).Store(w.vec)
		}
	}
}
