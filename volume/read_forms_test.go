package volume_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/volume"
)

// newNIfTI2 returns a header of 4×3×2 bytes, at the offsets that nifti2.h lists.
func newNIfTI2(order binary.ByteOrder) nifti {
	h := nifti{order, make([]byte, 544)}
	order.PutUint32(h.bytes, 540)
	wide := func(offset int, values ...uint64) {
		data, _ := binary.Append(nil, order, values)
		copy(h.bytes[offset:], data)
	}
	bits := math.Float64bits
	wide(16, 3, 4, 3, 2, 1, 1, 1, 1)
	wide(104, bits(1), bits(0.5), bits(0.75), bits(2))
	wide(168, 544, bits(2), bits(-7))
	order.PutUint32(h.bytes[348:], 1) // sform_code
	wide(400, 0, bits(3), 0, 0, bits(-1), 0, 0, 0, 0, 0, bits(2), 0)
	order.PutUint32(h.bytes[504:], 1002)
	return h.shorts(12, 2).text(4, "n+2\x00\r\n\x1a\n")
}

func TestNIfTI2(t *testing.T) {
	for endian, order := range orders {
		scan := read(t, zipped(newNIfTI2(order).with(byteVoxels)))
		checkCounting(t, endian, scan, -7, 2)
		checkEdges(t, endian, scan, geom.V(0, -1, 0), geom.V(3, 0, 0), geom.V(0, 0, 2))
		if !scan.Labels {
			t.Error("the intent is lost")
		}
	}
}

func TestFilesSayThatTheyHoldLabels(t *testing.T) {
	if read(t, byteHeader.with(byteVoxels)).Labels || !read(t, byteHeader.shorts(68, 1002).with(byteVoxels)).Labels ||
		!read(t, nrrd(byteFields+"\nSegment0_ID:=liver", byteVoxels)).Labels {
		t.Error("Labels does not follow the header")
	}
}

func TestNIfTISeriesAndUnusedAxes(t *testing.T) {
	series := byteHeader.shorts(40, 5, 4, 3, 2, 1, 2).with(slices.Concat(byteVoxels, counting[uint8](binary.LittleEndian, 100)))
	for _, file := range [][]byte{series, zipped(series)} {
		checkCounting(t, "the first", read(t, file), 0, 1)
		scan, err := volume.ReadWith(bytes.NewReader(file), volume.ReadOptions{Volume: 1})
		testkit.Check(t, err)
		checkCounting(t, "the second", scan, 100, 1)
		_, err = volume.ReadWith(bytes.NewReader(file), volume.ReadOptions{Volume: 2})
		testkit.Invalid(t, err, "Volume is 2", "0 to 1")
	}
	for want, dims := range map[string][]int16{"6×4×1 uint8": {3, 6, 4, 0}, "24×1×1 uint8": {3, 24, 0, 0}} {
		if scan := read(t, byteHeader.shorts(40, dims...).with(byteVoxels)); scan.String() != want {
			t.Errorf("dim %v gives %v", dims, scan)
		}
	}
}

func TestNRRDEncodingsAndSkips(t *testing.T) {
	encoded := func(encoding string) string { return strings.Replace(byteFields, "raw", encoding, 1) }
	text := strings.Trim(fmt.Sprint(byteVoxels), "[]")
	for name, file := range map[string][]byte{
		"text":            nrrd(encoded("ASCII"), []byte(text)),
		"commas":          nrrd(encoded("txt")+"\nline skip: 1", []byte("title\r\n"+strings.ReplaceAll(text, " ", ".0,\r\n")+"\r\n")),
		"doubles as text": nrrd(strings.Replace(encoded("text"), "uint8", "double", 1), []byte(strings.ReplaceAll(text, " ", "e0\t"))),
		"hex":             nrrd(encoded("hex"), fmt.Appendf(nil, "% X\n", byteVoxels)),
		"the end of gzip": nrrd(encoded("gzip")+"\nbyte skip: -1", zipped(append(make([]byte, 100_000), byteVoxels...))),
	} {
		checkCounting(t, name, read(t, file), 0, 1)
	}
	scan := read(t, nrrd(byteFields+"\nspace directions: none none none\nspacings: 0.5 1 3", byteVoxels))
	checkEdges(t, "no directions", scan, geom.V(0.5, 0, 0), geom.V(0, 1, 0), geom.V(0, 0, 3))
}

func TestNRRDInSeveralFiles(t *testing.T) {
	folder := t.TempDir()
	for i := range 2 {
		write(t, folder, fmt.Sprintf("slice %03d.raw", 5-2*i), append([]byte("xy"), byteVoxels[12*i:][:12]...))
	}
	for i := range 6 {
		write(t, folder, fmt.Sprintf("row%d.gz", i), zipped(byteVoxels[4*i:][:4]))
	}
	header := func(fields string) string { return write(t, folder, "a.nhdr", []byte("NRRD0004\n"+fields)) }
	for _, fields := range []string{
		byteFields + "\nbyte skip: 2\ndata file: slice %03d.raw 5 3 -2\n",
		byteFields + "\nbyte skip: -1\ndata file: LIST 3\r\nslice 005.raw\r\nslice 003.raw\r\n\r\n",
		strings.Replace(byteFields, "raw", "gzip", 1) + "\ndata file: row%d.gz 0 5 1 1",
	} {
		checkCounting(t, fields, readFile(t, header(fields)), 0, 1)
	}
	for phrase, fields := range map[string]string{
		`"slice 005.raw"`: "\nbyte skip: 3\ndata file: slice %03d.raw 5 3 -2",
		"header's folder": "\ndata file: LIST\nslice 005.raw\n../slice 003.raw",
	} {
		_, err := volume.ReadFile(header(byteFields+fields), volume.ReadOptions{})
		testkit.Invalid(t, err, phrase)
	}
}

// mebibyteOfZeros is what bzip2 makes of one.
const mebibyteOfZeros = "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\x38\x57\x1c\xe5\x00\x08\x08\x40\x00\xc0\x04\x00\x08\x20\x00\x30\xcc\x05\x29\xa6\x08\x06\xc4\x20\x1e\x2e\xe4\x8a\x70\xa1\x20\x70\xae\x39\xca"

func TestReadersKeepToTheirLimit(t *testing.T) {
	zeros := func(mebibytes int) io.Reader {
		fields := fmt.Sprint("type: uint8\ndimension: 3\nencoding: bzip2\nsizes: 1024 1024 ", mebibytes)
		return bytes.NewBuffer(nrrd(fields, bytes.Repeat([]byte(mebibyteOfZeros), mebibytes)))
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, bomb := volume.Read(zeros(1024))
	_, limited := volume.ReadWith(zeros(2), volume.ReadOptions{MaxBytes: 2<<20 - 1})
	runtime.ReadMemStats(&after)
	for _, err := range []error{bomb, limited} {
		if !errors.Is(err, backend.ErrOutOfMemory) || !strings.Contains(err.Error(), "MaxBytes") {
			t.Errorf("got %v, want ErrOutOfMemory that names MaxBytes", err)
		}
	}
	if took := after.TotalAlloc - before.TotalAlloc; took > 1<<20 {
		t.Errorf("the refusals took %d bytes", took)
	}
	_, err := volume.ReadWith(zeros(2), volume.ReadOptions{MaxBytes: 2 << 20})
	testkit.Check(t, err)
}
