package spmd

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/throughput/throughput/asm/simd"
)

func number(x simd.Vec) value { return value{words: []word{{vec: x.As(simd.F32)}}} }
func truth(m simd.Mask) value { return value{words: []word{{mask: m}}} }

func (v *vectorizer) integer(i int) value {
	x := number(v.b.Bits(simd.F32, uint64(uint32(i))))
	x.known = &i
	return x
}

func (v *vectorizer) zero(t types.Type) value {
	x := value{words: make([]word, words(t))}
	for i := range x.words {
		x.words[i].vec = v.b.Const(0)
	}
	return x
}

func (v *vectorizer) expr(e ast.Expr) value {
	t := v.info.TypeOf(e)
	if known := v.info.Types[e].Value; known != nil {
		x, _ := constant.Float64Val(known)
		if isFloat(t) {
			return number(v.b.Const(x))
		}
		return v.integer(int(x))
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return v.expr(e.X)
	case *ast.Ident:
		if x := v.variables[v.info.ObjectOf(e)]; x.known != nil || is[*types.Pointer](t) || is[*types.Slice](t) {
			return x
		}
		return value{words: v.load(v.place(e), words(t))}
	case *ast.SelectorExpr, *ast.IndexExpr, *ast.StarExpr:
		return value{words: v.load(v.place(e), words(t))}
	case *ast.CallExpr:
		return v.call(e)[0]
	case *ast.BinaryExpr:
		if sum, ok := v.fused(e); ok {
			return sum
		}
		return v.binary(e, e.Op, v.info.TypeOf(e.X), v.expr(e.X), v.expr(e.Y))
	case *ast.UnaryExpr:
		switch {
		case e.Op == token.AND:
			return value{place: v.place(e.X)}
		case e.Op == token.NOT:
			return truth(v.expr(e.X).words[0].mask.Not())
		case e.Op == token.SUB && isFloat(t):
			return number(v.vec(e.X).Neg())
		}
	case *ast.CompositeLit:
		x := v.zero(t)
		for i, element := range e.Elts {
			offset := 0
			if s, ok := t.Underlying().(*types.Struct); ok {
				i, element = fieldOf(s, i, element)
				offset = fieldOffset(s, i)
			} else {
				offset = i * words(v.info.TypeOf(element))
			}
			copy(x.words[offset:], v.expr(element).words)
		}
		return x
	}
	panic(v.unsupported(e))
}

func (v *vectorizer) vec(e ast.Expr) simd.Vec { return v.expr(e).words[0].vec }

// fused emits a ± b*c as one instruction.
func (v *vectorizer) fused(e *ast.BinaryExpr) (value, bool) {
	product, ok := e.Y.(*ast.BinaryExpr)
	if !ok || product.Op != token.MUL || e.Op != token.ADD && e.Op != token.SUB || !isFloat(v.info.TypeOf(e)) {
		return value{}, false
	}
	a, b, c := v.vec(e.X), v.vec(product.X), v.vec(product.Y)
	if e.Op == token.ADD {
		return number(b.MulAdd(c, a)), true
	}
	return number(b.NegMulAdd(c, a)), true
}

var (
	arithmetic = map[token.Token]func(x, y simd.Vec) simd.Vec{
		token.ADD: simd.Vec.Add, token.SUB: simd.Vec.Sub, token.MUL: simd.Vec.Mul, token.QUO: simd.Vec.Div,
		token.AND: simd.Vec.And, token.OR: simd.Vec.Or,
	}
	comparisons = map[token.Token]func(x, y simd.Vec) simd.Mask{
		token.LSS: simd.Vec.Less, token.LEQ: simd.Vec.LessEqual, token.EQL: simd.Vec.Equal,
		token.GTR: func(x, y simd.Vec) simd.Mask { return y.Less(x) },
		token.GEQ: func(x, y simd.Vec) simd.Mask { return y.LessEqual(x) },
	}
)

// binary applies an operator to two values of type t.
func (v *vectorizer) binary(at ast.Node, op token.Token, t types.Type, x, y value) value {
	if x.known != nil && y.known != nil && comparisons[op] == nil {
		result, _ := constant.Int64Val(constant.BinaryOp(constant.MakeInt64(int64(*x.known)), op, constant.MakeInt64(int64(*y.known))))
		return v.integer(int(result))
	}
	p, q, elem := x.words[0], y.words[0], simd.I32
	if isFloat(t) {
		elem = simd.F32
	}
	switch {
	case op == token.NEQ:
		return truth(p.vec.As(elem).Equal(q.vec.As(elem)).Not())
	case op == token.LAND:
		return truth(p.mask.And(q.mask))
	case op == token.LOR:
		return truth(p.mask.Or(q.mask))
	case arithmetic[op] != nil:
		return number(arithmetic[op](p.vec.As(elem), q.vec.As(elem)))
	case comparisons[op] != nil:
		return truth(comparisons[op](p.vec.As(elem), q.vec.As(elem)))
	}
	panic(v.unsupported(at))
}

func (v *vectorizer) call(e *ast.CallExpr) []value {
	if v.info.Types[e.Fun].IsType() {
		if isFloat(v.info.TypeOf(e)) != isFloat(v.info.TypeOf(e.Args[0])) {
			panic(v.unsupported(e))
		}
		return v.values(e.Args)
	}
	callee, args := v.callee(e)
	switch name := qualified(callee); name {
	case "math.Float32bits", "math.Float32frombits":
		return v.values(args)
	case "math.Sqrt":
		return []value{number(v.vec(args[0]).Sqrt())}
	case "lane.Abs":
		return []value{number(v.vec(args[0]).Abs())}
	case "min", "max":
		combine, elem := simd.Vec.Min, simd.I32
		if name == "max" {
			combine = simd.Vec.Max
		}
		if isFloat(v.info.TypeOf(e)) {
			elem = simd.F32
		}
		result := v.vec(args[0]).As(elem)
		for _, arg := range args[1:] {
			result = combine(result, v.vec(arg).As(elem))
		}
		return []value{number(result)}
	}
	f := callee.(*types.Func)
	values := make([]value, len(args))
	for i, p := range parameters(f) {
		switch {
		case is[*types.Pointer](p.Type()):
			values[i].place = v.place(args[i])
		case is[*types.Pointer](v.info.TypeOf(args[i])):
			values[i].words = v.load(v.place(args[i]), words(p.Type()))
		default:
			values[i] = v.expr(args[i])
		}
	}
	return v.invoke(f, values)
}
