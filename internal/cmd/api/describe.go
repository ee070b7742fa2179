package main

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

// describe returns a line for each thing in a package that a program can depend on. Parameters' names are not among those.
func describe(p *types.Package) []string {
	d := describer{pkg: p}
	for _, name := range p.Scope().Names() {
		object := p.Scope().Lookup(name)
		if !object.Exported() {
			continue
		}
		switch object := object.(type) {
		case *types.Const:
			d.add(fmt.Sprintf("const %s %s = %s", name, d.text(object.Type()), object.Val().ExactString()))
		case *types.Var:
			d.add("var " + name + " " + d.text(object.Type()))
		case *types.Func:
			d.add("func " + name + d.parameters(object.Signature().TypeParams()) + d.signature(object.Signature()))
		case *types.TypeName:
			d.addType(name, object.Type())
		}
	}
	return d.lines
}

type describer struct {
	pkg   *types.Package
	lines []string
}

func (d *describer) add(line string) { d.lines = append(d.lines, d.pkg.Name()+": "+line) }

func (d *describer) addType(name string, t types.Type) {
	named, ok := t.(*types.Named)
	if !ok {
		d.add("type " + name + " = " + d.text(types.Unalias(t)))
		return
	}
	head := "type " + name + d.parameters(named.TypeParams())
	if s, ok := t.Underlying().(*types.Struct); ok {
		d.addStruct(head, s)
		if types.Comparable(t) && usedByValue(t, s) {
			d.add(head + " is comparable") // so that it cannot gain a slice, map or func, except behind a pointer
		}
	} else {
		d.add(head + " " + d.text(t.Underlying()))
	}
	byValue := types.NewMethodSet(t)
	for m := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if method := m.Obj(); method.Exported() && method.Pkg() == d.pkg {
			receiver := "*" + name
			if byValue.Lookup(d.pkg, method.Name()) != nil {
				receiver = name
			}
			d.add("method (" + receiver + ") " + method.Name() + d.signature(m.Type().(*types.Signature)))
		}
	}
}

// usedByValue reports whether a program has any use for a struct but through a pointer.
func usedByValue(t types.Type, s *types.Struct) bool {
	return types.NewMethodSet(t).Len() > 0 || slices.ContainsFunc(slices.Collect(s.Fields()), (*types.Var).Exported)
}

// addStruct gives each field its own line, so that more may follow. If all are exported a program may list their values
// without names, and then the whole struct is one line.
func (d *describer) addStruct(head string, s *types.Struct) {
	var fields []string
	for f := range s.Fields() {
		if f.Exported() {
			fields = append(fields, f.Name()+" "+d.text(f.Type()))
		}
	}
	if len(fields) == s.NumFields() {
		d.add(head + " struct{ " + strings.Join(fields, "; ") + " }")
		return
	}
	d.add(head + " struct")
	for _, field := range fields {
		d.add(head + " field " + field)
	}
}

func (d *describer) text(t types.Type) string {
	if s, ok := t.(*types.Signature); ok {
		return "func" + d.signature(s)
	}
	return types.TypeString(t, func(p *types.Package) string {
		if p == d.pkg {
			return ""
		}
		return p.Name()
	})
}

func (d *describer) parameters(list *types.TypeParamList) string {
	if list.Len() == 0 {
		return ""
	}
	var all []string
	for p := range list.TypeParams() {
		all = append(all, p.Obj().Name()+" "+d.text(p.Constraint()))
	}
	return "[" + strings.Join(all, ", ") + "]"
}

func (d *describer) signature(s *types.Signature) string {
	list := func(tuple *types.Tuple, variadic bool) string {
		var all []string
		for v := range tuple.Variables() {
			all = append(all, d.text(v.Type()))
		}
		if variadic {
			all[len(all)-1] = "..." + strings.TrimPrefix(all[len(all)-1], "[]")
		}
		return strings.Join(all, ", ")
	}
	text := "(" + list(s.Params(), s.Variadic()) + ")"
	switch s.Results().Len() {
	case 0:
		return text
	case 1:
		return text + " " + list(s.Results(), false)
	}
	return text + " (" + list(s.Results(), false) + ")"
}
