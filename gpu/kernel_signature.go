package gpu

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/throughput/throughput/internal/dev"
)

// A driver checks at most the size of an argument, so it takes a float for an int, and a number for a buffer. It can
// describe parameters only from OpenCL 1.2 on, and not those of a cached program. So they are read from the source.
// A macro or a typedef is followed only if it is the one definition of a name, as a number type.

// A parameter is what a kernel's source says of one.
type parameter struct {
	text   string
	kinds  []argKind // that suit it; nil if unknown
	number string    // the OpenCL name of its number type, or that of its lanes; empty if unknown
	lanes  int       // 1 for a scalar
}

const numberType = `(?:unsigned\s+|u)?(?:char|short|int|long|float|double)\d*`

// withPlainTypes replaces the names in a parameter that the code defines.
func withPlainTypes(text, code string) string {
	return regexp.MustCompile(`\w+`).ReplaceAllStringFunc(text, func(name string) string {
		definitions := regexp.MustCompile(`#\s*define\s+`+name+`\b(.*)|\btypedef\b([^;]*)\b`+name+`\s*;`).FindAllStringSubmatch(code, 2)
		switch isNumber := regexp.MustCompile(`^\s*` + numberType + `\s*$`).MatchString; {
		case len(definitions) == 0:
		case isNumber(name):
			return "unknown" // such a macro is usually under an #if
		case len(definitions) == 1 && isNumber(definitions[0][1]+definitions[0][2]):
			return definitions[0][1] + definitions[0][2]
		}
		return name
	})
}

// parametersOf returns nil unless the source has one plain definition of the kernel.
func parametersOf(source, name string) (all []parameter) {
	code := regexp.MustCompile(`//.*|/\*(?s:.*?)\*/`).ReplaceAllString(source, " ")
	definition, err := regexp.Compile(`\bvoid\s+` + regexp.QuoteMeta(name) + `\s*\(([^()#]*)\)\s*\{`)
	if err != nil {
		return nil
	}
	found := definition.FindAllStringSubmatch(code, 2)
	if len(found) != 1 {
		return nil
	}
	for text := range strings.SplitSeq(found[0][1], ",") {
		all = append(all, parseParameter(text, code))
	}
	return all
}

func parseParameter(text, code string) parameter {
	p := parameter{text: strings.Join(strings.Fields(text), " ")}
	pointee, _, pointer := strings.Cut(strings.ReplaceAll(withPlainTypes(text, code), "[", "*"), "*")
	words := strings.Fields(strings.ReplaceAll(pointee, "__", ""))
	has := func(word string) bool { return slices.Contains(words, word) }
	for _, word := range words {
		lane := strings.TrimRight(word, "0123456789")
		if slices.Contains(strings.Fields("char uchar short ushort int uint long ulong float double"), lane) {
			lanes, _ := strconv.Atoi(word[len(lane):]) // 0 for a scalar
			p.number, p.lanes = lane, max(lanes, 1)
			break
		}
	}
	if has("unsigned") && p.number != "" {
		p.number = "u" + p.number
	}
	switch {
	case !pointer && p.number != "":
		p.kinds = []argKind{valueArg}
	case !pointer:
	case has("local"):
		p.kinds = []argKind{localArg}
	case has("constant") || has("const"):
		p.kinds = []argKind{inArg}
	case has("global") && p.number != "":
		p.kinds = []argKind{outArg, inOutArg}
	case has("global"): // a typedef may hold the const
		p.kinds = []argKind{inArg, outArg, inOutArg}
	}
	return p
}

func (p parameter) check(call *dev.Call, a Arg) {
	switch {
	case a.kind == noArg:
	case p.kinds != nil && !slices.Contains(p.kinds, a.kind):
		call.Invalid("the parameter %q takes one of %v, not %v; a pointer that is only read is declared const", p.text, p.kinds, a.kind)
	case p.number != "" && numberName(a.element) != "" && numberName(a.element) != p.number:
		call.Invalid("the parameter %q was given %v, which is OpenCL's %s", p.text, a.element, numberName(a.element))
	case p.number == "" || numberName(a.element) == "":
	case p.lanes == 3 && lanesOf(a.element) == 3:
		call.Invalid("the parameter %q was given %v; a vector of three takes the room of four", p.text, a.element)
	case a.kind == valueArg && lanesOf(a.element) != p.lanes && (p.lanes != 3 || lanesOf(a.element) != 4):
		call.Invalid("the parameter %q was given %v, which has another size", p.text, a.element)
	}
}

// lanesOf returns how many numbers a type that is no struct consists of.
func lanesOf(t reflect.Type) int {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() * lanesOf(t.Elem())
	case reflect.Complex64, reflect.Complex128:
		return 2
	}
	return 1
}

// numberName returns the OpenCL name of the numbers that a type consists of, or nothing for a struct.
func numberName(t reflect.Type) string {
	integer := map[uintptr]string{1: "char", 2: "short", 4: "int", 8: "long"}[t.Size()]
	switch kind := t.Kind(); {
	case kind == reflect.Array:
		return numberName(t.Elem())
	case kind == reflect.Float32 || kind == reflect.Complex64:
		return "float"
	case kind == reflect.Float64 || kind == reflect.Complex128:
		return "double"
	case kind >= reflect.Int && kind <= reflect.Int64:
		return integer
	case kind >= reflect.Uint && kind <= reflect.Uintptr:
		return "u" + integer
	}
	return ""
}
