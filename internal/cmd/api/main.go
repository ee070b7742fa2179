// Command api guards the library's promise that a program which compiles goes on compiling. Run it in the module's root.
//
//	go run ./internal/cmd/api          checks the code against api.txt
//	go run ./internal/cmd/api -add     enters what is new in api.txt
//
// A line of api.txt that the code no longer has is an error either way.
// golang.org/x/exp/apidiff cannot take its place: it accepts a narrowed type constraint, which breaks programs.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
)

const listing = "api.txt"

func main() {
	add := flag.Bool("add", false, "enter new lines in "+listing)
	flag.Parse()
	if err := run(*add); err != nil {
		fmt.Fprintln(os.Stderr, "api:", err)
		os.Exit(1)
	}
}

func run(add bool) error {
	text, err := os.ReadFile(listing)
	if err != nil {
		return err
	}
	packages, err := load()
	if err != nil {
		return err
	}
	var now []string
	for _, p := range packages {
		now = append(now, describe(p)...)
	}
	slices.Sort(now)
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	if gone := without(promised, now); len(gone) > 0 {
		return errors.New("these were promised, and have gone or changed:\n\t" + strings.Join(gone, "\n\t"))
	}
	if add {
		return os.WriteFile(listing, []byte(strings.Join(now, "\n")+"\n"), 0o666)
	}
	if added := without(now, promised); len(added) > 0 {
		return errors.New("these are new; to promise them, run again with -add:\n\t" + strings.Join(added, "\n\t"))
	}
	return nil
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}
