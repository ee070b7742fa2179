package volume

import (
	"math"
	"slices"
	"sync"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/volume/raycast"
	"github.com/throughput/throughput/internal/scratch"
)

// A classification is the lookup table and the other data that are derived from a transfer function. A volume caches
// that of its last slice, and that of its last other frame.
type classification struct {
	ready bool
	asked Transfer // a copy of the option
	mode  Mode
	level float32 // of an isosurface

	curve Transfer // in stored values

	// The fast backends' form of it. An entry of the table is a colour and its extinction or, for a projection
	// or a slice, a premultiplied colour and its opacity.
	scale       raycast.Scale
	table       []float32
	nextVisible []int32 // for each entry, the first from there on that is not clear
	clearance   []uint8 // for each cell of the grid, how many cells away the nearest visible one is
	device      deviceClassification
}

func (l *classification) is(s *rendering, o *Options) bool {
	return l.ready && l.mode == s.classifiedMode() && l.level == s.Level && slices.Equal(l.asked, o.Transfer)
}

// classifiedMode returns the mode, or another that has the same classification.
func (s *rendering) classifiedMode() Mode {
	if s.mode == Unshaded {
		return Shaded
	}
	return s.mode
}

func (l *classification) premultiplied() bool { return l.mode == Maximum || l.mode == Slice }

// A heldLock is a volume's lock, which its holder must release.
type heldLock struct {
	lock      *sync.RWMutex
	exclusive bool
}

func (h heldLock) release() {
	if h.exclusive {
		h.lock.Unlock()
	} else {
		h.lock.RUnlock()
	}
}

// hold gives a rendering its classification. It takes the volume's lock even if it fails, and shares that unless
// the classification must change.
func (v *Volume) hold(op string, s *rendering, o *Options) (held heldLock, err error) {
	if s.look = &v.classification; s.mode == Slice {
		s.look = &v.slicing
	}
	held.lock = &v.lock
	v.lock.RLock()
	if held.exclusive = !v.open || !s.look.is(s, o); held.exclusive {
		v.lock.RUnlock()
		v.lock.Lock()
		err = v.classify(op, s, o)
	}
	s.Scale, s.Bricks = s.look.scale, v.bricks.Bricks
	return held, err
}

// classify replaces the rendering's classification. The caller must hold the volume's lock exclusively.
func (v *Volume) classify(op string, s *rendering, o *Options) (err error) {
	defer dev.Recover(op, &err)
	l := s.look
	if !v.open {
		return dev.Errorf(op, dev.ErrClosed, "the volume is closed")
	}
	if l.is(s, o) {
		return nil
	}
	l.ready, l.asked, l.mode, l.level = false, append(l.asked[:0], o.Transfer...), s.classifiedMode(), s.Level
	l.curve = l.curve[:0]
	for _, p := range o.Transfer {
		p.Value = clampToFloat32((float64(p.Value) - v.intercept) / v.slope)
		l.curve = append(l.curve, p)
	}
	if len(l.curve) == 0 {
		l.curve = append(l.curve, v.defaultFor(o.Mode)...)
	}
	if v.labels != nil {
		l.curve = v.labels.byIndex(l.curve)
	}
	if v.handle.Kind() != dev.Naive {
		l.tabulate(v.grid.lowest, v.grid.highest, v.kind != float32s)
		if l.mode != Slice {
			v.findClearance()
		}
	}
	if dev.OpenCL && v.handle.Kind() == dev.Device {
		if err := l.upload(v.handle, op); err != nil {
			return err
		}
	}
	l.ready = true
	return nil
}

const (
	entriesPerPiece = 256 // on the narrowest piece of a curve: a colour is then within half a level
	minEntries      = 1 << 10
	maxEntries      = 1 << 16
)

// tabulate fills the table for the stored values from lowest to highest.
func (l *classification) tabulate(lowest, highest float32, whole bool) {
	within := func(p Point) float64 { return float64(max(lowest, min(p.Value, highest))) }
	lo, hi := within(l.curve[0]), within(l.curve[len(l.curve)-1])
	gap := l.gap(lo, hi, whole)

	// An entry beyond each end holds what lies past a jump there.
	zero := max(gap*(math.Floor(lo/gap)-1), -math.MaxFloat32)
	entries := int(math.Ceil((hi-zero)/gap)) + 2
	l.scale = raycast.Scale{Zero: float32(zero), PerValue: float32(1 / gap), LastEntry: float32(entries - 1)}
	if cap(l.nextVisible) < entries {
		l.table, l.nextVisible = scratch.Make[float32](4*entries), make([]int32, entries)
	}
	l.table, l.nextVisible = l.table[:4*entries], l.nextVisible[:entries]

	rest := l.curve
	for i := range entries {
		value := clampToFloat32(zero + float64(i)*gap)
		for len(rest) > 1 && rest[1].Value <= value {
			rest = rest[1:]
		}
		p := rest.at(value)
		entry := [4]float32{p.R, p.G, p.B, extinction(p.Opacity)}
		if l.premultiplied() {
			entry = p.premultiplied()
		}
		copy(l.table[4*i:], entry[:])
	}
	if l.mode == Shaded {
		l.snapClearPoints()
	}
	l.findVisible(zero, gap)
}

// gap returns the distance between entries. It is a power of two, so that whole values have entries of their own.
func (l *classification) gap(lo, hi float64, whole bool) float64 {
	gap := (hi - lo) / minEntries
	for i, b := range l.curve[1:] {
		if a := l.curve[i]; a != b && float64(b.Value) >= lo && float64(a.Value) <= hi {
			gap = min(gap, (float64(b.Value)-float64(a.Value))/entriesPerPiece)
		}
	}
	if whole {
		gap = min(gap, 1)
	}
	gap = max(gap, (hi-lo)/maxEntries, max(-lo, hi)*0x1p-21, 0x1p-120) // a float32 must tell the entries apart
	_, exponent := math.Frexp(gap)
	if whole {
		exponent = min(exponent, 1)
	}
	return math.Ldexp(1, exponent-1)
}

// snapClearPoints makes the entry nearest to each clear point clear. Such a point often lies at exactly the value of
// a scan's background, where the least opacity would add up to a haze.
func (l *classification) snapClearPoints() {
	for i, p := range l.curve {
		jump := i > 0 && l.curve[i-1].Value == p.Value || i+1 < len(l.curve) && l.curve[i+1].Value == p.Value
		if entry := l.scale.Entry(p.Value); p.Opacity == 0 && !jump && entry > 0 && entry < l.scale.LastEntry {
			l.table[4*int(entry+0.5)+3] = 0
		}
	}
}

// findVisible sets nextVisible, and the bounds on the values that can be seen.
func (l *classification) findVisible(zero, gap float64) {
	entries := len(l.nextVisible)
	first, last := entries, -1
	for i := entries - 1; i >= 0; i-- {
		if l.table[4*i+3] > 0 {
			first, last = i, max(last, i)
		}
		l.nextVisible[i] = int32(first)
	}
	l.scale.Lowest, l.scale.Highest = float32(math.Inf(-1)), float32(math.Inf(1))
	if first > 0 {
		l.scale.Lowest = float32(zero + float64(first-1)*gap)
	}
	if last < entries-1 {
		l.scale.Highest = float32(zero + float64(last+1)*gap)
	}
}

// matters reports whether a value from lo to hi could change a pixel.
func (l *classification) matters(lo, hi float32) bool {
	if l.mode == Isosurface {
		return hi >= l.level
	}
	if !(hi > l.scale.Lowest) {
		return false
	}
	return l.mode == Maximum || l.nextVisible[int(l.scale.Entry(lo))] <= int32(l.scale.Entry(hi)+0.75)
}
