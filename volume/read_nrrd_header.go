package volume

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
)

// An nrrdHeader holds fields by their names, in lower case and without spaces.
type nrrdHeader map[string]string

// Two entries are no fields: the names that follow "data file: LIST", a line each, and a mark for the keys of a
// 3D Slicer segmentation. No field's name has a space.
const listKey, segmentsKey = " list", " segments"

// word returns a field whose case and spacing mean nothing.
func (h nrrdHeader) word(name string) string {
	return strings.ToLower(strings.Join(strings.Fields(h[name]), " "))
}

// maxNRRDHeader is far more than the longest in use, which list a thousand gradients of a diffusion scan.
const maxNRRDHeader = 1 << 22

func readNRRDHeader(src *source) (nrrdHeader, error) {
	h, budget := nrrdHeader{}, maxNRRDHeader
	for number := 1; ; number++ {
		line, err := readLine(src, &budget)
		_, detached := h["datafile"]
		if err == io.EOF && detached || err == nil && line == "" && number > 1 {
			return h, h.check()
		} else if err != nil {
			return nil, damaged("the header, which a blank line must end", err)
		}
		name, value, isField := strings.Cut(line, ":")
		name = strings.ToLower(strings.Join(strings.Fields(name), ""))
		_, repeated := h[name]
		switch magic := strings.TrimPrefix(line, byteOrderMark); {
		case number == 1 && (len(magic) != 8 || magic < "NRRD0001" || magic > "NRRD0005") && magic != "NRRD00.01":
			return nil, unsupported("the first line is %.20q; the known versions are NRRD0001 to NRRD0005", magic)
		case strings.HasPrefix(line, "Segment0_ID:="):
			h[segmentsKey] = ""
		case number == 1 || line[0] == '#' || strings.Contains(line, ":=") && !strings.HasPrefix(value, " "): // a comment, or a user's key
		case name == "datafile" && strings.HasPrefix(strings.TrimSpace(value)+" ", "LIST "):
			h[name] = strings.TrimSpace(value)
			return h, cmp.Or(h.readList(src, budget), h.check())
		case !isField:
			return nil, invalid("line %d of the header is %.40q, which is no field; a blank line must come before the data", number, line)
		case repeated && h[name] != strings.TrimSpace(value):
			return nil, invalid("line %d of the header, %.40q, contradicts an earlier one", number, line)
		default:
			h[name] = strings.TrimSpace(value)
		}
	}
}

// readList reads the names of the data files, which end the header.
func (h nrrdHeader) readList(src *source, budget int) error {
	var names strings.Builder
	for {
		line, err := readLine(src, &budget)
		if err == io.EOF {
			h[listKey] = names.String()
			return nil
		} else if err != nil {
			return damaged("the list of data files", err)
		}
		if line != "" {
			names.WriteString(line + "\n")
		}
	}
}

// readLine returns the next line without the space around it, and charges its bytes to the budget.
func readLine(src *source, budget *int) (string, error) {
	var line []byte
	for {
		part, err := src.ReadSlice('\n')
		if *budget -= len(part); *budget < 0 {
			return "", fmt.Errorf("it is longer than %d bytes", maxNRRDHeader)
		}
		line = append(line, part...)
		if err == nil || err == io.EOF && len(line) > 0 {
			return strings.TrimSpace(string(line)), nil
		} else if err != bufio.ErrBufferFull {
			return "", err
		}
	}
}

func (h nrrdHeader) check() error {
	for _, name := range []string{"type", "dimension", "sizes", "encoding"} {
		if h[name] == "" {
			return invalid("the header lacks the field %q", name)
		}
	}
	switch encoding := h.word("encoding"); encoding {
	case "raw", "gzip", "gz", "bzip2", "bz2", "ascii", "text", "txt", "hex":
		return nil
	default:
		return unsupported("the encoding is %q; save it as raw, gzip, bzip2, text or hex", encoding)
	}
}
