package volume

import (
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/dev/input"
)

// ReadOptions says what [ReadFile] and [ReadWith] may do.
type ReadOptions struct {
	_ struct{}

	// AllowOutside lets a detached NRRD header name a data file outside its own folder, by its path or through a
	// symbolic link. Leave it off for files from others, which could otherwise have any file on the machine rendered.
	AllowOutside bool

	// Volume picks one of a NIfTI series, such as a time point of an fMRI run. The first is 0.
	Volume int

	// MaxBytes is the most memory that the voxels may take. A header that claims more is [backend.ErrOutOfMemory] at
	// once. The default, 0, allows 512 MiB, or 1032 times the file's length if that is more, which is all that gzip
	// can pack into it.
	MaxBytes int64
}

// ReadFile reads a NIfTI-1 or NIfTI-2 file (.nii, .nii.gz, or either of a .hdr and its .img) or an NRRD file (.nrrd,
// .nhdr), which it tells apart by their contents. Voxels of a type that is no [Voxel] are converted: int8 to int16,
// and the wider ones to float32.
//
// A damaged file is [backend.ErrInvalid], and one that ends too soon is [io.ErrUnexpectedEOF] too. What the formats
// allow and this package lacks, such as colour, is [errors.ErrUnsupported].
// Memory grows with the data that the file really holds, whatever its header claims.
func ReadFile(path string, o ReadOptions) (*Scan, error) {
	scan, err := readFile(path, &o)
	if err != nil {
		return nil, fmt.Errorf("volume.ReadFile: %s: %w", path, err)
	}
	return scan, nil
}

func readFile(path string, o *ReadOptions) (*Scan, error) {
	if header, ok := companion(path, ".img", ".hdr"); ok {
		path = header
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readAny(file, path, o)
}

// Read is [ReadFile] for a stream, whose header cannot be detached.
func Read(r io.Reader) (*Scan, error) { return ReadWith(r, ReadOptions{}) }

// ReadWith is [Read] with options.
func ReadWith(r io.Reader, o ReadOptions) (*Scan, error) {
	scan, err := readAny(r, "", &o)
	if err != nil {
		return nil, fmt.Errorf("volume.Read: %w", err)
	}
	return scan, nil
}

// ReadRaw reads voxels that have no header, laid out as for [FromSlice], in the given byte order (little-endian if it
// is nil). The stream must end with them, since more data means that the size or the type is wrong.
func ReadRaw[T Voxel](r io.Reader, nx, ny, nz int, order binary.ByteOrder) (*Scan, error) {
	file, err := input.New(r, math.MaxInt64) // the caller has chosen the size
	if err != nil {
		return nil, fmt.Errorf("volume.ReadRaw: %w", err)
	}
	if order == nil {
		order = binary.LittleEndian
	}
	src, scan := newSource(file, file), &Scan{size: [3]int{nx, ny, nz}}
	if err = scan.readVoxels(src, [...]number{u8, i16, u16, f32}[kindOf[T]()], order); err == nil {
		if _, err = src.ReadByte(); err == nil {
			err = invalid("the data goes on after %v voxels", scan)
		} else if err == io.EOF {
			return scan, nil
		}
	}
	return nil, fmt.Errorf("volume.ReadRaw: %w", err)
}

// readAny reads either format. The path is empty for a stream.
func readAny(r io.Reader, path string, o *ReadOptions) (*Scan, error) {
	file, err := input.New(r, o.MaxBytes)
	if err != nil {
		return nil, err
	}
	src := newSource(file, file)
	if src.startsWith(gzipMagic) {
		if src, err = src.gunzip(); err != nil {
			return nil, err
		}
	}
	if src.startsWith("BZh") {
		src = src.through(bzip2.NewReader(src.Reader))
	}
	if src.startsWith("NRRD") || src.startsWith(byteOrderMark+"NRRD") {
		return readNRRD(src, path, o)
	}
	return readNIfTI(src, path, o)
}

// checkVolume checks the option against the number of volumes in the file.
func (o *ReadOptions) checkVolume(volumes int64) error {
	if o.Volume < 0 || int64(o.Volume) >= volumes {
		return invalid("Volume is %d, and the file has volumes 0 to %d", o.Volume, volumes-1)
	}
	return nil
}

// damaged explains an error in reading a part of a file.
func damaged(what string, err error) error {
	var system *fs.PathError
	switch {
	case errors.As(err, &system) || errors.Is(err, dev.ErrOutOfMemory) || errors.Is(err, dev.ErrInvalid):
		return err
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return truncated("it ends within %s", what)
	}
	return fmt.Errorf("%w: cannot read %s: %w", dev.ErrInvalid, what, err)
}

func truncated(format string, args ...any) error {
	return fmt.Errorf("%w: the file is truncated (%w): %s", dev.ErrInvalid, io.ErrUnexpectedEOF, fmt.Sprintf(format, args...))
}

func unsupported(format string, args ...any) error {
	return fmt.Errorf("%w: %s", errors.ErrUnsupported, fmt.Sprintf(format, args...))
}

// setEdges sets the spacing and the axes from the steps between voxels, unless those span no volume.
func (s *Scan) setEdges(edges [3]vector) {
	if spansSpace(edges) {
		s.Spacing = vector{edges[0].length(), edges[1].length(), edges[2].length()}.vec3()
		for a, edge := range edges {
			s.Axes[a] = edge.unit().vec3()
		}
	}
}
