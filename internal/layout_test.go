// Package internal holds only the test of the import rule.
package internal

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

// below lists the packages that the kernels build on. Every other public package is a kernel package.
var below = []string{"backend", "cluster", "geom"}

// above lists the folders of internal that may import a kernel package.
var above = []string{"measure", "testkit", "cmd"}

const module = "github.com/throughput/throughput/"

// Tests are exempt, as are the programs and the nested modules, which lie above everything.
func TestImportsRunOneWay(t *testing.T) {
	files := 0
	err := fs.WalkDir(os.DirFS(".."), ".", func(name string, _ fs.DirEntry, err error) error {
		from := strings.Split(name, "/")
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") ||
			slices.Contains([]string{"asm", "bench", "cmd", "examples"}, from[0]) || from[0] == "internal" && slices.Contains(above, from[1]) {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../"+name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		files++
		for _, spec := range file.Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
			to := strings.Split(imported, "/")
			switch {
			case !ours:
			case to[0] == "internal" && slices.Contains(above, to[1]):
				t.Errorf("%s imports %s, which lies above the kernels", name, imported)
			case to[0] != "internal" && !slices.Contains(below, to[0]) && (from[0] == "internal" || slices.Contains(below, from[0])):
				t.Errorf("%s lies below the kernels, and imports %s", name, imported)
			}
		}
		return nil
	})
	if err != nil || files == 0 {
		t.Fatalf("read %d files: %v", files, err)
	}
}
