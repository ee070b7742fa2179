package volume

import (
	"bufio"
	"cmp"
	"compress/bzip2"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"slices"
	"strconv"
	"strings"
)

// nrrdNumbers has every spelling of a type in the format's definition.
var nrrdNumbers = [...]string{
	u8:  "uchar,unsigned char,uint8,uint8_t",
	i8:  "signed char,int8,int8_t",
	u16: "ushort,unsigned short,unsigned short int,uint16,uint16_t",
	i16: "short,short int,signed short,signed short int,int16,int16_t",
	u32: "uint,unsigned int,uint32,uint32_t",
	i32: "int,signed int,int32,int32_t",
	u64: "ulonglong,unsigned long long,unsigned long long int,uint64,uint64_t",
	i64: "longlong,long long,long long int,signed long long,signed long long int,int64,int64_t",
	f32: "float",
	f64: "double",
}

func readNRRD(src *source, path string, o *ReadOptions) (*Scan, error) {
	h, err := readNRRDHeader(src)
	if err != nil {
		return nil, err
	}
	_, segmentation := h[segmentsKey]
	scan := &Scan{Labels: segmentation}
	if err := cmp.Or(h.shape(scan), o.checkVolume(1)); err != nil {
		return nil, err
	}
	stored, order, err := h.number()
	if err != nil {
		return nil, err
	}
	count, err := countVoxels(scan.size)
	if err != nil {
		return nil, err
	}
	bytes := count * int64(stored.size())
	var files *dataFiles
	if _, detached := h["datafile"]; detached {
		if files, err = findDataFiles(h, path, o, src.file); err != nil {
			return nil, err
		}
		defer files.close()
		files.stored, files.each = stored, bytes/int64(len(files.names))
	}
	if h["byteskip"] == "-1" { // finding such voxels may itself take their size in memory
		scan.kind = stored.kind()
		if err := scan.allow(src.file, count); err != nil {
			return nil, err
		}
	}
	switch {
	case files == nil:
		src, err = h.findVoxels(src, stored, bytes)
	case len(files.names) == 1:
		src, err = files.next()
	default:
		src = newSource(files, src.file)
	}
	if err != nil {
		return nil, err
	}
	if err := scan.readVoxels(src, stored, order); err != nil {
		return nil, err
	}
	return scan, nil
}

func (h nrrdHeader) number() (number, binary.ByteOrder, error) {
	for n, spellings := range nrrdNumbers {
		for spelling := range strings.SplitSeq(spellings, ",") {
			switch endian := h.word("endian"); {
			case spelling != h.word("type"):
			case h.isText():
				return number(n), binary.LittleEndian, nil
			case endian == "big":
				return number(n), binary.BigEndian, nil
			case endian == "little" || number(n).size() == 1:
				return number(n), binary.LittleEndian, nil
			default:
				return 0, nil, invalid("endian is %q; the type %s needs little or big", endian, spelling)
			}
		}
	}
	return 0, nil, unsupported("the type is %q; a voxel must be an integer, a float or a double", h["type"])
}

// findVoxels skips what lies before voxels of the given bytes, and undoes their encoding.
func (h nrrdHeader) findVoxels(src *source, stored number, bytes int64) (*source, error) {
	lines, err1 := h.skip("line", 0)
	skip, err2 := h.skip("byte", -1)
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	for lines > 0 {
		if _, err := src.ReadSlice('\n'); err == nil {
			lines--
		} else if err != bufio.ErrBufferFull {
			return nil, damaged("the lines that line skip counts", err)
		}
	}
	var err error
	switch h.word("encoding") {
	case "raw":
	case "gzip", "gz":
		if src, err = src.gunzip(); err != nil {
			return nil, err
		}
	case "bzip2", "bz2":
		src = src.through(bzip2.NewReader(src.Reader))
	}
	spelt := h.isText() || h.word("encoding") == "hex"
	switch {
	case skip == -1 && spelt:
		return nil, invalid("a byte skip of -1 has no meaning for the encoding %q", h["encoding"])
	case skip == -1: // the voxels end the data
		return src.last(bytes)
	}
	if err := src.skip(skip, "the bytes that byte skip counts"); err != nil || !spelt {
		return src, err
	}
	if !h.isText() {
		return newSource(hex.NewDecoder(&spaceless{src: src}), src.file), nil
	}
	words := bufio.NewScanner(src)
	words.Split(scanNumbers)
	return newSource(&textVoxels{words: words, stored: stored, left: bytes / int64(stored.size())}, src.file), nil
}

func (h nrrdHeader) isText() bool {
	return slices.Contains([]string{"ascii", "text", "txt"}, h.word("encoding"))
}

func (h nrrdHeader) skip(unit string, least int64) (int64, error) {
	text, ok := h[unit+"skip"]
	if !ok {
		return 0, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < least {
		return 0, invalid("%s skip is %q; it must be a whole number from %d up", unit, text, least)
	}
	return n, nil
}
