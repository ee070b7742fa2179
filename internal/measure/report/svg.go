package report

import (
	"encoding/xml"
	"fmt"
	"html/template"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A canvas collects the elements of one chart. Their colours come from their classes, in chart.css.
type canvas struct {
	width, height float64
	title         string // for those who cannot see it
	body          strings.Builder
}

type point struct{ x, y float64 }

// escape makes text safe in an element or an attribute, of XML and of HTML alike.
func escape(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // a Builder cannot fail
	return out.String()
}

func (c *canvas) line(class string, points ...point) {
	fmt.Fprintf(&c.body, `<polyline class="line %s" points="`, class)
	for _, p := range points {
		fmt.Fprintf(&c.body, "%.1f,%.1f ", p.x, p.y)
	}
	c.body.WriteString("\"/>\n")
}

// bar spans x0 to x1, either way round. The tip shows under the pointer.
func (c *canvas) bar(class string, x0, x1, y, height float64, tip string) {
	fmt.Fprintf(&c.body, `<rect class="mark %s" x="%.1f" y="%.1f" width="%.1f" height="%g" rx="1.5"><title>%s</title></rect>`+"\n",
		class, min(x0, x1), y, max(math.Abs(x1-x0), 1), height, escape(tip))
}

func (c *canvas) dot(class string, at point, radius float64, tip string) {
	fmt.Fprintf(&c.body, `<circle class="mark %s" cx="%.1f" cy="%.1f" r="%g"><title>%s</title></circle>`+"\n",
		class, at.x, at.y, radius, escape(tip))
}

// text writes a line whose middle is at the given height.
func (c *canvas) text(class string, at point, text string) {
	fmt.Fprintf(&c.body, `<text class="%s" x="%.1f" y="%.1f">%s</text>`+"\n", class, at.x, at.y+4, escape(text))
}

// textWidth is a guess that suits the common sans-serif fonts.
func textWidth(text string) float64 { return 6.6 * float64(utf8.RuneCountInString(text)) }

// A key is an entry of a legend.
type key struct{ class, text string }

// legend writes keys in rows below what the canvas holds so far.
func (c *canvas) legend(keys ...key) {
	const row, gap = 19, 16
	at := point{0, c.height + row/2.0}
	for _, k := range keys {
		if at.x > 0 && at.x+gap+textWidth(k.text) > c.width {
			at = point{0, at.y + row}
		}
		c.dot(k.class, point{at.x + 6, at.y}, 4.5, k.text)
		c.text("", point{at.x + gap, at.y}, k.text)
		at.x += 2*gap + textWidth(k.text)
	}
	c.height = at.y + row
}

// inline returns the chart for a page that has chart.css.
func (c *canvas) inline() template.HTML {
	return template.HTML(fmt.Sprintf(`<svg class="chart" viewBox="0 0 %g %g" role="img" aria-label="%s">`+"\n%s</svg>",
		c.width, c.height, escape(c.title), &c.body))
}

// file returns the chart as a document. It has a background, since the page around it may not follow the colour scheme.
func (c *canvas) file() string {
	const margin = 16
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" class="chart" width="%[1]g" height="%[2]g" viewBox="0 0 %[1]g %[2]g" role="img">
<title>%[3]s</title>
<style>%[4]s</style>
<rect class="ground" width="100%%" height="100%%" rx="8"/>
<g transform="translate(%[5]d %[5]d)">
%[6]s</g>
</svg>
`, c.width+2*margin, c.height+2*margin, escape(c.title), chartCSS, margin, &c.body)
}

// An axis places numbers from lo to hi between two coordinates, by their logarithm.
type axis struct{ lo, hi, from, to float64 }

// newAxis spans the positive values, with some factor to spare at either end.
func newAxis(from, to, spare float64, values ...float64) axis {
	a := axis{math.Inf(1), 0, from, to}
	for _, v := range values {
		if v > 0 {
			a.lo, a.hi = min(a.lo, v/spare), max(a.hi, v*spare)
		}
	}
	if a.hi == 0 {
		a.lo = 1
	}
	a.hi = max(a.hi, 10*a.lo)
	return a
}

func (a axis) at(v float64) float64 {
	return a.from + (a.to-a.from)*math.Log(v/a.lo)/math.Log(a.hi/a.lo)
}

// ticks returns the powers of base on the axis, or so few of them that they lie gap apart.
func (a axis) ticks(base, gap float64) (values []float64) {
	step := math.Ceil(gap / math.Abs(a.at(a.lo*base)-a.from))
	for power := step * math.Ceil(math.Log(a.lo)/math.Log(base)/step); math.Pow(base, power) <= a.hi; power += step {
		values = append(values, math.Pow(base, power))
	}
	return values
}

// decade writes a power of ten.
func decade(v float64) string {
	if v >= 1e4 {
		return metric(v, 1000, "", "k", "M", "G", "T")
	}
	return strconv.FormatFloat(v, 'g', 4, 64)
}

func byteSize(v float64) string { return metric(v, 1024, " B", " KiB", " MiB", " GiB") }

func metric(v, step float64, suffixes ...string) string {
	for v >= step && len(suffixes) > 1 {
		v, suffixes = v/step, suffixes[1:]
	}
	return strconv.FormatFloat(v, 'g', 4, 64) + suffixes[0]
}
