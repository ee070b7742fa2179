package volume_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/measure/phantom"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/volume"
)

const byteFields = "type: uint8\ndimension: 3\nsizes: 4 3 2\nencoding: raw"

var (
	byteVoxels = counting[uint8](binary.LittleEndian, 0)
	byteHeader = newNIfTI(binary.LittleEndian, 2)
)

func TestEveryTypeOrderAndEncoding(t *testing.T) {
	for _, stored := range fileTypes {
		for endian, order := range orders {
			data, header := stored.data(order, stored.first), newNIfTI(order, stored.code)
			fields := fmt.Sprintf("type: %s\ndimension: 3\nsizes: 4 3 2\nendian: %s\nencoding: ", stored.name, endian)
			for format, file := range map[string][]byte{
				"nii": header.with(data), "nii.gz": zipped(header.with(data)), "two gzip members": slices.Concat(zipped(header.bytes), zipped(data)),
				"raw nrrd": nrrd(fields+"raw", data), "gzip nrrd": nrrd(fields+"gzip", zipped(data)),
			} {
				scan, err := volume.Read(iotest.OneByteReader(bytes.NewReader(file)))
				testkit.Check(t, err)
				checkCounting(t, fmt.Sprint(stored.name, " ", endian, " ", format), scan, stored.first, 1)
			}
			for _, slope := range []float32{2, -0.5} {
				scan := read(t, header.floats(112, slope, -7).with(data))
				checkCounting(t, fmt.Sprint(stored.name, " times ", slope), scan, float64(slope)*stored.first-7, float64(slope))
				open(t, backend.Naive(), scan)
			}
		}
	}
}

func TestNIfTIAsToolsSaveIt(t *testing.T) {
	for name, file := range map[string][]byte{
		"NaN scaling":      byteHeader.floats(112, nan, nan).with(byteVoxels),
		"a slope of 0":     byteHeader.floats(112, 0, 5).with(byteVoxels),
		"an offset of 0":   byteHeader.floats(108, 0).with(byteVoxels),
		"an extension":     byteHeader.floats(108, 400).text(348, "\x01").with(append(make([]byte, 48), byteVoxels...)),
		"one time point":   byteHeader.shorts(40, 4, 4, 3, 2, 1, 0, 0, 0).with(byteVoxels),
		"unused dims":      byteHeader.shorts(40, 3, 4, 3, 2, 9).with(byteVoxels),
		"an empty sform":   byteHeader.shorts(254, 1).with(byteVoxels),
		"negative spacing": byteHeader.floats(80, -0.5).with(byteVoxels),
		"padding":          append(zipped(byteHeader.with(byteVoxels)), 0, 0, 0),
	} {
		scan := read(t, file)
		checkCounting(t, name, scan, 0, 1)
		checkEdges(t, name, scan, geom.V(0.5, 0, 0), geom.V(0, 0.75, 0), geom.V(0, 0, 2))
	}
	rotated := byteHeader.shorts(252, 1).floats(76, -1).floats(256, 0, 0, math.Sqrt2/2)
	checkEdges(t, "qform", read(t, rotated.with(byteVoxels)), geom.V(0, 0.5, 0), geom.V(-0.75, 0, 0), geom.V(0, 0, -2))
	sform := rotated.shorts(254, 2).floats(280, -1, 0, 0, 90, 0, 0, 3, 90, 0, 2, 0, 90)
	checkEdges(t, "sform", read(t, sform.with(byteVoxels)), geom.V(-1, 0, 0), geom.V(0, 0, 2), geom.V(0, 3, 0))

	folder, pair := t.TempDir(), byteHeader.floats(108, 0).text(344, "ni1\x00").bytes[:348]
	for _, path := range []string{
		write(t, folder, "a.hdr", pair), write(t, folder, "a.img", byteVoxels),
		write(t, folder, "B.HDR.gz", zipped(pair)), write(t, folder, "B.IMG.gz", zipped(byteVoxels)),
	} {
		checkCounting(t, path, readFile(t, path), 0, 1)
	}
}

const slicerHeader = `NRRD0004
# Complete NRRD file format specification at:
# the format's own site
type: unsigned char
dimension: 3
space: left-posterior-superior
sizes: 4 3 2
space directions: (0.5,0,0) ( 0, 0.75, 0 ) (0,0,2e0)
kinds: domain domain domain
encoding: raw
space origin: (-10,20.5,3)
DICOM_0008_0060:=CT
note:=sizes: 9 9 9
a: key:=with a colon
`

func TestNRRDAsToolsSaveIt(t *testing.T) {
	for name, header := range map[string]string{
		"Slicer": slicerHeader + "\n", "CRLF": strings.ReplaceAll(slicerHeader+"\n", "\n", "\r\n"), "a mark": "\ufeff" + slicerHeader + "\n",
		"capitals and spaces": strings.ReplaceAll(strings.ToUpper(slicerHeader), "\n", " \n") + "\n",
		"skips":               slicerHeader + "line skip: 2\nbyteskip: 3\n\none\ntwo\nabc",
		"voxels at the end":   slicerHeader + "byte skip: -1\n\nanything",
		"a list of one": "NRRD0005\ntype: uchar\ndimension: 4\nspace: LPS\nsizes: 1 4 3 2\nencoding: raw\nkinds: list space space space\n" +
			"space directions: none (0.5,0,0) (0,0.75,0) (0,0,2)\n\n",
	} {
		scan := read(t, append([]byte(header), byteVoxels...))
		checkCounting(t, name, scan, 0, 1)
		checkEdges(t, name, scan, geom.V(-0.5, 0, 0), geom.V(0, -0.75, 0), geom.V(0, 0, 2))
	}
	checkEdges(t, "spacings", read(t, nrrd(byteFields+"\nspacings: 0.5 NaN -3", byteVoxels)), geom.V(0.5, 0, 0), geom.V(0, 1, 0), geom.V(0, 0, -3))
	const ends = "\naxis mins: 0 1 30\naxis maxs: 1 7 0"
	checkEdges(t, "ends", read(t, nrrd(byteFields+ends, byteVoxels)), geom.V(0.25, 0, 0), geom.V(0, 2, 0), geom.V(0, 0, -15))
	checkEdges(t, "ends at nodes", read(t, nrrd(byteFields+ends+"\ncenterings: ??? node cell\nspacings: 5 nan nan", byteVoxels)),
		geom.V(5, 0, 0), geom.V(0, 3, 0), geom.V(0, 0, -15))
	gzipFields := strings.Replace(byteFields, "raw", "gz", 1)
	checkCounting(t, "a skip in gzip", read(t, nrrd(gzipFields+"\nbyte skip: 1", append(zipped(append([]byte{9}, byteVoxels...)), '\n'))), 0, 1)
	checkCounting(t, "bzip2", read(t, nrrd(strings.Replace(byteFields, "raw", "bzip2", 1), []byte(bzipped))), 0, 1)
	if flat := read(t, nrrd("type: uint8\ndimension: 2\nsizes: 6 4\nencoding: raw", byteVoxels)); flat.String() != "6×4×1 uint8" {
		t.Errorf("an image is read as %v", flat)
	}
}

func TestGzipTooShortForItsHeaderIsNotUnpacked(t *testing.T) {
	const fields = "type: uint8\ndimension: 3\nencoding: gzip\nsizes: 128 128 "
	zeros := zipped(make([]byte, 1<<21)) // as tight as gzip packs
	read(t, nrrd(fields+"128", zeros))
	for _, depth := range []string{"256", "500000"} {
		_, err := volume.Read(bytes.NewReader(nrrd(fields+depth, zeros)))
		testkit.Invalid(t, err, "truncated", "cannot hold")
	}
}

// bzipped is byteVoxels, as bzip2 packs them.
const bzipped = "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\xf7\xcd\x3b\x61\x00\x00\x00\x60\x00\x7f\xff\xff\x80\x20\x00" +
	"\x22\x80\x01\xa6\x86\x4c\x85\x06\x8d\x1a\x0c\x80\xd1\x5c\xf8\x46\x53\xa5\x6d\x7c\x64\x34\x3b\xe7\x48\xfc\x8b\xf1\x77\x24\x53\x85\x09\x0f\x7c\xd3\xb6\x10"

func TestDetachedHeaderStaysInItsFolder(t *testing.T) {
	top := t.TempDir()
	folder, outside := filepath.Join(top, "scan"), write(t, top, "outside.raw", byteVoxels)
	inside := write(t, folder, "data/my scan.raw", byteVoxels)
	header := func(name string) string {
		return write(t, folder, "a.nhdr", []byte("NRRD0004\n"+byteFields+"\ndata file: "+name))
	}
	for _, name := range []string{"data/my scan.raw", "./data/../data/my scan.raw\n", inside} {
		checkCounting(t, name, readFile(t, header(name)), 0, 1)
	}
	escapes := []string{"../outside.raw", "data/../../outside.raw", outside}
	if os.Symlink(outside, filepath.Join(folder, "link.raw")) == nil {
		escapes = append(escapes, "link.raw")
	}
	for _, name := range escapes {
		_, err := volume.ReadFile(header(name), volume.ReadOptions{})
		testkit.Invalid(t, err, "header's folder", "AllowOutside")
		scan, err := volume.ReadFile(header(name), volume.ReadOptions{AllowOutside: true})
		testkit.Check(t, err)
		checkCounting(t, name, scan, 0, 1)
	}
	if _, err := volume.ReadFile(header("gone.raw"), volume.ReadOptions{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing data file gives %v", err)
	}
	_, err := volume.ReadFile(header("data"), volume.ReadOptions{})
	testkit.Invalid(t, err, "not a regular file")
}

func TestReadRaw(t *testing.T) {
	data := counting[int16](binary.BigEndian, -300)
	scan, err := volume.ReadRaw[int16](bytes.NewReader(data), 4, 3, 2, binary.BigEndian)
	testkit.Check(t, err)
	checkCounting(t, "raw", scan, -300, 1)
	if volume.Voxels[int16](scan)[5] != -295 || volume.Voxels[uint16](scan) != nil {
		t.Error("Voxels does not follow the scan's type")
	}
	_, err = volume.ReadRaw[uint8](bytes.NewReader(data), 4, 3, 2, nil)
	testkit.Invalid(t, err, "goes on after 4×3×2 uint8")
	_, err = volume.ReadRaw[float32](bytes.NewReader(data), 4, 3, 2, nil)
	testkit.Invalid(t, err, "96 bytes, and it holds 48")

	// A stream of unknown length makes its memory grow in steps.
	large := phantom.Bytes(60)
	scan, err = volume.ReadRaw[uint8](bytes.NewBuffer(large), 60, 60, 60, nil)
	testkit.Check(t, err)
	if !slices.Equal(volume.Voxels[uint8](scan), large) {
		t.Error("a long stream is misread")
	}
}

func TestBadFilesNameTheirFault(t *testing.T) {
	change := func(old, new string) []byte { return nrrd(strings.Replace(byteFields, old, new, 1), byteVoxels) }
	corrupt := zipped(byteHeader.with(byteVoxels))
	corrupt[len(corrupt)-6]++
	for want, files := range map[error]map[string][]byte{
		backend.ErrInvalid: {
			"neither NIfTI nor NRRD":       []byte("\x89PNG\r\n"),
			"checksum":                     corrupt,
			"dim[0] is 9":                  byteHeader.shorts(40, 9).with(byteVoxels),
			"4×-3×2":                       byteHeader.shorts(44, -3).with(byteVoxels),
			"pixdim[2]":                    byteHeader.floats(84, nan).with(byteVoxels),
			"vox_offset is NaN":            byteHeader.floats(108, nan).with(byteVoxels),
			"NAME.img":                     byteHeader.text(344, "ni1").bytes,
			`lacks the field "sizes"`:      change("sizes", "size"),
			"sizes has 2":                  change("4 3 2", "4 6"),
			"positive whole":               change("4 3 2", "4 3 99999999999999999999"),
			"needs little or big":          change("uint8", "short"),
			"gzip header":                  change("raw", "gzip"),
			`spacing is "0,5"`:             change("raw", "raw\nspacings: 0,5 1 1"),
			"2 values for 3 axes":          change("raw", "raw\nspacings: 1 1"),
			"span no volume":               change("raw", "raw\nspace directions: (1,0,0) (1,0,0) (0,0,1)"),
			"contradicts":                  change("raw", "raw\nsizes: 2 3 4"),
			"line 6":                       change("raw", "raw\nwords"),
			"byte skip":                    change("raw", "raw\nbyte skip: -2"),
			"do not fit the sizes":         change("raw", "raw\ndata file: s%02d.raw 1 3 1"),
			`value 2 of the text is "256"`: nrrd(strings.Replace(byteFields, "raw", "text", 1), []byte("1 256")),
			"goes on after its 24 values":  nrrd(strings.Replace(byteFields, "raw", "text", 1), []byte(strings.Repeat("1,5 ", 24))),
			"use ReadFile":                 change("raw", "raw\ndata file: a.raw"),
			"longer than":                  change("raw", "raw\n#"+strings.Repeat("x", 1<<22)),
		},
		errors.ErrUnsupported: {
			"datatype is 128":   byteHeader.shorts(70, 128).with(byteVoxels),
			"Analyze":           byteHeader.text(344, "\x00\x00\x00").with(byteVoxels),
			"DICOM":             append(make([]byte, 128), "DICM"...),
			`encoding is "zrl"`: change("raw", "zrl"),
			`type is "block"`:   change("uint8", "block"),
			"axis 0 holds":      change("raw", "raw\nkinds: RGBA-color domain domain"),
			"axis 3 holds":      change("3\nsizes: 4", "4\nsizes: 2 2"),
			"NRRD0009":          []byte("NRRD0009\n"),
		},
	} {
		for phrase, file := range files {
			if _, err := volume.Read(bytes.NewReader(file)); !errors.Is(err, want) || !strings.Contains(err.Error(), phrase) {
				t.Errorf("got %v, want %v with %q", err, want, phrase)
			}
		}
	}
}

func sampleFiles() [][]byte {
	return [][]byte{
		byteHeader.with(byteVoxels), zipped(byteHeader.shorts(252, 1, 1).floats(112, -2, 3).with(byteVoxels)),
		append([]byte(slicerHeader+"\n"), byteVoxels...), nrrd(strings.Replace(byteFields, "raw", "gzip", 1), zipped(byteVoxels)),
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	for i, file := range sampleFiles() {
		for n := 0; n < len(file); n += testkit.Size(1, 7) {
			_, err := volume.Read(bytes.NewReader(file[:n]))
			inVoxels := n >= len(file)-fileVoxels
			if err == nil || inVoxels && !(errors.Is(err, io.ErrUnexpectedEOF) && errors.Is(err, backend.ErrInvalid)) {
				t.Fatalf("file %d cut to %d of %d bytes gives %v", i, n, len(file), err)
			}
		}
	}
}

func TestLyingHeaderAllocatesLittle(t *testing.T) {
	folder := t.TempDir()
	for _, side := range []int16{1000, 32767} {
		header, fields := byteHeader.shorts(42, side, side, side), fmt.Sprintf("type: uint8\ndimension: 3\nsizes: %d %[1]d %[1]d\nencoding: ", side)
		for i, file := range [][]byte{header.with(byteVoxels), zipped(header.with(byteVoxels)), nrrd(fields+"raw", byteVoxels), nrrd(fields+"gzip", zipped(byteVoxels))} {
			path := write(t, folder, "liar", file)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err1 := volume.ReadFile(path, volume.ReadOptions{})
			_, err2 := volume.Read(bytes.NewBuffer(file))
			runtime.ReadMemStats(&after)
			for _, err := range []error{err1, err2} {
				if !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, backend.ErrOutOfMemory) {
					t.Errorf("file %d that claims %d³ voxels gives %v", i, side, err)
				}
			}
			if bytes := after.TotalAlloc - before.TotalAlloc; bytes > 1<<20 {
				t.Errorf("file %d that claims %d³ voxels took %d bytes", i, side, bytes)
			}
		}
	}
}

func FuzzNIfTI(f *testing.F) { fuzz(f, sampleFiles()[:2]...) }

func FuzzNRRD(f *testing.F) {
	fuzz(f, append(sampleFiles()[2:], nrrd(byteFields+"\nspacings: 1 2 nan\nline skip: 0\nbyte skip: -1\nendian: big", byteVoxels))...)
}

// fuzz checks that any file gives either a known kind of error, or a scan that renders or is refused cleanly.
func fuzz(f *testing.F, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	b := testkit.CPU(f, backend.Best, 1)
	f.Fuzz(func(t *testing.T, file []byte) {
		scan, err := volume.Read(bytes.NewReader(file))
		if err == nil {
			var v *volume.Volume
			if v, err = volume.NewOn(b, scan); err == nil {
				err = v.RenderFloat(t.Context(), make([]float32, 4), 1, 1, v.Orbit(1, 1), volume.Options{Step: new(3.0)})
			}
		}
		if err != nil && !errors.Is(err, backend.ErrInvalid) && !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, backend.ErrOutOfMemory) {
			t.Fatal(err)
		}
	})
}
