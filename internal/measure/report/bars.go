package report

// A barChart has a row for each kernel and one for the means, over an axis of ratios.
type barChart struct {
	canvas
	x axis
}

// rows draws the axis and the rows' names, and calls draw with the top of each row.
func (c *barChart) rows(s *summary, height float64, values []float64, draw func(row ratios, y float64)) {
	const names, labels, scale, meanGap = 56, 52, 18, 10
	c.x = newAxis(names, c.width-labels, 1.15, append(values, 1)...)
	top := c.height + scale
	bottom := top + height*float64(len(s.Ratios)+1) + meanGap
	for _, v := range c.x.ticks(10, 44) {
		class := "grid"
		if v == 1 {
			class = "base"
		}
		c.line(class, point{c.x.at(v), top}, point{c.x.at(v), bottom})
		c.text("faint middle", point{c.x.at(v), top - scale/2}, decade(v)+"×")
		c.text("faint middle", point{c.x.at(v), bottom + scale/2 + 2}, decade(v)+"×")
	}
	for i, row := range s.rows() {
		y, class := top+height*float64(i), ""
		if i == len(s.Ratios) {
			y, class = y+meanGap, "strong"
			c.line("grid", point{0, y - meanGap/2}, point{c.width, y - meanGap/2})
		}
		c.text(class, point{0, y + height/2}, row.Kernel)
		draw(row, y)
	}
	c.height = bottom + scale + 2
}

// ratio draws a bar from 1 to v, and writes text to the right of it and of a mark at the ratio beyond.
func (c *barChart) ratio(k key, v, beyond, y float64, text string) {
	const height = 12
	if v > 0 {
		c.bar(k.class, c.x.at(1), c.x.at(v), y, height, k.text+": "+times(v))
	}
	c.text("halo", point{c.x.at(max(v, beyond, 1)) + 7, y + height/2}, text)
}

// headline shows the myth beside the truth or, without a GPU, what tuning gains.
func (r *Report) headline(s *summary, width float64, heading ...string) *canvas {
	c := &barChart{canvas: canvas{width: width}}
	for i, line := range heading {
		c.text([]string{"heading", "faint"}[min(i, 1)], point{0, c.height + 8}, line)
		c.height += float64(24 - 6*min(i, 1))
	}
	c.height += 4
	var values []float64
	if !r.hasGPU() {
		c.title = "The tuned CPU's speed over the naive code's"
		gain := key{"cpu", "tuned CPU ÷ naive"}
		c.legend(gain)
		for _, row := range s.Ratios {
			values = append(values, row.CPUOverNaive)
		}
		c.rows(s, 22, values, func(row ratios, y float64) { c.ratio(gain, row.CPUOverNaive, 0, y+5, times(row.CPUOverNaive)) })
		return &c.canvas
	}

	myth, truth := key{"myth", "the myth: GPU ÷ naive"}, key{"truth", "the truth: GPU ÷ tuned CPU"}
	larger, paper := key{"truth hollow", "(at a larger size)"}, key{"paper", "the paper, 2010"}
	c.title = "The GPU's speed over the naive code's, and over the tuned CPU's"
	if s.Mean.Larger > 0 {
		c.legend(myth, truth, larger, paper)
	} else {
		c.legend(myth, truth, paper)
	}
	for _, row := range s.rows() {
		values = append(values, row.DeviceOverNaive, row.DeviceOverCPU, row.Larger, row.Paper)
	}
	c.rows(s, 34, values, func(row ratios, y float64) {
		text := times(row.DeviceOverCPU)
		if row.Larger > 0 {
			text += " (" + times(row.Larger) + ")"
		}
		c.ratio(myth, row.DeviceOverNaive, 0, y+4, times(row.DeviceOverNaive))
		c.ratio(truth, row.DeviceOverCPU, max(row.Paper, row.Larger), y+18, text)
		if row.Larger > 0 {
			c.dot(larger.class, point{c.x.at(row.Larger), y + 24}, 3.5, larger.text+": "+times(row.Larger))
		}
		if row.Paper > 0 {
			c.dot(paper.class, point{c.x.at(row.Paper), y + 24}, 4, paper.text+": "+paperTimes(row.Paper))
		}
	})
	return &c.canvas
}

// gainChart shows each kind of tuning as a step from where the last one ended. A loss steps back.
func gainChart(s *summary, width float64) *canvas {
	c := &barChart{canvas: canvas{width: width, title: "The tuned CPU's gain, step by step"}}
	keys := []key{{"layout", "layout and blocking"}, {"simd", "SIMD"}, {"threads", "threads"}}
	c.legend(keys...)
	var values []float64
	for _, row := range s.rows() {
		values = append(values, row.Layout, row.Layout*row.SIMD, row.Layout*row.SIMD*row.Threads, row.CPUOverNaive)
	}
	c.rows(s, 28, values, func(row ratios, y float64) {
		reached, furthest := 1.0, max(row.CPUOverNaive, 1)
		for i, factor := range []float64{row.Layout, row.SIMD, row.Threads} {
			if factor == 0 {
				break
			}
			c.bar(keys[i].class, c.x.at(reached), c.x.at(reached*factor), y+3.5+7*float64(i), 7, keys[i].text+": "+times(factor))
			reached *= factor
			furthest = max(furthest, reached)
		}
		c.text("halo", point{c.x.at(furthest) + 7, y + 14}, times(row.CPUOverNaive))
	})
	return &c.canvas
}
