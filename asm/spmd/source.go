// Package spmd compiles functions that handle one item, written in a subset of Go, into OpenCL C and into SIMD code with
// an item in each lane. The Go itself is the portable form, so one text serves every backend.
//
// The subset has 32-bit numbers, structs, arrays, pointers that are never reassigned, and slices, which stand for global
// memory and are only indexed and sliced. It has no closures, recursion or allocation. A float64 is taken as a float32. [Program.Vectorize]
// lists its own, narrower limits.
package spmd

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	module = "github.com/throughput/throughput/"
	root   = "../../.." // of the repository, from a generator's folder
)

// A Source is a type-checked package, with the packages of this module that it imports.
type Source struct {
	files    *token.FileSet
	info     types.Info
	standard types.Importer
	packages map[string]*types.Package
	bodies   map[*types.Func]*ast.FuncDecl
	main     *types.Package
}

// Load reads the package at a path from the root of the repository.
func Load(path string) *Source {
	s := &Source{files: token.NewFileSet(), packages: map[string]*types.Package{}, bodies: map[*types.Func]*ast.FuncDecl{}}
	s.standard = importer.ForCompiler(s.files, "source", nil)
	s.info = types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{},
		Uses: map[*ast.Ident]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
	}
	goroot, err := exec.Command("go", "env", "GOROOT").Output() // a program built with -trimpath does not know it
	if err != nil {
		log.Fatal(err)
	}
	build.Default.GOROOT = strings.TrimSpace(string(goroot))
	if s.main, err = s.Import(module + path); err != nil {
		log.Fatal(err)
	}
	return s
}

// Import implements [types.Importer].
func (s *Source) Import(path string) (*types.Package, error) {
	folder, ours := strings.CutPrefix(path, module)
	if !ours {
		return s.standard.Import(path)
	}
	if p := s.packages[path]; p != nil {
		return p, nil
	}
	listing, err := build.ImportDir(filepath.Join(root, folder), 0)
	if err != nil {
		return nil, err
	}
	var files []*ast.File
	for _, name := range listing.GoFiles {
		file, err := parser.ParseFile(s.files, filepath.Join(listing.Dir, name), nil, 0)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	if s.packages[path], err = (&types.Config{Importer: s}).Check(path, s.files, files, &s.info); err != nil {
		return nil, err
	}
	for _, file := range files {
		for _, d := range file.Decls {
			if f, ok := d.(*ast.FuncDecl); ok {
				s.bodies[s.info.Defs[f.Name].(*types.Func)] = f
			}
		}
	}
	return s.packages[path], nil
}

// function finds "Name" or "Type.Method" in the main package.
func (s *Source) function(name string) *types.Func {
	first, method, isMethod := strings.Cut(name, ".")
	found := s.main.Scope().Lookup(first)
	if found != nil && isMethod {
		found, _, _ = types.LookupFieldOrMethod(found.Type(), true, s.main, method)
	}
	if found == nil {
		log.Fatalf("%s has no function %s", s.main.Path(), name)
	}
	return found.(*types.Func)
}

// unsupported describes syntax that is outside the subset, for a panic.
func (s *Source) unsupported(n ast.Node) string {
	return fmt.Sprintf("%s: spmd does not support this %T", s.files.Position(n.Pos()), n)
}

// callee returns the function or built-in that a call names, and its arguments, beginning with any receiver.
func (s *Source) callee(call *ast.CallExpr) (types.Object, []ast.Expr) {
	if f, ok := call.Fun.(*ast.SelectorExpr); ok {
		method := s.info.Selections[f]
		if method == nil {
			return s.info.Uses[f.Sel], call.Args
		}
		if len(method.Index()) > 1 {
			panic(s.unsupported(f))
		}
		return method.Obj(), append([]ast.Expr{f.X}, call.Args...)
	}
	return s.info.Uses[call.Fun.(*ast.Ident)], call.Args
}

// parameters returns a function's parameters, beginning with any receiver.
func parameters(f *types.Func) (all []*types.Var) {
	if receiver := f.Signature().Recv(); receiver != nil {
		all = append(all, receiver)
	}
	for p := range f.Signature().Params().Variables() {
		all = append(all, p)
	}
	return all
}

func qualified(o types.Object) string {
	if o.Pkg() == nil {
		return o.Name()
	}
	return o.Pkg().Name() + "." + o.Name()
}

func is[T types.Type](t types.Type) bool {
	_, ok := t.Underlying().(T)
	return ok
}

func isFloat(t types.Type) bool {
	b, ok := t.Underlying().(*types.Basic)
	return ok && b.Info()&types.IsFloat != 0
}

// pointee returns what t points to, or t if it is no pointer.
func pointee(t types.Type) types.Type {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		return p.Elem()
	}
	return t
}

// words returns the size of a type in 32-bit words.
func words(t types.Type) int {
	switch t := t.Underlying().(type) {
	case *types.Struct:
		return fieldOffset(t, t.NumFields())
	case *types.Array:
		return int(t.Len()) * words(t.Elem())
	}
	return 1
}

func fieldOffset(t *types.Struct, field int) (offset int) {
	for i := range field {
		offset += words(t.Field(i).Type())
	}
	return offset
}

// fieldOf returns which field element i of a struct's literal sets, and to what.
func fieldOf(t *types.Struct, i int, element ast.Expr) (int, ast.Expr) {
	pair, keyed := element.(*ast.KeyValueExpr)
	if !keyed {
		return i, element
	}
	for i = 0; t.Field(i).Name() != pair.Key.(*ast.Ident).Name; i++ {
	}
	return i, pair.Value
}

// operator returns the operator of an assignment such as +=.
func operator(assignment token.Token) token.Token { return assignment - token.ADD_ASSIGN + token.ADD }
