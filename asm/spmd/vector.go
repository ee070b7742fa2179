package spmd

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/throughput/throughput/asm/simd"
)

// prefetchBytes is how far ahead the bundles are fetched. Those of a large scene come from the last cache or beyond,
// and half this distance does not cover a busy memory's latency.
const prefetchBytes = 12 << 10

// Vectorize adds a kernel that runs a method on bundles: records that are transposed, Lanes at a time. The kernel
// takes the bundles, and then the method's parameters.
//
//   - The receiver points to the lane's record. A pointer named carry points to the lane's part of one more bundle, which
//     takes values from each record to the next. Other pointers are the same in all lanes. A slice is gathered
//     from and scattered to, in whole structs of four words or more.
//   - Both sides of an if run, and assignments select. A store to a slice is made in every lane even so, and must be
//     harmless where its condition fails.
//   - Loops range over a constant, arrays have constant indices, and return comes last.
//
// With backward set, the bundles are taken from the last to the first.
func (p *Program) Vectorize(kernel, function string, backward bool) {
	s, target, isFirst := p.Source, p.function(function), len(p.vectors) == 0
	body := func(b *simd.Builder) {
		b.AllowSpills()
		if isFirst {
			b.Export("BundleLanes", "is the number of records in a bundle.", b.Lanes())
		}
		list, bundles := parameters(target), b.Slice("bundles")
		args := make([]value, len(list))
		for i, p := range list[1:] {
			if is[*types.Slice](p.Type()) {
				args[i+1].array = b.Slice(p.Name())
			} else if p.Name() == "carry" {
				args[i+1].place = place{at: b.Pointer(p.Name(), "*float32", simd.F32).AtVector}
			} else {
				args[i+1].place = place{at: b.Pointer(p.Name(), "*float32", simd.F32).At, uniform: true}
			}
		}
		size, cursor, left := words(pointee(list[0].Type()))*b.Lanes(), bundles.Copy(), bundles.Len().Copy()
		v := &vectorizer{Source: s, b: b, cursor: cursor, direction: 1, lines: size * 4 / simd.CacheLine}
		if backward {
			v.direction = -1
			cursor.AdvanceBytes(bundles.Bytes(left.Plus(-size)))
		}
		b.Blocks(left, size, func() {
			args[0].place = place{at: cursor.AtVector}
			v.invoke(target, args)
			for v.fetched < v.lines {
				v.prefetch()
			}
			cursor.Advance(v.direction * size)
		})
	}
	p.vectors = append(p.vectors, simd.Kernel{Name: kernel + "Words", Doc: "is [" + kernel + "] on untyped memory.", Types: []simd.Elem{simd.F32}, Body: body})
	if isFirst {
		p.table.WriteString("\nconst bundleLanesGo = 1\n")
	}
	p.wrap(kernel, target, backward)
}

// wrap writes a vector kernel's typed form, and its portable twin.
func (p *Program) wrap(kernel string, target *types.Func, backward bool) {
	name := func(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }
	var typed, untyped, toWords, fromWords, names string
	for _, v := range parameters(target)[1:] {
		typed, names = typed+", "+v.Name()+" "+name(v.Type()), names+", "+v.Name()+"Typed"
		if slice, ok := v.Type().(*types.Slice); ok {
			untyped, toWords = untyped+", "+v.Name()+" []float32", toWords+", mem.Cast[float32]("+v.Name()+")"
			fromWords += fmt.Sprintf("%sTyped := mem.Cast[%s](%[1]s)\n", v.Name(), name(slice.Elem()))
		} else {
			untyped, toWords = untyped+", "+v.Name()+" *float32", toWords+", (*float32)(unsafe.Pointer("+v.Name()+"))"
			fromWords += fmt.Sprintf("%sTyped := (%s)(unsafe.Pointer(%[1]s))\n", v.Name(), name(v.Type()))
		}
	}
	loop := "i := range records"
	if backward {
		loop = "i := len(records) - 1; i >= 0; i--"
	}
	fmt.Fprintf(&p.table, "\n// %s runs %s on each record of the bundles.\nfunc %[1]s(isa machine.ISA, bundles []float32%[3]s) {\n%[1]sWords(isa, bundles%[4]s)\n}\n",
		kernel, target.Name(), typed, toWords)
	fmt.Fprintf(&p.table, "\nfunc %sWordsGo(bundles []float32%s) {\nrecords := mem.Cast[%s](bundles)\n%sfor %s {\nrecords[i].%s(%s)\n}\n}\n",
		strings.ToLower(kernel[:1])+kernel[1:], untyped, name(pointee(parameters(target)[0].Type())), fromWords, loop, target.Name(), names[2:])
}

// A vectorizer interprets Go, and emits the vector instructions for what is not known while generating.
type vectorizer struct {
	*Source
	b          *simd.Builder
	variables  map[types.Object]value
	conditions []simd.Mask // of the enclosing ifs, each combined with those before it

	cursor                    simd.Ptr
	direction, lines, fetched int
}

// prefetch asks for one more line of the bundle that lies ahead. All at once, the lines would fill the queue of misses and
// hold up the arithmetic.
func (v *vectorizer) prefetch() {
	if v.fetched < v.lines {
		v.cursor.At((v.direction*prefetchBytes + v.fetched*simd.CacheLine) / 4).Prefetch()
		v.fetched++
	}
}

func (v *vectorizer) invoke(f *types.Func, args []value) []value {
	outer := v.variables
	defer func() { v.variables = outer }()
	v.variables = map[types.Object]value{}
	for i, p := range parameters(f) {
		v.define(p, args[i])
	}
	for result := range f.Signature().Results().Variables() {
		v.define(result, v.zero(result.Type()))
	}
	list := v.bodies[f].Body.List
	end, returns := list[len(list)-1].(*ast.ReturnStmt)
	if !returns {
		v.statements(list)
		return nil
	}
	v.statements(list[:len(list)-1])
	return v.values(end.Results)
}

func (v *vectorizer) define(name types.Object, x value) {
	if x.words != nil && x.known == nil {
		x = value{place: place{registers: append([]word(nil), x.words...), depth: len(v.conditions)}}
	}
	v.variables[name] = x
}

func (v *vectorizer) values(list []ast.Expr) (all []value) {
	for _, e := range list {
		if is[*types.Tuple](v.info.TypeOf(e)) {
			return v.call(e.(*ast.CallExpr))
		}
		all = append(all, v.expr(e))
	}
	return all
}

func (v *vectorizer) statements(list []ast.Stmt) {
	for _, s := range list {
		v.statement(s)
	}
}

func (v *vectorizer) statement(s ast.Stmt) {
	switch s := s.(type) {
	case nil:
	case *ast.BlockStmt:
		v.statements(s.List)
	case *ast.ExprStmt:
		v.call(s.X.(*ast.CallExpr))
	case *ast.DeclStmt:
		for _, spec := range s.Decl.(*ast.GenDecl).Specs {
			for _, name := range spec.(*ast.ValueSpec).Names {
				if variable, ok := v.info.Defs[name].(*types.Var); ok && spec.(*ast.ValueSpec).Values == nil {
					v.define(variable, v.zero(variable.Type()))
				}
			}
		}
	case *ast.AssignStmt:
		values := v.values(s.Rhs)
		if s.Tok != token.DEFINE && s.Tok != token.ASSIGN {
			values[0] = v.binary(s, operator(s.Tok), v.info.TypeOf(s.Lhs[0]), v.expr(s.Lhs[0]), values[0])
		}
		for i, e := range s.Lhs {
			if name, _ := e.(*ast.Ident); name != nil && s.Tok == token.DEFINE && v.info.Defs[name] != nil {
				v.define(v.info.Defs[name], values[i])
			} else if name == nil || name.Name != "_" {
				v.store(v.place(e), values[i].words)
			}
		}
	case *ast.RangeStmt:
		for i := range *v.expr(s.X).known {
			if s.Key != nil {
				v.define(v.info.Defs[s.Key.(*ast.Ident)], v.integer(i))
			}
			v.statement(s.Body)
		}
	case *ast.IfStmt:
		v.statement(s.Init)
		condition := v.expr(s.Cond).words[0].mask
		v.under(condition, s.Body)
		if s.Else != nil {
			v.under(condition.Not(), s.Else)
		}
	default:
		panic(v.unsupported(s))
	}
}

func (v *vectorizer) under(condition simd.Mask, s ast.Stmt) {
	outer := len(v.conditions)
	if outer > 0 {
		condition = condition.And(v.conditions[outer-1])
	}
	v.conditions = append(v.conditions, condition)
	v.statement(s)
	v.conditions = v.conditions[:outer]
}
