package spmd

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strconv"
	"strings"
)

// builtIns are the functions that OpenCL C has itself.
var builtIns = map[string]string{
	"math.Sqrt": "sqrt(%s)", "math.Atan2": "atan2(%s)", "math.Float32bits": "as_uint(%s)", "math.Float32frombits": "as_float(%s)",
	"lane.Abs": "fabs(%s)", "lane.AtomicAdd": "atomic_add(%s)", "lane.AtomicMin": "atomic_min(%s)", "lane.AtomicOr": "atomic_or(%s)",
	"lane.AtomicReplace": "atomic_cmpxchg(%s)", "lane.AtomicLoad": "atomic_or(%s, 0)", "lane.LowestBit": "(31 - (int)clz(%[1]s & -%[1]s))",
}

// typeName returns a type's name in C, and defines it if it is new. An array is wrapped in a struct, to be copied as in Go.
func (p *Program) typeName(t types.Type) string {
	var name, fields string
	switch u := t.Underlying().(type) {
	case *types.Basic:
		switch {
		case isFloat(u):
			return "float"
		case u.Kind() == types.Uint32:
			return "uint"
		}
		return "int"
	case *types.Slice:
		if holdsPadded(u.Elem()) {
			panic(fmt.Sprint(u.Elem(), " holds a padded struct, so its layout in OpenCL C may not be Go's"))
		}
		return "__global " + p.typeName(u.Elem()) + " *"
	case *types.Array:
		name, fields = fmt.Sprintf("%s_array%d", p.typeName(u.Elem()), u.Len()), fmt.Sprintf(" %s at[%d];", p.typeName(u.Elem()), u.Len())
	case *types.Tuple:
		name = "results"
		for i := range u.Len() {
			name += "_" + p.typeName(u.At(i).Type())
			fields += fmt.Sprintf(" %s r%d;", p.typeName(u.At(i).Type()), i)
		}
	case *types.Struct:
		name = strings.ReplaceAll(qualified(types.Unalias(t).(*types.Named).Obj()), ".", "_")
		for i := range u.NumFields() {
			fields += fmt.Sprintf(" %s %s;", p.typeName(u.Field(i).Type()), fieldName(u, i))
		}
	default:
		panic(fmt.Sprint("spmd does not support the type ", t))
	}
	if !p.defined[name] {
		p.defined[name] = true
		attribute := ""
		if isPadded(t) {
			attribute = "__attribute__((aligned(16))) "
		}
		fmt.Fprintf(&p.text, "typedef struct {%s } %s%s;\n\n", fields, attribute, name)
	}
	return name
}

// isPadded reports whether a struct ends in a blank field that fills its last 16 bytes. Such a one is aligned in
// OpenCL C, so that a device loads it in whole vectors.
func isPadded(t types.Type) bool {
	s, ok := t.Underlying().(*types.Struct)
	return ok && s.NumFields() > 0 && s.Field(s.NumFields()-1).Name() == "_" && types.SizesFor("gc", "amd64").Sizeof(s)%16 == 0
}

// holdsPadded reports whether a part of t is such a struct.
func holdsPadded(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Array:
		return isPadded(u.Elem()) || holdsPadded(u.Elem())
	case *types.Struct:
		for field := range u.Fields() {
			if isPadded(field.Type()) || holdsPadded(field.Type()) {
				return true
			}
		}
	}
	return false
}

func fieldName(t *types.Struct, i int) string {
	if name := t.Field(i).Name(); name != "_" {
		return name
	}
	return fmt.Sprint("padding", i)
}

func literal(value constant.Value, t types.Type) string {
	switch {
	case value.Kind() == constant.Bool:
		return value.String()
	case isFloat(t):
		x, _ := constant.Float32Val(value)
		return "(" + strconv.FormatFloat(float64(x), 'e', -1, 32) + "f)"
	case t.Underlying().(*types.Basic).Kind() == types.Uint32:
		return value.ExactString() + "u"
	}
	return "(" + constant.ToInt(value).ExactString() + ")"
}

// isGlobal reports whether an addressable expression lies in global memory, or a pointer points there.
func (f *function) isGlobal(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return f.global[f.info.ObjectOf(e)]
	case *ast.IndexExpr:
		return is[*types.Slice](f.info.TypeOf(e.X)) || f.isGlobal(e.X)
	case *ast.SelectorExpr:
		return f.isGlobal(e.X)
	case *ast.StarExpr:
		return f.isGlobal(e.X)
	case *ast.UnaryExpr:
		return f.isGlobal(e.X)
	}
	return false
}

// value is expr, through the pointer if e is one.
func (f *function) value(e ast.Expr) string {
	if is[*types.Pointer](f.info.TypeOf(e)) {
		return "(*" + f.expr(e) + ")"
	}
	return f.expr(e)
}

func (f *function) expr(e ast.Expr) string {
	if known := f.info.Types[e]; known.Value != nil {
		return literal(known.Value, known.Type)
	}
	switch e := e.(type) {
	case *ast.Ident:
		if name, ok := f.names[f.info.ObjectOf(e)]; ok {
			return name
		}
	case *ast.ParenExpr:
		return f.expr(e.X)
	case *ast.StarExpr:
		return f.value(e.X)
	case *ast.UnaryExpr:
		return "(" + strings.ReplaceAll(e.Op.String(), "^", "~") + f.expr(e.X) + ")"
	case *ast.BinaryExpr:
		return "(" + f.expr(e.X) + " " + strings.ReplaceAll(e.Op.String(), token.AND_NOT.String(), "& ~") + " " + f.expr(e.Y) + ")"
	case *ast.IndexExpr:
		if is[*types.Slice](f.info.TypeOf(e.X)) {
			return f.expr(e.X) + "[" + f.expr(e.Index) + "]"
		}
		return f.value(e.X) + ".at[" + f.expr(e.Index) + "]"
	case *ast.SliceExpr:
		if e.Low == nil {
			return f.expr(e.X)
		}
		return "(" + f.expr(e.X) + " + " + f.expr(e.Low) + ")"
	case *ast.SelectorExpr:
		text, t := f.value(e.X), pointee(f.info.TypeOf(e.X))
		for _, i := range f.info.Selections[e].Index() {
			field := t.Underlying().(*types.Struct).Field(i)
			text, t, f.uses[field] = text+"."+field.Name(), field.Type(), true
		}
		return text
	case *ast.CompositeLit:
		return f.composite(e)
	case *ast.CallExpr:
		return f.call(e)
	}
	panic(f.unsupported(e))
}

func (f *function) composite(e *ast.CompositeLit) string {
	t := f.info.TypeOf(e)
	var parts []string
	for i, element := range e.Elts {
		if s, ok := t.Underlying().(*types.Struct); ok {
			field, value := fieldOf(s, i, element)
			parts = append(parts, "."+fieldName(s, field)+" = "+f.expr(value))
		} else {
			parts = append(parts, f.expr(element))
		}
	}
	list := strings.Join(parts, ", ")
	if len(parts) == 0 {
		list = "0"
	} else if is[*types.Array](t) {
		list = "{" + list + "}"
	}
	return "((" + f.typeName(t) + "){" + list + "})"
}

func (f *function) call(e *ast.CallExpr) string {
	if f.info.Types[e.Fun].IsType() {
		return "((" + f.typeName(f.info.TypeOf(e)) + ")" + f.expr(e.Args[0]) + ")"
	}
	callee, args := f.callee(e)
	name := qualified(callee)
	if name == "min" || name == "max" {
		if isFloat(f.info.TypeOf(e)) {
			name = "f" + name
		}
		text := f.expr(args[0])
		for _, arg := range args[1:] {
			text = name + "(" + text + ", " + f.expr(arg) + ")"
		}
		return text
	}
	target, ok := callee.(*types.Func)
	if !ok {
		panic(f.unsupported(e))
	}
	texts, global := make([]string, len(args)), make([]bool, len(args))
	for i, p := range parameters(target) {
		if texts[i] = f.value(args[i]); is[*types.Pointer](p.Type()) {
			texts[i], global[i] = "&"+texts[i], f.isGlobal(args[i])
		}
	}
	if form, ok := builtIns[name]; ok {
		return fmt.Sprintf(form, strings.Join(texts, ", "))
	}
	instance := f.instantiate(target, global)
	for field := range instance.uses {
		f.uses[field] = true
	}
	if instance.returnsStruct() {
		result := f.unique("result")
		fmt.Fprintf(&f.temporaries, "\t%s %s;\n", instance.resultType(), result)
		return fmt.Sprintf("(%s(%s), %s)", instance.name, strings.Join(append(texts, "&"+result), ", "), result)
	}
	return instance.name + "(" + strings.Join(texts, ", ") + ")"
}
