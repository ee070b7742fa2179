package lbm

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/dev/input"
	"github.com/throughput/throughput/internal/scratch"
)

const (
	maxTriangles = 1 << 24

	// A binary file is a header of 80 bytes and a count, and for each triangle a normal, three vertices and two bytes.
	stlHeadBytes     = 84
	stlTriangleBytes = 50

	maxSTLLine = 1 << 16
)

// ReadSTL reads a binary or text STL file, which may be compressed with gzip or bzip2. It ignores normals and colours,
// and joins the solids of a text file into one mesh.
//
// A malformed file is backend.ErrInvalid, with the line or triangle. One of more than 2²⁴ triangles is
// backend.ErrOutOfMemory. Memory grows with what the file holds, whatever its header says: 36 bytes a triangle.
func ReadSTL(r io.Reader) (m Surface, err error) {
	const op = "lbm.ReadSTL"
	defer dev.Recover(op, &err)
	if m, err = readSTL(r); err == nil && len(m) == 0 {
		err = malformed("the file has no triangles")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", op, err)
	}
	return m, nil
}

func malformed(format string, args ...any) error {
	return fmt.Errorf("%w: %s", dev.ErrInvalid, fmt.Sprintf(format, args...))
}

func readSTL(r io.Reader) (Surface, error) {
	file, err := input.New(r, 0)
	if err != nil {
		return nil, err
	}
	contents, err := file.Decoded()
	if err != nil {
		return nil, err
	}
	in := bufio.NewReader(contents)
	head, err := in.Peek(stlHeadBytes)
	if err != nil && err != io.EOF {
		return nil, err
	}
	// The header of a binary file may begin with "solid" too. But the top byte of its count is no character of a text.
	if len(head) == stlHeadBytes && head[stlHeadBytes-1] < '\t' {
		return readBinarySTL(in)
	}
	return readTextSTL(in)
}

func readBinarySTL(in *bufio.Reader) (m Surface, err error) {
	var record [stlHeadBytes]byte
	if _, err := io.ReadFull(in, record[:]); err != nil {
		return nil, err
	}
	count := littleEndian.Uint32(record[stlHeadBytes-4:])
	if count > maxTriangles {
		return nil, tooManyTriangles()
	}
	for {
		_, err := io.ReadFull(in, record[:stlTriangleBytes])
		ended := err == io.EOF || errors.Is(err, io.ErrUnexpectedEOF)
		switch {
		case err != nil && !ended:
			return nil, err
		case ended && len(m) < int(count):
			return nil, malformed("the file is truncated: its header promises %d triangles, and it holds %d", count, len(m))
		case ended:
			return m, nil // some programs add a few bytes
		case len(m) == int(count):
			if strings.Trim(string(record[:stlTriangleBytes]), "\x00") == "" {
				return m, nil // or pad the file with zeros
			}
			return nil, malformed("the file holds more than the %d triangles that its header promises", count)
		}
		var t [3]geom.Vec3
		number := func(n int) float32 { return math.Float32frombits(littleEndian.Uint32(record[4*n:])) }
		for v := range t {
			if t[v] = geom.V(number(3*v+3), number(3*v+4), number(3*v+5)); !t[v].IsFinite() {
				return nil, malformed("triangle %d has the vertex %v", len(m)+1, t[v])
			}
		}
		m = scratch.Append(m, t)
	}
}

func tooManyTriangles() error {
	return fmt.Errorf("%w: the mesh has more than the limit of %d triangles; simplify it", dev.ErrOutOfMemory, maxTriangles)
}

// An stlParser takes a text file line by line.
type stlParser struct {
	mesh             Surface
	inSolid, inFacet bool
	vertices         []geom.Vec3 // of the facet
}

func readTextSTL(in io.Reader) (Surface, error) {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxSTLLine)
	lines.Split(input.SplitLine)
	var p stlParser
	number := 1
	for ; lines.Scan(); number++ {
		const endOfFile = "\x1a" // as DOS marks it
		if err := p.line(strings.Fields(input.Plain(strings.Trim(lines.Text(), endOfFile+"\x00")))); err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, malformed("line %d is longer than %d bytes; this is no STL file", number, maxSTLLine)
	case err != nil:
		return nil, err
	case p.inSolid:
		return nil, malformed("the file is truncated: it ends at line %d without \"endsolid\"", number-1)
	}
	return p.mesh, nil
}

func (p *stlParser) line(words []string) error {
	if len(words) == 0 {
		return nil
	}
	switch keyword := strings.ToLower(words[0]); {
	case !p.inSolid && keyword == "solid":
		p.inSolid = true
	case !p.inSolid:
		return malformed("it has %.40q where an STL file has \"solid\"", words[0])
	case !p.inFacet && keyword == "facet":
		p.inFacet, p.vertices = true, p.vertices[:0]
	case !p.inFacet && (keyword == "endsolid" || keyword == "end"):
		p.inSolid = false
	case !p.inFacet && keyword == "color":
	case !p.inFacet:
		return malformed("it has %.40q in place of \"facet\" or \"endsolid\"", words[0])
	case keyword == "outer" || keyword == "endloop":
	case keyword == "vertex":
		return p.vertex(words[1:])
	case keyword != "endfacet":
		return malformed("it has %.40q in place of \"vertex\" or \"endfacet\"", words[0])
	case len(p.vertices) < 3:
		return malformed("the facet has %d vertices, and needs 3", len(p.vertices))
	case len(p.mesh) == maxTriangles:
		return tooManyTriangles()
	default:
		p.mesh, p.inFacet = scratch.Append(p.mesh, [3]geom.Vec3(p.vertices)), false
	}
	return nil
}

func (p *stlParser) vertex(words []string) error {
	if len(p.vertices) == 3 {
		return malformed("the facet has more than 3 vertices; export the mesh as triangles")
	}
	if len(words) != 3 {
		return malformed("the vertex has %d coordinates, and needs 3", len(words))
	}
	var v [3]float32
	for axis, word := range words {
		x, err := strconv.ParseFloat(word, 32)
		if err != nil || math.IsInf(x, 0) || math.IsNaN(x) {
			return malformed("%.40q is no finite number; write numbers such as -1.5e3, with a decimal point", word)
		}
		v[axis] = float32(x)
	}
	p.vertices = append(p.vertices, geom.V(v[0], v[1], v[2]))
	return nil
}
