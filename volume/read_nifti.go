package volume

import (
	"cmp"
	"math"
	"os"
	"strings"

	"github.com/throughput/throughput/internal/dev/input"
)

var niftiNumbers = map[int16]number{2: u8, 4: i16, 8: i32, 16: f32, 64: f64, 256: i8, 512: u16, 768: u32, 1024: i64, 1280: u64}

// The intents of a volume of labels.
const niftiLabel, niftiNeuroName = 1002, 1003

func readNIfTI(src *source, path string, o *ReadOptions) (*Scan, error) {
	h, err := readNIfTIHeader(src)
	if err != nil {
		return nil, err
	}
	stored, ok := niftiNumbers[h.Datatype]
	if !ok {
		return nil, unsupported("datatype is %d; a voxel must be one real number of 8 to 64 bits, not a colour or a complex one", h.Datatype)
	}
	scan := &Scan{Labels: h.Intent == niftiLabel || h.Intent == niftiNeuroName}
	volumes, err := h.shape(scan)
	if err != nil {
		return nil, err
	}
	count, err := countVoxels(scan.size)
	if err = cmp.Or(err, o.checkVolume(volumes), h.place(scan)); err != nil {
		return nil, err
	}
	volumeBytes := count * int64(stored.size())
	if !(h.Offset >= 0 && h.Offset < 1<<40) {
		return nil, invalid("vox_offset is %v", h.Offset)
	}

	skip := int64(h.Offset)
	if h.detached {
		var file *os.File
		if file, src, err = openImage(path, src.file); err != nil {
			return nil, err
		}
		defer file.Close()
	} else {
		skip = max(skip-h.size, 4) // the four bytes that announce extensions always come first
	}
	if err := src.skip(skip, "the bytes before vox_offset"); err != nil {
		return nil, err
	}
	for range o.Volume {
		if err := src.skip(volumeBytes, "the earlier volumes"); err != nil {
			return nil, err
		}
	}
	if err := scan.readVoxels(src, stored, h.order); err != nil {
		return nil, err
	}
	if h.Slope != 0 && finite(h.Slope) { // tools write 0 or NaN for no scaling
		if !finite(h.Intercept) {
			h.Intercept = 0
		}
		scan.setScaling(h.Slope, h.Intercept)
	}
	return scan, nil
}

// shape sets the scan's size, and returns the number of volumes. Some tools write 0 for an axis that they do not use.
func (h *niftiHeader) shape(scan *Scan) (volumes int64, err error) {
	if h.Dim[0] < 1 || h.Dim[0] > 7 {
		return 0, invalid("dim[0] is %d; it must be from 1 to 7", h.Dim[0])
	}
	scan.size, volumes = [3]int{1, 1, 1}, 1
	for a, n := range h.Dim[1 : 1+h.Dim[0]] {
		switch {
		case n == 0 && a > 0:
		case n != int64(int32(n)):
			return 0, invalid("dim[%d] is %d", a+1, n)
		case a < 3:
			scan.size[a] = int(n)
		default:
			volumes = min(volumes*max(n, 1), math.MaxInt32)
		}
	}
	return volumes, nil
}

// place sets the scan's spacing, axes and origin, by the first that the header has of the sform, the qform and pixdim alone.
func (h *niftiHeader) place(scan *Scan) error {
	if h.SForm > 0 {
		var edges [3]vector
		for a := range edges {
			edges[a] = vector{h.Rows[0][a], h.Rows[1][a], h.Rows[2][a]}
		}
		if scan.setEdges(edges); scan.Spacing.X > 0 {
			scan.Origin = vector{h.Rows[0][3], h.Rows[1][3], h.Rows[2][3]}.vec3()
			return nil
		}
	}
	spacing := vector{1, 1, 1}
	for a, step := range h.Pixdim[1 : 1+min(3, h.Dim[0])] {
		if !finite(step) {
			return invalid("pixdim[%d], a spacing, is %v", a+1, step)
		}
		if step != 0 {
			spacing[a] = math.Abs(step)
		}
	}
	scan.Spacing = spacing.vec3()
	if h.QForm > 0 {
		imaginary := vector(h.Quaternion)
		scalar := math.Sqrt(max(0, 1-imaginary.dot(imaginary)))
		if h.Pixdim[0] < 0 {
			spacing[2] = -spacing[2]
		}
		var edges [3]vector
		for a := range edges {
			edges[a][a] = spacing[a]
			turn := imaginary.cross(edges[a])
			edges[a] = edges[a].addScaled(turn, 2*scalar).addScaled(imaginary.cross(turn), 2)
		}
		scan.setEdges(edges)
		scan.Origin = vector(h.QOffset).vec3()
	}
	return nil
}

// companion returns the file that has the name of path with another extension, either perhaps followed by .gz.
func companion(path, from, to string) (string, bool) {
	name := strings.TrimSuffix(path, ".gz")
	if strings.HasSuffix(name, strings.ToUpper(from)) {
		from, to = strings.ToUpper(from), strings.ToUpper(to)
	}
	if stem, ok := strings.CutSuffix(name, from); ok {
		for _, other := range []string{stem + to, stem + to + ".gz"} {
			if info, err := os.Stat(other); err == nil && info.Mode().IsRegular() {
				return other, true
			}
		}
	}
	return "", false
}

// openImage opens the .img of a .hdr.
func openImage(header string, limit *input.File) (*os.File, *source, error) {
	name, ok := companion(header, ".hdr", ".img")
	if !ok {
		return nil, nil, invalid("the header is detached; ReadFile needs it as NAME.hdr, with the voxels in NAME.img beside it")
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, nil, err
	}
	src := newSource(file, limit)
	limit.Include(src.length)
	if strings.HasSuffix(name, ".gz") {
		if src, err = src.gunzip(); err != nil {
			file.Close()
		}
	}
	return file, src, err
}
