package simd

import (
	"fmt"
	"regexp"
	"strconv"
)

var (
	vectorLoad  = regexp.MustCompile(`^FMOVQ (?<offset>-?\d+)\((?<base>R\w+)\), (?<vector>F\d+)$`)
	vectorStore = regexp.MustCompile(`^FMOVQ (?<vector>F\d+), (?<offset>-?\d+)\((?<base>R\w+)\)$`)
)

// An access is an arm64 load or store of a whole vector, after register allocation.
type access struct {
	kind         *regexp.Regexp // nil for any other instruction
	base, vector string
	offset       int
}

func parseAccess(line string) access {
	for _, kind := range []*regexp.Regexp{vectorLoad, vectorStore} {
		if match := kind.FindStringSubmatch(line); match != nil {
			offset, _ := strconv.Atoi(match[kind.SubexpIndex("offset")])
			return access{kind, match[kind.SubexpIndex("base")], match[kind.SubexpIndex("vector")], offset}
		}
	}
	return access{}
}

// pairAccesses turns each two successive loads or stores of neighbouring vectors into one ldp or stp.
func pairAccesses(lines []string) (paired []string) {
	const reach = 64 * BlockBytes // of the offset, which counts vectors in seven bits
	var before access
	for _, line := range lines {
		low, high := before, parseAccess(line)
		before = high
		if high.offset < low.offset {
			low, high = high, low
		}
		neighbours := low.kind != nil && low.kind == high.kind && low.base == high.base && high.offset == low.offset+BlockBytes
		inReach := low.offset%BlockBytes == 0 && -reach <= low.offset && low.offset < reach
		if !neighbours || !inReach || low.kind == vectorLoad && low.vector == high.vector {
			paired = append(paired, line)
			continue
		}
		format := "FLDPQ %d(%s), (%s, %s)"
		if low.kind == vectorStore {
			format = "FSTPQ (%[3]s, %[4]s), %[1]d(%[2]s)"
		}
		paired[len(paired)-1], before = fmt.Sprintf(format, low.offset, low.base, low.vector, high.vector), access{}
	}
	return paired
}
