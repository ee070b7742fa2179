package volume

import (
	"math"

	"github.com/throughput/throughput/geom"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/volume/raycast"
)

// A Plane passes through Point. In [Options.Clip], it removes the side that Normal points to.
type Plane struct {
	Point, Normal geom.Vec3
}

const (
	// faceDepth is how deep a cut face is lit as flat, in the finest spacing. Little light goes further in a solid.
	faceDepth = 3

	// clipSlack moves a plane outward, in the finest spacing, so that rounding does not decide about a ray within it.
	clipSlack = 1e-3
)

// setClips checks the planes, and gives them to a frame that has its rays.
func (s *space) setClips(c *dev.Call, f *raycast.Frame, planes []Plane, mode Mode) {
	if len(planes) > raycast.MaxClips {
		c.Invalid("Clip has %d planes; the limit is %d", len(planes), raycast.MaxClips)
		return
	}
	for i, p := range planes {
		if !p.Point.IsFinite() || !p.Normal.IsFinite() || p.Normal == (geom.Vec3{}) {
			c.Invalid("Clip[%d] is %+v; its Point and Normal must be finite, and its Normal not zero", i, p)
		}
		outward := widen(p.Normal).unit().scale(1 / s.finest)
		normal := vector{outward.dot(s.edges[0]), outward.dot(s.edges[1]), outward.dot(s.edges[2])}
		limit := outward.dot(widen(p.Point)) + normal.dot(s.middle()) + clipSlack
		f.Clips[i] = raycast.HalfSpace{Normal: normal.narrow(), Limit: clampToFloat32(limit)}
	}
	if f.ClipCount = int32(len(planes)); len(planes) > 0 || mode == Isosurface {
		f.Confined = 1
	}
	if f.Reach = 0.5; f.Confined != 0 && (mode == Maximum || mode == Isosurface) {
		f.Reach = 1
	}
	if len(planes) > 0 && (mode == Shaded || mode == Unshaded) {
		f.FaceLayer = float32(min(math.Ceil(faceDepth/float64(f.Step)), maxPlanes))
	}
}
