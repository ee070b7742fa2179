package main

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"strings"
)

// load returns the packages that users can import, as the compiler sees them. Those of the examples are for
// reading and copying, and promise nothing.
func load() ([]*types.Package, error) {
	list := exec.Command("go", "list", "-export", "-deps", "-f", "{{.ImportPath}}\t{{.Export}}\t{{.Name}}\t{{.DepOnly}}", "./...")
	list.Stderr = os.Stderr
	out, err := list.Output()
	if err != nil {
		return nil, err
	}
	exports := map[string]string{}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	var public []*types.Package
	for line := range strings.Lines(string(out)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		path, name, foreign := fields[0], fields[2], fields[3] == "true"
		exports[path] = fields[1]
		if onlyTests := fields[1] == ""; onlyTests || foreign || name == "main" || strings.Contains(path+"/", "/internal/") || strings.Contains(path, "/examples/") {
			continue
		}
		p, err := compiled.Import(path)
		if err != nil {
			return nil, err
		}
		public = append(public, p)
	}
	return public, nil
}
