package main

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"slices"
	"strings"

	"github.com/throughput/throughput/internal/measure/suite"
)

// A chart is lines over sizes. Both of its axes are logarithmic.
type chart struct {
	title string
	lines []line
	even  bool // it shows ratios, and marks 1
}

type line struct {
	name   string
	points []point
}

type point struct{ size, value float64 }

func (c *chart) add(name string, results []result, value func(result) float64) {
	l := line{name: name}
	for _, r := range results {
		l.points = append(l.points, point{float64(r.Size), value(r)})
	}
	slices.SortFunc(l.points, func(a, b point) int { return cmp.Compare(a.size, b.size) })
	c.lines = append(c.lines, l)
}

// ratioChart has a line for each peer on one thread of each machine. The tables have the other threads.
func ratioChart(sweep []result) chart {
	c := chart{title: sweep[0].Sweep + ": our speed over the peer's", even: true}
	if single := where(sweep, func(r result) bool { return r.Threads == 1 }); len(single) > 0 {
		sweep = single
	}
	name := func(r result) string { return fmt.Sprintf("%s (%v)", r.Peer, r.place()) }
	for _, g := range groups(sweep, name) {
		c.add(name(g[0]), g, func(r result) float64 { return r.Ratio })
	}
	return c
}

// rateChart has our rate in each place, and the baseline's as far as that ran.
func rateChart(sweep []result) chart {
	c := chart{title: sweep[0].Sweep + ": " + sweep[0].Unit}
	for _, p := range places(sweep) {
		g := at(sweep, p)
		c.add(fmt.Sprintf("ours (%v)", p), g, func(r result) float64 { return r.Amount / r.Seconds })
		if g = where(g, func(r result) bool { return r.Peer != "" }); len(g) > 0 {
			c.add(fmt.Sprintf("%s (%s)", g[0].Peer, p.machine), g, func(r result) float64 { return r.Amount / r.PeerSeconds })
		}
	}
	return c
}

// An axis maps the values between two powers of two to pixels.
type axis struct {
	low, high int // the exponents
	from, to  float64
}

func newAxis(values []float64, from, to float64) axis {
	low := int(math.Floor(math.Log2(slices.Min(values))))
	return axis{low, max(low+1, int(math.Ceil(math.Log2(slices.Max(values))))), from, to}
}

func (a axis) pixel(value float64) float64 {
	return a.from + (a.to-a.from)*(math.Log2(value)-float64(a.low))/float64(a.high-a.low)
}

// ticks returns up to seven powers of two.
func (a axis) ticks() []float64 {
	var values []float64
	step := (a.high-a.low)/7 + 1
	for e := a.low; e <= a.high; e++ {
		if e%step == 0 {
			values = append(values, math.Ldexp(1, e))
		}
	}
	return values
}

// colours is Okabe and Ito's palette, which colour-blind readers can tell apart, without its yellow.
var colours = []string{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"}

func (c chart) svg() string {
	const width, left, right, top, bottom, legendLine = 400, 54, 384, 28, 188, 15
	var sizes, values []float64
	if c.even {
		values = []float64{1}
	}
	for _, l := range c.lines {
		for _, p := range l.points {
			sizes, values = append(sizes, p.size), append(values, p.value)
		}
	}
	x, y := newAxis(sizes, left, right), newAxis(values, bottom, top)

	var b strings.Builder
	text := func(x, y float64, anchor, colour, s string) {
		fmt.Fprintf(&b, `<text x="%.0f" y="%.0f" text-anchor="%s" fill="%s">%s</text>`+"\n", x, y, anchor, colour, html.EscapeString(s))
	}
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="11">`+"\n",
		width, bottom+28+legendLine*len(c.lines))
	b.WriteString(`<rect width="100%" height="100%" fill="#fff"/>` + "\n")
	text(8, 16, "start", "#000", c.title)
	for _, v := range y.ticks() {
		stroke := "#ddd"
		if c.even && v == 1 {
			stroke = "#000"
		}
		fmt.Fprintf(&b, `<path d="M%d %.0fH%d" stroke="%s"/>`+"\n", left, y.pixel(v), right, stroke)
		label := fmt.Sprintf("%.0f", v)
		if v < 1 {
			label = fmt.Sprintf("1/%.0f", 1/v)
		}
		text(left-5, y.pixel(v)+4, "end", "#555", label)
	}
	text(8, bottom+16, "start", "#555", "n")
	for _, v := range x.ticks() {
		text(x.pixel(v), bottom+16, "middle", "#555", suite.FormatSize(int(v)))
	}
	for i, l := range c.lines {
		colour := colours[i%len(colours)]
		fmt.Fprintf(&b, `<polyline fill="none" stroke="%s" stroke-width="1.5" points="`, colour)
		for _, p := range l.points {
			fmt.Fprintf(&b, "%.0f,%.0f ", x.pixel(p.size), y.pixel(p.value))
		}
		b.WriteString("\"/>\n")
		text(left, float64(bottom+34+legendLine*i), "start", colour, "— "+l.name)
	}
	return b.String() + "</svg>\n"
}
