package volume

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
)

// Voxel is the set of types that a volume holds.
type Voxel interface {
	~uint8 | ~int16 | ~uint16 | ~float32
}

// A Scan is a grid of voxels in ordinary memory, as a file or a program supplies it. Make one with [ReadFile], [Read],
// [ReadRaw] or [FromSlice], change its fields if need be, and hand it to [New].
type Scan struct {
	_ struct{}

	// Spacing is the distance between voxels along each of the grid's axes. The zero vector means 1, 1, 1.
	Spacing geom.Vec3

	// Axes are the directions in space of the grid's axes. All zero means x, y and z. The readers set them so that a
	// patient's right is +x, the front +y and the head +z, where the file says how the patient lay.
	Axes [3]geom.Vec3

	// Origin is the centre of voxel (0, 0, 0) in the file's own coordinates, and NaN if the file's is no point.
	// Reversed says which of those coordinates run against x, y and z of space: the first two in an NRRD file whose
	// space is left-posterior-superior, and none in NIfTI. Only [Hit.File] and [Volume.FromFile] depend on these.
	Origin   geom.Vec3
	Reversed [3]bool

	// A voxel that stores v has the value Slope·v + Intercept, such as Hounsfield units. A Slope of 0 means 1,
	// and it must not be negative.
	Slope, Intercept float64

	// Labels says that each value names a region, as in an atlas or a segmentation, with 0 for none. Values are then
	// not interpolated, and the default transfer function gives each its own colour. The readers set it where the file says so.
	Labels bool

	size  [3]int
	kind  kind
	bytes []byte // aligned for kind
}

// A kind is a voxel's type.
type kind uint8

const (
	uint8s kind = iota
	int16s
	uint16s
	float32s
)

func kindOf[T Voxel]() kind {
	switch size := unsafe.Sizeof(T(0)); {
	case size == 1:
		return uint8s
	case size == 4:
		return float32s
	case T(0)-1 < 0:
		return int16s
	}
	return uint16s
}

func (k kind) size() int      { return [...]int{1, 2, 2, 4}[k] }
func (k kind) String() string { return [...]string{"uint8", "int16", "uint16", "float32"}[k] }

// FromSlice returns the scan whose voxel (x, y, z) is voxels[x + nx·(y + ny·z)]. It shares the slice.
func FromSlice[T Voxel](voxels []T, nx, ny, nz int) (*Scan, error) {
	size := [3]int{nx, ny, nz}
	n, err := countVoxels(size)
	if err == nil && n != int64(len(voxels)) {
		err = invalid("%d×%d×%d voxels are %d, and the slice has %d", nx, ny, nz, n, len(voxels))
	}
	if err != nil {
		return nil, fmt.Errorf("volume.FromSlice: %w", err)
	}
	return &Scan{size: size, kind: kindOf[T](), bytes: mem.Cast[byte](voxels)}, nil
}

// maxSide is the most voxels along an axis. A float32 then still tells 1/16 of a voxel.
const maxSide = 1 << 19

func countVoxels(size [3]int) (int64, error) {
	if min(size[0], size[1], size[2]) < 1 || max(size[0], size[1], size[2]) > maxSide {
		return 0, invalid("the size is %d×%d×%d; each must be from 1 to %d", size[0], size[1], size[2], maxSide)
	}
	return int64(size[0]) * int64(size[1]) * int64(size[2]), nil
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", dev.ErrInvalid, fmt.Sprintf(format, args...))
}

// Voxels returns what the scan stores, laid out as for [FromSlice] and shared with it, or nil if that is not of type T.
func Voxels[T Voxel](s *Scan) []T {
	if s == nil || s.kind != kindOf[T]() {
		return nil
	}
	return mem.Cast[T](s.bytes)
}

// Size returns the number of voxels along each axis.
func (s *Scan) Size() (nx, ny, nz int) {
	if s == nil {
		return 0, 0, 0
	}
	return s.size[0], s.size[1], s.size[2]
}

// At returns the value of a voxel, with Slope and Intercept applied, or NaN if there is no such voxel.
func (s *Scan) At(x, y, z int) float64 {
	nx, ny, nz := s.Size()
	if min(x, y, z) < 0 || x >= nx || y >= ny || z >= nz {
		return math.NaN()
	}
	return s.slope()*float64(s.stored(x+nx*(y+ny*z))) + s.Intercept
}

// String gives the size and the type, such as "256×256×128 uint8".
func (s *Scan) String() string {
	if s == nil {
		return "no scan"
	}
	return fmt.Sprintf("%d×%d×%d %v", s.size[0], s.size[1], s.size[2], s.kind)
}

func (s *Scan) count() int { return len(s.bytes) / s.kind.size() }

func (s *Scan) slope() float64 {
	if s.Slope == 0 {
		return 1
	}
	return s.Slope
}

func (s *Scan) stored(i int) float32 {
	switch s.kind {
	case uint8s:
		return float32(s.bytes[i])
	case int16s:
		return float32(mem.Cast[int16](s.bytes)[i])
	case uint16s:
		return float32(mem.Cast[uint16](s.bytes)[i])
	}
	return mem.Cast[float32](s.bytes)[i]
}

func finite[F float32 | float64](x F) bool { return x-x == 0 }
