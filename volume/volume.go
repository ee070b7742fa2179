package volume

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// A Volume is a scan in a backend's own memory, ready to be rendered. It is safe for concurrent use, though calls
// with different transfer functions take turns.
type Volume struct {
	handle           *dev.Handle
	space            space
	kind             kind
	slope, intercept float64
	valueStats       valueStats
	nearest          bool                // values are not interpolated
	labels           labels              // if it is not nil, the voxels are indices into it
	defaults         [Slice + 1]Transfer // for each mode, in stored values
	threshold        float32             // the default Level, as a stored value

	lock           sync.RWMutex // guards the rest
	open           bool
	voxels         []byte // as the scan has them on the naive backend, and in bricks on the CPU
	bricks         bricks
	grid           grid
	device         deviceVolume
	classification classification
	slicing        classification // of its own, so that slices between other frames do not make those find empty space anew
}

// New copies a scan to the default backend. One that does not fit is [backend.ErrOutOfMemory].
func New(scan *Scan) (*Volume, error) { return NewOn(nil, scan) }

// NewOn is [New] on the given backend.
func NewOn(be *backend.Backend, scan *Scan) (_ *Volume, err error) {
	c := dev.Begin((*dev.Handle)(be), "volume.New")
	defer c.Recover(&err)
	v := &Volume{handle: c.Handle(), open: true}
	switch {
	case scan == nil || len(scan.bytes) == 0:
		c.Invalid("the scan has no voxels; make it with ReadFile, Read, ReadRaw or FromSlice")
	case !(scan.Slope >= 0 && finite(scan.Slope) && finite(scan.Intercept)):
		c.Invalid("Slope is %v and Intercept %v; both must be finite, and Slope not negative", scan.Slope, scan.Intercept)
	default:
		v.space, v.kind, v.slope, v.intercept = newSpace(&c, scan), scan.kind, scan.slope(), scan.Intercept
	}
	if c.OK() {
		scan = v.chooseDefaults(&c, scan)
	}
	if c.OK() {
		c.RefreshWorkers()
		[...]func(*dev.Call, *Volume, []byte){load[uint8], load[int16], load[uint16], load[float32]}[v.kind](&c, v, scan.bytes)
	}
	if err := c.End(); err != nil {
		return nil, err
	}
	return v, nil
}

// chooseDefaults sets the default transfer functions, and returns the scan whose voxels the volume is to hold.
func (v *Volume) chooseDefaults(c *dev.Call, scan *Scan) *Scan {
	if v.nearest = scan.Labels; scan.Labels {
		none := clampToFloat32(-v.intercept / v.slope)
		if labels, indices := indexLabels(c, scan, none); labels != nil {
			v.labels, v.kind = labels, indices.kind
			colors := labels.transfer(none)
			for mode := range v.defaults {
				v.defaults[mode] = colors
			}
			v.threshold = math.Nextafter32(none, math.MaxFloat32)
			return indices
		}
	}
	v.valueStats = newValueStats(scan)
	for mode := range v.defaults {
		v.defaults[mode] = v.valueStats.transfer(Mode(mode))
	}
	v.threshold = clampToFloat32(v.valueStats.threshold())
	return scan
}

// storedLevel returns an isosurface's Level as the voxels hold it.
func (v *Volume) storedLevel(level *float64) float32 {
	stored := v.threshold
	if level != nil {
		stored = clampToFloat32((*level - v.intercept) / v.slope)
	}
	if v.labels != nil {
		index, _ := slices.BinarySearch(v.labels, stored)
		return float32(index)
	}
	if v.kind != float32s { // a sampler's scaling rounds, and voxels that equal the level must stay inside
		stored = clampToFloat32(float64(stored) - 0x1p-21*math.Abs(float64(stored)))
	}
	return stored
}

// gain returns what a difference between voxels is multiplied by for shading.
func (v *Volume) gain() float64 {
	if v.labels != nil {
		return labelGain
	}
	return v.valueStats.gain()
}

func load[T Voxel](c *dev.Call, v *Volume, bytes []byte) {
	voxels := mem.Cast[T](bytes)
	switch {
	case dev.OpenCL && c.Kind == dev.Device:
		loadOpenCL(c, v, voxels)
	case c.Kind == dev.Naive:
		if dev.Fits[T](c, len(voxels)) {
			v.voxels = mem.Cast[byte](scratch.Clone(voxels))
		}
	default:
		loadCPU(c, v, voxels)
	}
}

// DefaultTransfer returns what a mode uses when [Options] names no transfer function, as a start for one's own.
// For [Maximum] and [Slice] it is a [Ramp] over the scan's values. Otherwise it hides what surrounds the object, as
// Otsu's threshold finds it, and shows denser material whiter and more opaque. Values below those of the surroundings, as in
// a map of signed statistics, are blue. For [Scan.Labels] it has a point with its own colour for each label, up to
// 65,536 of them.
func (v *Volume) DefaultTransfer(mode Mode) Transfer {
	if v == nil {
		return nil
	}
	t := slices.Clone(v.defaultFor(mode))
	for i := range t {
		t[i].Value = clampToFloat32(v.slope*float64(t[i].Value) + v.intercept)
	}
	return t
}

func (v *Volume) defaultFor(mode Mode) Transfer {
	if mode < Shaded || mode > Slice {
		mode = Shaded
	}
	return v.defaults[mode]
}

// Close frees the volume's memory. It may be repeated.
func (v *Volume) Close() error {
	if v == nil {
		return nil
	}
	v.lock.Lock()
	defer v.lock.Unlock()
	err := errors.Join(v.classification.device.close(), v.slicing.device.close(), v.device.closeVoxels())
	v.open, v.voxels, v.grid, v.classification, v.slicing = false, nil, grid{}, classification{}, classification{}
	if err != nil {
		return fmt.Errorf("volume.Close: %w", err)
	}
	return nil
}
