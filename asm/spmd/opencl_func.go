package spmd

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// A function is a Go function in C. OpenCL C 1.1 has no generic address space, so there is one for each way in which its
// pointers lie in global and private memory.
type function struct {
	*Program
	name    string
	results *types.Tuple
	names   map[types.Object]string
	global  map[types.Object]bool // the pointers into global memory
	uses    map[*types.Var]bool   // the fields that it or its callees select
	body    strings.Builder
	depth   int
	serial  int

	temporaries strings.Builder // the declarations of the structs that its calls return
}

func (p *Program) instantiate(target *types.Func, global []bool) *function {
	name := strings.ReplaceAll(qualified(target), ".", "_")
	if receiver := target.Signature().Recv(); receiver != nil {
		name = p.typeName(pointee(receiver.Type())) + "_" + target.Name()
	}
	for i, g := range global {
		if g {
			name += fmt.Sprint("_global", i)
		}
	}
	if f := p.functions[name]; f != nil {
		return f
	}
	if p.bodies[target] == nil {
		panic("spmd has no source for " + target.FullName())
	}
	f := &function{
		Program: p, name: name, results: target.Signature().Results(), depth: 1,
		names: map[types.Object]string{}, global: map[types.Object]bool{}, uses: map[*types.Var]bool{},
	}
	p.functions[name] = f
	var list []string
	for i, parameter := range parameters(target) {
		list = append(list, f.declare(parameter, global[i]))
	}
	for result := range f.results.Variables() {
		if result.Name() != "" {
			f.line("%s = {0};", f.declare(result, false))
		}
	}
	f.statements(p.bodies[target].Body.List)
	result := f.resultType()
	if f.returnsStruct() {
		result, list = "void", append(list, result+" *result")
	}
	fmt.Fprintf(&p.text, "%s %s(%s) {\n%s%s}\n\n", result, name, strings.Join(list, ", "), &f.temporaries, &f.body)
	return f
}

// returnsStruct reports whether the result goes through a last parameter. A returned struct, once inlined, leaves an
// intrinsic that Oclgrind cannot run.
func (f *function) returnsStruct() bool {
	return f.results.Len() > 1 || f.results.Len() == 1 && !is[*types.Basic](f.results.At(0).Type())
}

func (f *function) resultType() string {
	switch f.results.Len() {
	case 0:
		return "void"
	case 1:
		return f.typeName(f.results.At(0).Type())
	}
	return f.typeName(f.results)
}

func (f *function) line(format string, args ...any) {
	fmt.Fprintf(&f.body, strings.Repeat("\t", f.depth)+format+"\n", args...)
}

// unique numbers a name, which keeps it from hiding another or from being a word of C.
func (f *function) unique(name string) string {
	f.serial++
	return fmt.Sprint(name, "_", f.serial)
}

func (f *function) declaration(t types.Type, global bool, name string) string {
	switch {
	case !is[*types.Pointer](t):
		return f.typeName(t) + " " + name
	case global:
		return "__global " + f.typeName(pointee(t)) + " *" + name
	}
	return f.typeName(pointee(t)) + " *" + name
}

func (f *function) declare(v types.Object, global bool) string {
	f.names[v], f.global[v] = f.unique(v.Name()), global && is[*types.Pointer](v.Type())
	return f.declaration(v.Type(), global, f.names[v])
}

func (f *function) statements(list []ast.Stmt) {
	for _, s := range list {
		f.statement(s)
	}
}

func (f *function) block(head string, list ...ast.Stmt) {
	f.line("%s{", head)
	f.depth++
	f.statements(list)
	f.depth--
	f.line("}")
}

// condition returns e without its outer parentheses, of which clang warns.
func (f *function) condition(e ast.Expr) string {
	text := f.expr(e)
	if _, binary := e.(*ast.BinaryExpr); binary && f.info.Types[e].Value == nil {
		return text[1 : len(text)-1]
	}
	return text
}

func (f *function) statement(s ast.Stmt) {
	switch s := s.(type) {
	case nil:
	case *ast.ExprStmt, *ast.IncDecStmt:
		f.line("%s;", f.simple(s))
	case *ast.AssignStmt:
		f.assign(s)
	case *ast.DeclStmt:
		for _, spec := range s.Decl.(*ast.GenDecl).Specs {
			f.variables(spec.(*ast.ValueSpec))
		}
	case *ast.BlockStmt:
		f.block("", s.List...)
	case *ast.BranchStmt:
		f.line("%s;", s.Tok)
	case *ast.ReturnStmt:
		var values []string
		for _, e := range s.Results {
			values = append(values, f.expr(e))
		}
		switch list := strings.Join(values, ", "); {
		case len(values) > 1:
			f.line("*result = (%s){%s};", f.resultType(), list)
			f.line("return;")
		case f.returnsStruct():
			f.line("*result = %s;", list)
			f.line("return;")
		default:
			f.line("return %s;", list)
		}
	case *ast.IfStmt:
		f.statement(s.Init)
		f.block("if ("+f.condition(s.Cond)+") ", s.Body.List...)
		if s.Else != nil {
			f.block("else ", s.Else)
		}
	case *ast.SwitchStmt:
		f.cases(s)
	case *ast.ForStmt:
		f.statement(s.Init)
		f.block("for (; "+f.condition(s.Cond)+"; "+f.simple(s.Post)+") ", s.Body.List...)
	case *ast.RangeStmt:
		i, end := f.unique("i"), f.unique("end")
		if s.Key != nil {
			f.names[f.info.Defs[s.Key.(*ast.Ident)]] = i
		}
		f.block(fmt.Sprintf("for (int %s = 0, %s = %s; %[1]s < %[2]s; %[1]s++) ", i, end, f.expr(s.X)), s.Body.List...)
	default:
		panic(f.unsupported(s))
	}
}

// simple returns a statement that is one expression in C.
func (f *function) simple(s ast.Stmt) string {
	switch s := s.(type) {
	case nil:
		return ""
	case *ast.ExprStmt:
		return f.expr(s.X)
	case *ast.IncDecStmt:
		return f.expr(s.X) + s.Tok.String()
	case *ast.AssignStmt:
		if len(s.Lhs) == 1 {
			return f.expr(s.Lhs[0]) + " " + s.Tok.String() + " " + f.expr(s.Rhs[0])
		}
	}
	panic(f.unsupported(s))
}

func (f *function) variables(spec *ast.ValueSpec) {
	for i, name := range spec.Names {
		if v, ok := f.info.Defs[name].(*types.Var); ok {
			value := "{0}"
			if spec.Values != nil {
				value = f.expr(spec.Values[i])
			}
			f.line("%s = %s;", f.declare(v, false), value)
		}
	}
}

// cases turns a switch without a tag, whose default comes last and which has no break, into a chain of ifs.
func (f *function) cases(s *ast.SwitchStmt) {
	if s.Tag != nil {
		panic(f.unsupported(s))
	}
	f.statement(s.Init)
	head := ""
	for _, c := range s.Body.List {
		c := c.(*ast.CaseClause)
		if c.List != nil {
			head += "if (" + f.condition(c.List[0]) + ") "
		}
		f.block(head, c.Body...)
		head = "else "
	}
}

func (f *function) assign(s *ast.AssignStmt) {
	values, global := make([]string, len(s.Lhs)), make([]bool, len(s.Lhs))
	for i, e := range s.Rhs {
		values[i], global[i] = f.expr(e), f.isGlobal(e)
		if len(s.Lhs) > 1 {
			temporary := f.unique("value")
			f.line("%s = %s;", f.declaration(f.info.TypeOf(e), global[i], temporary), values[i])
			values[i] = temporary
		}
	}
	for i, tuple := 0, values[0]; len(s.Rhs) < len(s.Lhs) && i < len(values); i++ {
		values[i] = fmt.Sprint(tuple, ".r", i)
	}
	for i, e := range s.Lhs {
		switch name, _ := e.(*ast.Ident); {
		case name != nil && name.Name == "_":
		case s.Tok != token.DEFINE:
			f.line("%s %s %s;", f.expr(e), s.Tok, values[i])
		case f.info.Defs[name] != nil:
			f.line("%s = %s;", f.declare(f.info.Defs[name], global[i]), values[i])
		default:
			f.line("%s = %s;", f.expr(e), values[i])
		}
	}
}
