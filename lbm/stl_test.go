package lbm_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/lbm"
)

var sample = octahedron(1.5, geom.At(0.25, 0, -1e-3))

func binarySTL(header string, count uint32, m lbm.Surface) string {
	file := binary.LittleEndian.AppendUint32(fmt.Appendf(nil, "%-80s", header), count)
	for _, t := range m {
		file, _ = binary.Append(file, binary.LittleEndian, [4]geom.Vec3{{}, t[0], t[1], t[2]})
		file = append(file, 0x12, 0x34)
	}
	return string(file)
}

func textSTL(m lbm.Surface) string {
	text := "solid a part\n"
	for _, t := range m {
		text += "  facet normal 0 0 0\n    outer loop\n"
		for _, v := range t {
			text += fmt.Sprintf("      vertex %v %v %.8e\n", v.X, v.Y, v.Z)
		}
		text += "    endloop\n  endfacet\n"
	}
	return text + "endsolid a part\n"
}

func TestReadSTL(t *testing.T) {
	text, plain := textSTL(sample), binarySTL("", 8, sample)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := io.WriteString(packer, plain)
	testkit.Check(t, errors.Join(err, packer.Close()))
	wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+text)))

	for name, file := range map[string]string{
		"binary":                        plain,
		"binary that begins with solid": binarySTL("solid part\nfacet normal 0 0 1\n", 8, sample),
		"binary that begins with BZ":    binarySTL("BZ-12", 8, sample),
		"binary with a line's end":      plain + "\r\n",
		"binary with padding":           plain + strings.Repeat("\x00", 512),
		"gzip":                          packed.String(),
		"text":                          text,
		"Windows":                       "\ufeff" + strings.ReplaceAll(text, "\n", " \t\r\n\r\n") + "\x1a",
		"CR":                            strings.ReplaceAll(text, "\n", "\r"),
		"UTF-16":                        string(wide),
		"capitals":                      strings.ToUpper(text),
		"no last line's end":            strings.TrimSpace(text),
		"normals that are no numbers":   strings.ReplaceAll(text, "normal 0", "normal -1.#IND"),
		"two solids":                    textSTL(sample[:3]) + textSTL(sample[3:]),
	} {
		if got, err := lbm.ReadSTL(iotest.OneByteReader(strings.NewReader(file))); err != nil || !slices.Equal(got, sample) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestBadSTL(t *testing.T) {
	text := textSTL(sample)
	spoil := func(old, new string) string { return strings.Replace(text, old, new, 1) }
	for phrase, file := range map[string]string{
		"no triangles":                           "solid\nendsolid\n",
		"promises 16777216 triangles":            binarySTL("", 1<<24, sample),
		"more than the 7":                        binarySTL("", 7, sample),
		"triangle 1 has the vertex":              binarySTL("", 1, lbm.Surface{{{X: float32(math.NaN())}}}),
		`line 1: invalid argument: it has "ply"`: "ply\nformat ascii 1.0\n",
		`"1,5" is no finite number`:              spoil("-1.5", "1,5"),
		`"1e39" is no finite number`:             spoil("-1.5", "1e39"),
		"has 2 coordinates":                      spoil("-1.5", ""),
		"more than 3 vertices":                   spoil("endloop", "vertex 0 0 0"),
		"has 2 vertices":                         spoil("vertex", "outer"),
		"line 9":                                 spoil("endfacet", ""),
		"longer than":                            strings.Repeat("a", 1<<17),
	} {
		_, err := lbm.ReadSTL(strings.NewReader(file))
		testkit.Invalid(t, err, phrase)
	}
	for _, file := range []string{text[:strings.Index(text, "endsolid")+2], binarySTL("solid", 8, sample)} {
		for n := range file {
			_, err := lbm.ReadSTL(strings.NewReader(file[:n]))
			testkit.Invalid(t, err)
		}
	}
	if _, err := lbm.ReadSTL(strings.NewReader(binarySTL("", 1<<24+1, nil))); !errors.Is(err, backend.ErrOutOfMemory) {
		t.Errorf("beyond the limit: got %v", err)
	}
	if _, err := lbm.ReadSTL(iotest.ErrReader(io.ErrClosedPipe)); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a reader's error became %v", err)
	}
	_, err := lbm.ReadSTL(nil)
	testkit.Invalid(t, err, "r is nil")
}

// Whatever is read survives writing, and is either refused by Voxelize or gives distances that New accepts.
func FuzzReadSTL(f *testing.F) {
	f.Add(textSTL(sample))
	f.Add(binarySTL("solid", 8, sample))
	f.Fuzz(func(t *testing.T, file string) {
		m, err := lbm.ReadSTL(strings.NewReader(file))
		if err != nil {
			return
		}
		if again, err := lbm.ReadSTL(strings.NewReader(textSTL(m))); err != nil || !slices.Equal(again, m) {
			t.Fatalf("%v became %v, %v", m, again, err)
		}
		lo, hi := m.Bounds()
		body, err := lbm.Voxelize(m, lo, max(hi[0]-lo[0], hi[1]-lo[1], hi[2]-lo[2])/5)
		if err != nil {
			return
		}
		eachCell(6, func(x, y, z int) {
			near(t, "a distance", body.Distance(x, y, z, [3]int{1, -1, 0}), 0.5, 0.5)
			if (min(x, y, z) < 0 || max(x, y, z) > 5) && body.Contains(x, y, z) {
				t.Fatalf("cell (%d, %d, %d) lies outside the bounds", x, y, z)
			}
		})
	})
}
