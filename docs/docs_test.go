// Package docs_test holds the manual to the code: its snippets, its commands and its links.
package docs_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var repository = os.DirFS("..")

// read returns the text of each file whose name has the suffix.
func read(t *testing.T, suffix string) map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(repository, ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && name != "." && strings.HasPrefix(d.Name(), "."):
			return fs.SkipDir
		case strings.HasSuffix(name, suffix):
			text, err := fs.ReadFile(repository, name)
			files[name] = strings.ReplaceAll(string(text), "\r\n", "\n")
			return err
		}
		return nil
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d files that end in %s: %v", len(files), suffix, err)
	}
	return files
}

var (
	goBlock     = regexp.MustCompile("(?s)```go\n(.*?)```")
	anyBlock    = regexp.MustCompile("(?s)```.*?```")
	exampleFunc = regexp.MustCompile(`(?s)\nfunc Example\w*\(\) \{\n(.*?)\n\}\n`)
	comment     = regexp.MustCompile(`(^|\s)// .*`)
	checkedCall = regexp.MustCompile(`^if err := (.*); err != nil \{$`)
)

// statements returns the lines of some code without comments, imports and spacing. A call has the same form whether or
// not its error is checked, since the manual leaves the checks out.
func statements(code string) (lines []string) {
	for line := range strings.Lines(code) {
		line = strings.Join(strings.Fields(comment.ReplaceAllString(line, "")), " ")
		line = checkedCall.ReplaceAllString(line, "err = $1")
		if line != "" && !strings.HasPrefix(line, "import ") {
			lines = append(lines, strings.Replace(line, "err := ", "err = ", 1))
		}
	}
	return lines
}

// excerpted returns how many of the snippet's first lines stand in the example in that order.
func excerpted(snippet, example []string) (n int) {
	for _, line := range example {
		if n < len(snippet) && line == snippet[n] {
			n++
		}
	}
	return n
}

func TestSnippetsAreFromExamples(t *testing.T) {
	var examples [][]string
	for name, source := range read(t, ".go") {
		if strings.HasPrefix(name, "asm/kernel/") { // the builder's examples are its kernels
			examples = append(examples, statements(source))
		}
		for _, match := range exampleFunc.FindAllStringSubmatch(source, -1) {
			examples = append(examples, statements(match[1]))
		}
	}
	for page, text := range read(t, ".md") {
		for _, match := range goBlock.FindAllStringSubmatch(text, -1) {
			snippet, most := statements(match[1]), 0
			for _, example := range examples {
				most = max(most, excerpted(snippet, example))
			}
			if most < len(snippet) {
				t.Errorf("%s: no Example function goes on from the snippet's first %d lines with: %s", page, most, snippet[most])
			}
		}
	}
}

func TestCommandsHaveTheirFlags(t *testing.T) {
	command := regexp.MustCompile("go run (?:-tags \\S+ )?\\./((?:examples|cmd)/\\w+)([^#`\n]*)")
	flags, sources := regexp.MustCompile(` -([a-z]+)`), read(t, ".go")
	for page, text := range read(t, ".md") {
		for _, match := range command.FindAllStringSubmatch(text, -1) {
			var program string
			for name, source := range sources {
				if folder := path.Dir(name); (folder == match[1] || folder == "bench/"+match[1]) && !strings.HasSuffix(name, "_test.go") {
					program += source
				}
			}
			if strings.Contains(program, "harness.Main") {
				program += sources["bench/harness/harness.go"]
			}
			if program == "" {
				t.Errorf("%s: there is no %s", page, match[1])
			}
			for _, flag := range flags.FindAllStringSubmatch(match[2], -1) {
				if !strings.Contains(program, `"`+flag[1]+`"`) {
					t.Errorf("%s: %s has no flag -%s", page, match[1], flag[1])
				}
			}
		}
	}
}

// anchors returns those of a page's headings, as GitHub makes them.
func anchors(text string) (all []string) {
	dropped := regexp.MustCompile(`[^\pL\pN -]`)
	for _, match := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(anyBlock.ReplaceAllString(text, ""), -1) {
		all = append(all, strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return all
}

func TestLinksLeadSomewhere(t *testing.T) {
	link, pages := regexp.MustCompile(`(?:\]\(|src=")([^)": ]+)[)"]`), read(t, ".md")
	code := regexp.MustCompile("`[^`]*`")
	for page, text := range pages {
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(anyBlock.ReplaceAllString(text, ""), ""), -1) {
			name, anchor, _ := strings.Cut(match[1], "#")
			target := page
			if name != "" {
				target = path.Join(path.Dir(page), name)
			}
			if _, err := fs.Stat(repository, target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchors(pages[target]), anchor) {
				t.Errorf("%s: %s has no heading #%s", page, target, anchor)
			}
		}
	}
}
