package volume

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func (h nrrdHeader) sizes() (sizes []int, err error) {
	for word := range strings.FieldsSeq(h["sizes"]) {
		n, err := strconv.Atoi(word)
		if err != nil || n < 1 {
			return nil, invalid("sizes is %.60q; each must be a positive whole number", h["sizes"])
		}
		sizes = append(sizes, n)
	}
	if n, err := strconv.Atoi(h["dimension"]); err != nil || n != len(sizes) {
		return nil, invalid("dimension is %.20q, and sizes has %d", h["dimension"], len(sizes))
	}
	return sizes, nil
}

// shape sets the scan's size, spacing, axes and origin.
func (h nrrdHeader) shape(scan *Scan) error {
	sizes, err := h.sizes()
	if err != nil {
		return err
	}
	for _, name := range []string{"spacings", "space directions", "kinds", "axis mins", "axis maxs"} {
		if n := len(h.list(name)); n != 0 && n != len(sizes) {
			return invalid("%s has %d values for %d axes", name, n, len(sizes))
		}
	}
	directions, kinds := h.list("space directions"), h.list("kinds")
	if !slices.ContainsFunc(directions, func(d string) bool { return d != "none" }) {
		directions = nil // they say nothing, and spacings may
	}

	var axes []int // those in space
	for a, n := range sizes {
		spatial := (len(directions) == 0 || directions[a] != "none") &&
			(len(kinds) == 0 || slices.Contains([]string{"domain", "space", "???", "none"}, kinds[a]))
		if spare := len(axes)+len(sizes)-a > 3; spatial && !(spare && n == 1) && len(axes) < 3 {
			axes = append(axes, a)
		} else if n > 1 {
			return unsupported("sizes is %q, and axis %d holds colours, vectors or a series; save one volume of single numbers", h["sizes"], a)
		}
	}

	scan.size = [3]int{1, 1, 1}
	edges := [3]vector{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
	var origin vector
	for i, a := range axes {
		scan.size[i] = sizes[a]
		if len(directions) > 0 {
			scan.Reversed = h.reversed()
			edges[i], err = parseVector(directions[a])
			edges[i] = edges[i].negating(scan.Reversed)
		} else {
			edges[i][i], err = h.spacing(a, sizes[a])
			origin[i] = h.firstCentre(a, edges[i][i])
		}
		if err != nil {
			return err
		}
	}
	if text := h.word("spaceorigin"); text != "" {
		if origin, err = parseVector(text); err != nil { // the voxels can still be drawn
			origin = vector{math.NaN(), math.NaN(), math.NaN()}
		}
	}
	scan.Origin = origin.vec3()
	if len(axes) < 3 {
		edges[2] = edges[0].cross(edges[1]).unit().scale(min(edges[0].length(), edges[1].length()))
	}
	if scan.setEdges(edges); !(min(scan.Spacing.X, scan.Spacing.Y, scan.Spacing.Z) > 0 && scan.Spacing.IsFinite()) {
		return invalid("the steps between voxels are %v, which span no volume", edges)
	}
	return nil
}

// spacing returns the step along an axis of n voxels: from spacings, else from the axis's ends, else 1.
func (h nrrdHeader) spacing(axis, n int) (float64, error) {
	word := h.item("spacings", axis)
	spacing, err := strconv.ParseFloat(word, 64)
	if err != nil || spacing == 0 || math.IsInf(spacing, 0) {
		return 0, invalid("a spacing is %.30q; it must be a number other than 0", word)
	}
	if !math.IsNaN(spacing) {
		return spacing, nil
	}
	first, err1 := strconv.ParseFloat(h.item("axis mins", axis), 64)
	last, err2 := strconv.ParseFloat(h.item("axis maxs", axis), 64)
	if err1 != nil || err2 != nil {
		return 0, invalid("axis mins is %.60q and axis maxs %.60q; they must be numbers", h["axismins"], h["axismaxs"])
	}
	if h.endsAtCentres(axis) {
		n--
	}
	if spacing = (last - first) / float64(n); spacing == 0 || !finite(spacing) {
		return 1, nil
	}
	return spacing, nil
}

// endsAtCentres reports whether an axis's ends are its outermost voxels' centres, and not their faces.
func (h nrrdHeader) endsAtCentres(axis int) bool {
	return h.item("centers", axis) == "node" || h.item("centerings", axis) == "node"
}

// firstCentre returns the coordinate of an axis's first voxel, or 0 if the header does not give the axis's ends.
func (h nrrdHeader) firstCentre(axis int, spacing float64) float64 {
	first, err := strconv.ParseFloat(h.item("axis mins", axis), 64)
	switch {
	case err != nil || !finite(first):
		return 0
	case h.endsAtCentres(axis):
		return first
	}
	return first + spacing/2
}

// list returns a field's value for each axis: the vectors in brackets, which may hold spaces, and the words between them.
func (h nrrdHeader) list(name string) []string {
	return regexp.MustCompile(`\([^()]*\)|[^\s(]+|\(`).FindAllString(h.word(strings.ReplaceAll(name, " ", "")), -1)
}

// item returns a field's value for one axis, or nan, which is the format's word for unknown.
func (h nrrdHeader) item(name string, axis int) string {
	if list := h.list(name); axis < len(list) {
		return list[axis]
	}
	return "nan"
}

// parseVector parses one such as (0.5,0,0).
func parseVector(text string) (v vector, err error) {
	for i, word := range strings.Split(strings.Trim(text, "()"), ",") {
		x, err := strconv.ParseFloat(strings.TrimSpace(word), 64)
		if err != nil || !finite(x) {
			return v, invalid("a space direction is %.60q; it must be finite numbers, such as (0.5,0,0)", text)
		}
		if i < len(v) {
			v[i] = x
		}
	}
	return v, nil
}

// reversed returns which coordinates of the header's space run against right, anterior and superior.
func (h nrrdHeader) reversed() [3]bool {
	switch strings.TrimSuffix(strings.ReplaceAll(h.word("space"), " ", "-"), "-time") {
	case "left-posterior-superior", "lps", "lpst":
		return [3]bool{true, true, false}
	case "left-anterior-superior", "las", "last":
		return [3]bool{true, false, false}
	}
	return [3]bool{}
}
