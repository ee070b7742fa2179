package main

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/throughput/throughput/bench/record"
	"github.com/throughput/throughput/internal/measure/suite"
	"github.com/throughput/throughput/internal/measure/timing"
)

//go:embed speed.md.tmpl
var layout string

// A page collects docs/speed.md and the charts that it shows.
type page struct {
	files map[string]string
}

// A section is one kernel's part of the page.
type section struct {
	Name, Ratios, Rates, Charts string
}

func (p page) render(results []result, experiment string) (string, error) {
	ranges := where(results, func(r result) bool { return r.program == "ranges" })
	compared := where(results, func(r result) bool { return r.program != "ranges" })
	var kernels, sweeps []section
	for _, g := range byKernel(compared) {
		kernels = append(kernels, section{g[0].Kernel, ratios(g), rates(g), p.charts(g, ratioChart)})
	}
	for _, g := range byKernel(ranges) {
		sweeps = append(sweeps, section{Name: g[0].Kernel, Charts: p.charts(g, rateChart)})
	}
	var text strings.Builder
	err := template.Must(template.New("").Parse(layout)).Execute(&text, struct {
		Machines, Best, Release, Cliffs, Versions, Experiment string
		Kernels, Sweeps                                       []section
	}{
		machines(results), summary(besideBest(results)), summary(where(results, func(r result) bool { return r.program == "release" })),
		cliffs(ranges), versions(results), experiment, kernels, sweeps,
	})
	return strings.TrimSpace(text.String()) + "\n", err
}

// charts makes a file for each sweep of several sizes, and returns the Markdown that shows them.
func (p page) charts(results []result, draw func([]result) chart) string {
	var text strings.Builder
	for _, g := range groups(where(results, func(r result) bool { return r.Sweep != "" }), func(r result) string { return r.Sweep }) {
		if len(distinct(g, func(r result) int { return r.Size })) < 2 {
			continue
		}
		words := strings.FieldsFunc(strings.NewReplacer("×", "x", "³", "3").Replace(strings.ToLower(g[0].program+" "+g[0].Sweep)),
			func(c rune) bool { return (c < 'a' || c > 'z') && (c < '0' || c > '9') })
		name := "speed/" + strings.Join(words, "-") + ".svg"
		p.files["docs/"+name] = draw(g).svg()
		fmt.Fprintf(&text, "![%s](%s)\n", g[0].Sweep, name)
	}
	return text.String()
}

// A table is lines of cells, of which the first is the heading. A heading that ends in a colon is of a column of figures.
type table [][]string

func (t table) String() string {
	if len(t) < 2 {
		return "None is recorded.\n"
	}
	var heading []string
	rule := "|"
	for _, name := range t[0] {
		name, figures := strings.CutSuffix(name, ":")
		heading = append(heading, name)
		if figures {
			rule += "--:|"
		} else {
			rule += "---|"
		}
	}
	line := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }
	text := line(heading) + rule + "\n"
	for _, cells := range t[1:] {
		text += line(cells)
	}
	return text
}

// figure prints a ratio that comes from some results, with their marks.
func figure(ratio float64, from ...result) string {
	text := fmt.Sprintf("%.2f", ratio)
	if ratio >= 10 {
		text = suite.FormatNumber(ratio)
	}
	if slices.ContainsFunc(from, func(r result) bool { return r.Busy }) {
		text += "†"
	}
	if slices.ContainsFunc(from, func(r result) bool { return r.Pairs < timing.Rounds }) {
		text += "‡"
	}
	return text
}

func list(results []result, key func(result) string) string {
	return strings.Join(distinct(results, key), ", ")
}

func peerOf(r result) string { return r.Peer }

func machines(results []result) string {
	t := table{{"machine", "processor", "cores:", "our backends", "commit", "Go"}}
	for _, g := range groups(results, func(r result) string { return r.machine }) {
		t = append(t, []string{
			g[0].machine, list(g, func(r result) string { return r.Processor }), fmt.Sprint(g[0].Cores),
			list(g, func(r result) string { return r.Backend }), list(g, func(r result) string { return r.Commit }),
			list(g, func(r result) string { return r.Go }),
		})
	}
	return t.String()
}

func versions(results []result) string {
	t := table{{"machine", "peer", "version and settings"}}
	named := where(results, func(r result) bool { return r.Version != "" })
	for _, key := range distinct(named, func(r result) [3]string { return [3]string{r.machine, r.Peer, r.Version} }) {
		t = append(t, key[:])
	}
	return t.String()
}

func summary(results []result) string {
	t := table{{"kernel", "on", "beside", "rows:", "mean:", "worst:", "the worst row"}}
	for _, kernel := range byKernel(results) {
		for _, p := range places(kernel) {
			g := at(kernel, p)
			worst := lowest(g)
			t = append(t, []string{
				fmt.Sprintf("[%s](#%[1]s)", worst.Kernel), p.String(), list(g, peerOf), fmt.Sprint(len(g)),
				figure(geometricMean(g), g...), figure(worst.Ratio, worst), worst.Work,
			})
		}
	}
	return t.String()
}

// byPlace returns a table with a line for each value of the key, and a column for each place.
func byPlace(results []result, heading [3]string, key func(result) [3]string, cell func(result) string) string {
	t := table{slices.Clone(heading[:])}
	columns := places(results)
	for _, p := range columns {
		t[0] = append(t[0], p.String()+":")
	}
	for _, work := range groups(results, func(r result) string { return r.Work }) {
		for _, g := range groups(work, key) {
			names := key(g[0])
			line := names[:]
			for _, p := range columns {
				text := ""
				if found := at(g, p); len(found) > 0 {
					text = cell(found[0])
				}
				line = append(line, text)
			}
			t = append(t, line)
		}
	}
	return t.String()
}

func ratios(results []result) string {
	key := func(r result) [3]string {
		var target string
		switch {
		case r.Target > 0:
			target = figure(r.Target)
		case r.Within > 0:
			target = suite.FormatSeconds(r.Within)
		}
		return [3]string{r.Work, r.Peer, target}
	}
	return byPlace(results, [3]string{"work", "beside", "target:"}, key, func(r result) string {
		if r.Verdict() == "miss" {
			return "**" + figure(r.Ratio, r) + "**"
		}
		return figure(r.Ratio, r)
	})
}

func rates(results []result) string {
	key := func(r result) [3]string { return [3]string{r.Work, r.program, cmp.Or(r.Unit, "a call")} }
	return byPlace(results, [3]string{"work", "program", "unit"}, key, func(r result) string {
		if r.Unit == "" {
			return suite.FormatSeconds(r.Seconds)
		}
		return suite.FormatNumber(r.Amount / r.Seconds)
	})
}

func cliffs(results []result) string {
	t := table{{"sweep", "on", "sizes:", "cliffs:", "the worst is at n:", "times slower:", "than"}}
	for _, sweep := range groups(results, func(r result) string { return r.Sweep }) {
		for _, p := range places(sweep) {
			var rows []record.Row
			for _, r := range at(sweep, p) {
				rows = append(rows, r.Row)
			}
			found := record.Cliffs(rows)
			if len(found) == 0 {
				continue
			}
			worst := slices.MaxFunc(found, func(a, b record.Cliff) int { return cmp.Compare(a.Factor, b.Factor) })
			t = append(t, []string{
				worst.Sweep, p.String(), fmt.Sprint(len(rows)), fmt.Sprint(len(found)),
				fmt.Sprint(worst.Size), figure(worst.Factor, result{Row: worst.Row}), worst.Than,
			})
		}
	}
	return t.String()
}
