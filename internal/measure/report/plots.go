package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/throughput/throughput/internal/measure/suite"
)

// plotWidth lets two plots stand side by side, and one fit a phone.
const plotWidth = 400

// A plot has two logarithmic axes.
type plot struct {
	canvas
	x, y axis
}

// newPlot spans the values, below a heading and a legend.
func newPlot(title string, height float64, xs, ys []float64, keys ...key) *plot {
	p := &plot{canvas: canvas{width: plotWidth, height: 22, title: title}}
	p.text("strong", point{0, 9}, title)
	p.legend(keys...)
	p.x, p.y = newAxis(40, plotWidth-14, 1.5, xs...), newAxis(p.height+height, p.height+6, 1.6, ys...)
	p.height += height + 42
	return p
}

func (p *plot) at(x, y float64) point { return point{p.x.at(x), p.y.at(y)} }

// frame draws the grid, with the given ticks along x.
func (p *plot) frame(name string, ticks []float64, format func(float64) string) {
	for _, v := range p.y.ticks(10, 24) {
		p.line("grid", point{p.x.from, p.y.at(v)}, point{p.x.to, p.y.at(v)})
		p.text("faint end", point{p.x.from - 6, p.y.at(v)}, decade(v))
	}
	p.line("base", point{p.x.from, p.y.from}, point{p.x.to, p.y.from})
	for _, v := range ticks {
		p.line("base", point{p.x.at(v), p.y.from}, point{p.x.at(v), p.y.from + 4})
		p.text("faint middle", point{min(p.x.at(v), p.width-textWidth(format(v))/2), p.y.from + 13}, format(v))
	}
	p.text("faint middle", point{(p.x.from + p.x.to) / 2, p.y.from + 31}, name)
}

// roofline places the kernels under the peaks of the CPU or the device. It returns nil if those are unknown.
func (r *Report) roofline(s *summary, w Way) *canvas {
	peak, bandwidth := r.Peaks[w].Flops/1e9, r.Peaks[w].Bandwidth/1e9
	if peak == 0 || bandwidth == 0 {
		return nil
	}
	kernels := slices.DeleteFunc(slices.Clone(s.Roofline), func(at standing) bool { return at.Way != w || at.Rate == 0 })
	ridge := peak / bandwidth
	xs, ys := []float64{ridge / 4, ridge * 4}, []float64{peak * 1.3}
	for _, k := range kernels {
		xs, ys = append(xs, k.PerByte), append(ys, k.Rate/1e9)
	}
	edge := 3 * slices.Max(xs) // for kernels that move no bytes
	p := newPlot(r.label(w)+": billions of operations a second", 290, append(xs, edge), append(ys, bandwidth*ridge/4),
		key{string(w), "flops"}, key{string(w) + " hollow", "nominal operations"})
	p.frame("operations for each byte", p.x.ticks(10, 40), decade)

	start := max(p.x.lo, p.y.lo/bandwidth)
	p.line("roof", p.at(start, start*bandwidth), p.at(ridge, peak), p.at(p.x.hi, peak))
	p.text("faint end", point{p.x.to, p.y.at(peak) - 10}, suite.FormatNumber(peak)+" GFLOP/s in float32")
	slope := p.at(math.Sqrt(start*ridge)*1.5, math.Sqrt(start*ridge)*1.5*bandwidth)
	slopeText := suite.FormatNumber(bandwidth) + " GB/s"
	p.text("faint end", point{max(slope.x-8, p.x.from+textWidth(slopeText)), slope.y - 12}, slopeText)

	var places []point
	taken := []box{{point{p.x.to - 80, p.y.at(peak) - 8}, 80, 9}} // the peak's label
	for _, k := range kernels {
		at, class := p.at(cmp.Or(k.PerByte, edge), k.Rate/1e9), string(w)
		if k.Nominal {
			class += " hollow"
		}
		p.dot(class, at, 4, k.Kernel+": "+suite.FormatNumber(k.Rate/1e9))
		places, taken = append(places, at), append(taken, box{at, 4, 4})
	}
	for i, k := range kernels {
		label := p.placeLabel(places[i], textWidth(k.Kernel)+6, taken)
		switch at := label.centre; { // anchored on the dot's side, since its width is a guess
		case at.x > places[i].x:
			p.text("halo", point{at.x - label.dx, at.y}, k.Kernel)
		case at.x < places[i].x:
			p.text("halo end", point{at.x + label.dx, at.y}, k.Kernel)
		default:
			p.text("halo middle", at, k.Kernel)
		}
		taken = append(taken, label)
	}
	return &p.canvas
}

// A box reaches so far from its centre each way.
type box struct {
	centre point
	dx, dy float64
}

func (a box) overlap(b box) float64 {
	return max(a.dx+b.dx-math.Abs(a.centre.x-b.centre.x), 0) * max(a.dy+b.dy-math.Abs(a.centre.y-b.centre.y), 0)
}

// placeLabel returns the place around a dot where a label covers least.
func (p *plot) placeLabel(dot point, width float64, taken []box) (best box) {
	least := math.Inf(1)
	for _, side := range []point{{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {0.9, 0.8}, {0.9, -0.8}, {-0.9, 0.8}, {-0.9, -0.8}} {
		label := box{point{dot.x + side.x*(width/2+7), dot.y + side.y*12}, width / 2, 6}
		covered := 100 * (max(label.centre.x+label.dx-p.width, 0) + max(p.x.from-label.centre.x+label.dx, 0))
		for _, other := range taken {
			covered += label.overlap(other)
		}
		if covered < least {
			best, least = label, covered
		}
	}
	return best
}

// sweepChart shows a kernel's rate against the memory that it touches. It returns nil if nothing was measured.
func (r *Report) sweepChart(s *Sweep) *canvas {
	points := slices.DeleteFunc(slices.Clone(s.Points), func(p *Problem) bool { return p.Footprint == 0 })
	if len(points) == 0 {
		return nil
	}
	ways := r.ways(naive, cpu, device, transfers)
	var xs, ys []float64
	var keys []key
	for _, w := range ways {
		keys = append(keys, key{string(w), r.label(w)})
		for _, at := range points {
			xs, ys = append(xs, float64(at.Footprint)), append(ys, at.Runs[w].Rate)
		}
	}
	p := newPlot(s.Kernel+": "+points[0].Unit, 220, xs, ys, keys...)
	p.frame("memory touched", p.x.ticks(2, 60), byteSize)
	for level, size := range r.Machine.Caches {
		if v := float64(size); v > p.x.lo && v < p.x.hi && (level == 0 || size > r.Machine.Caches[level-1]) {
			p.line("cache", p.at(v, p.y.lo), p.at(v, p.y.hi))
			p.text("faint middle", point{p.x.at(v), p.y.to - 7}, fmt.Sprint("L", level+1))
		}
	}
	for _, w := range ways {
		var line []point
		for _, at := range points {
			if run := at.Runs[w]; run.Verified {
				line = append(line, p.at(float64(at.Footprint), run.Rate))
				p.dot(string(w), line[len(line)-1], 2.5,
					fmt.Sprintf("%s, n = %s: %s %s", r.label(w), suite.FormatSize(at.Size), suite.FormatNumber(run.Rate), at.Unit))
			}
		}
		p.line("series "+string(w), line...)
	}
	return &p.canvas
}
