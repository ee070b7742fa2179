package sparse

import (
	"fmt"
	"slices"
	"strings"
)

// A Format says how a Matrix Market file lists its values.
type Format int

// The formats.
const (
	Coordinate Format = iota // each entry with its row and column
	Array                    // every element, column by column
)

// A Field is the type of a Matrix Market file's values.
type Field int

// The fields.
const (
	Real    Field = iota
	Integer       // whole numbers
	Pattern       // no values: each entry reads as 1
)

// A Symmetry says which part of its matrix a Matrix Market file holds.
type Symmetry int

// The symmetries.
const (
	General       Symmetry = iota // all of it
	Symmetric                     // the lower triangle of a matrix that equals its transpose
	SkewSymmetric                 // what is below the diagonal of a matrix that equals minus its transpose
)

// The words of the banner, in the order of the constants.
var (
	formatNames   = []string{"coordinate", "array"}
	fieldNames    = []string{"real", "integer", "pattern"}
	symmetryNames = []string{"general", "symmetric", "skew-symmetric"}
)

// A banner is what a file's first line says.
type banner struct {
	format   Format
	field    Field
	symmetry Symmetry
}

func (b banner) String() string {
	return "%%MatrixMarket matrix " + formatNames[b.format] + " " + fieldNames[b.field] + " " + symmetryNames[b.symmetry]
}

// synonyms rewrites the words that some programs use. A real Hermitian matrix is symmetric.
var synonyms = map[string]string{
	"double": "real", "unsigned-integer": "integer", "hermitian": "symmetric", "skew_symmetric": "skew-symmetric",
}

func parseBanner(line string) (banner, error) {
	words := strings.Fields(strings.ToLower(strings.TrimLeft(line, "% \t")))
	if len(words) == 4 {
		words = append(words, "general")
	}
	if len(words) < 5 || words[0] != "matrixmarket" || words[1] != "matrix" {
		return banner{}, fmt.Errorf("found %.60q, want a banner such as %q", line, banner{})
	}
	if words[3] == "complex" {
		return banner{}, fmt.Errorf("the matrix is complex, want one of: %s", strings.Join(fieldNames, ", "))
	}
	var found [3]int
	for i, names := range [][]string{formatNames, fieldNames, symmetryNames} {
		word := words[2+i]
		found[i] = max(slices.Index(names, word), slices.Index(names, synonyms[word]))
		if found[i] < 0 {
			return banner{}, fmt.Errorf("the banner has %.40q, want one of: %s", word, strings.Join(names, ", "))
		}
	}
	b := banner{Format(found[0]), Field(found[1]), Symmetry(found[2])}
	if b == (banner{Coordinate, Pattern, SkewSymmetric}) { // the format has no such file, but SciPy writes it
		return b, nil
	}
	return b, b.check()
}

func (b banner) check() error {
	switch {
	case uint(b.format) > uint(Array) || uint(b.field) > uint(Pattern) || uint(b.symmetry) > uint(SkewSymmetric):
		return fmt.Errorf("format %d, field %d and symmetry %d are not all known", b.format, b.field, b.symmetry)
	case b.field == Pattern && (b.format == Array || b.symmetry == SkewSymmetric):
		return fmt.Errorf("a pattern cannot be %s %s", formatNames[b.format], symmetryNames[b.symmetry])
	}
	return nil
}

// firstRow returns the first row that a file holds of the column.
func (b banner) firstRow(column int) int {
	switch b.symmetry {
	case Symmetric:
		return column
	case SkewSymmetric:
		return column + 1
	}
	return 0
}

// mirrored returns the element across the diagonal from v.
func mirrored[T Float](s Symmetry, v T) T {
	if s == SkewSymmetric {
		return -v
	}
	return v
}
