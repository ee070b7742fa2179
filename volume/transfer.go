package volume

import (
	"math"

	"github.com/throughput/throughput/internal/dev"
)

// A Point gives a colour and an opacity to one value.
type Point struct {
	Value   float32 // with the scan's Slope and Intercept applied
	R, G, B float32 // from 0 to 1
	Opacity float32 // from 0 to 1: the share of light that a layer as thick as the finest spacing stops
}

// A Transfer is a transfer function: points by rising value, joined by straight lines. The first and the last hold
// for the values beyond them. Two points of one value make a jump, and the later one holds at that value.
type Transfer []Point

// Ramp returns white that goes from clear at lo to opaque at hi. A [Maximum] projection through it is the
// radiologist's grey window.
func Ramp(lo, hi float32) Transfer { return Transfer{{lo, 1, 1, 1, 0}, {hi, 1, 1, 1, 1}} }

// Bone returns a transfer function for CT in Hounsfield units that shows the skeleton, and vessels with contrast.
func Bone() Transfer {
	return Transfer{{150, 0.7, 0.25, 0.15, 0}, {300, 0.9, 0.7, 0.5, 0.3}, {700, 1, 0.95, 0.85, 0.8}, {1500, 1, 1, 1, 0.95}}
}

// SoftTissue returns a transfer function for CT in Hounsfield units that shows muscle and organs without fat or skin.
func SoftTissue() Transfer {
	return Transfer{{-20, 0.55, 0.15, 0.1, 0}, {60, 0.8, 0.3, 0.25, 0.15}, {200, 0.95, 0.65, 0.5, 0.4}, {500, 1, 0.97, 0.9, 0.9}}
}

// Skin returns a transfer function for CT in Hounsfield units that shows the body's surface.
func Skin() Transfer { return Transfer{{-600, 0.85, 0.6, 0.5, 0}, {-200, 0.95, 0.75, 0.62, 0.9}} }

// Lungs returns a transfer function for CT in Hounsfield units that shows the lungs' tissue and a veil of skin.
func Lungs() Transfer {
	return Transfer{{-900, 0.3, 0.45, 0.9, 0}, {-700, 0.5, 0.7, 1, 0.02}, {-500, 0.9, 0.9, 1, 0.12}, {-350, 1, 1, 1, 0}}
}

func (t Transfer) check(c *dev.Call) {
	for i, p := range t {
		switch {
		case !finite(p.Value):
			c.Invalid("Transfer[%d].Value is %v; it must be finite", i, p.Value)
		case i > 0 && p.Value < t[i-1].Value:
			c.Invalid("Transfer[%d].Value is %v after %v; values must not fall", i, p.Value, t[i-1].Value)
		case !(min(p.R, p.G, p.B, p.Opacity) >= 0 && max(p.R, p.G, p.B, p.Opacity) <= 1):
			c.Invalid("Transfer[%d] is %+v; its colour and opacity must be from 0 to 1", i, p)
		}
	}
}

// A material is a point without its value.
type material struct{ R, G, B, Opacity float32 }

func (p *Point) material() material { return material{p.R, p.G, p.B, p.Opacity} }

func (m material) premultiplied() [4]float32 {
	return [4]float32{m.R * m.Opacity, m.G * m.Opacity, m.B * m.Opacity, m.Opacity}
}

// searchFrom is the number of points beyond which bisection is quicker than going through them.
const searchFrom = 8

// at returns the colour and opacity of a value.
func (t Transfer) at(value float32) material {
	if value < t[0].Value {
		return t[0].material()
	}
	for len(t) > searchFrom {
		if half := len(t) / 2; value < t[half].Value {
			t = t[:half+1]
		} else {
			t = t[half:]
		}
	}
	for i := 1; i < len(t); i++ {
		if a, b := &t[i-1], &t[i]; value < b.Value {
			f := float32((float64(value) - float64(a.Value)) / (float64(b.Value) - float64(a.Value))) // which cannot overflow
			return material{lerp(a.R, b.R, f), lerp(a.G, b.G, f), lerp(a.B, b.B, f), lerp(a.Opacity, b.Opacity, f)}
		}
	}
	return t[len(t)-1].material()
}

func lerp(a, b, t float32) float32 { return a + t*(b-a) }

// extinction returns the σ for which a layer of thickness d lets exp(-σ·d) through. It is finite even for an
// opacity of 1, so that a ray which grazes the volume's edge fades out and does not flicker.
func extinction(opacity float32) float32 { return float32(-math.Log1p(-min(float64(opacity), 1-1e-6))) }

func clampToFloat32(x float64) float32 {
	return float32(max(-math.MaxFloat32, min(x, math.MaxFloat32)))
}
