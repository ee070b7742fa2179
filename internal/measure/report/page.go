package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"sync"

	"github.com/throughput/throughput/internal/measure/suite"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed chart.css
	chartCSS string

	pageTemplate = sync.OnceValue(func() *template.Template {
		return template.Must(template.New("page").Funcs(template.FuncMap{"times": times, "counted": counted}).Parse(pageHTML))
	})
)

// Bar charts are drawn twice, since a wide one would be too small to read on a phone.
const wide, narrow = 820, 360

// A page is what page.html shows.
type page struct {
	*Report
	summary
	CSS                          template.CSS
	GPU                          bool
	Busy                         bool   // a kernel beat the peak
	Label                        string // of the device
	Hardware                     []string
	DataFile, BudgetText, Thesis string
	Failed, Unsupported          []string

	Headline, Gains                           [2]template.HTML
	Rooflines, SweepCharts                    []template.HTML
	RatioTable, TimeTable, BoundTable, Payoff table
}

// WritePage writes the report as one HTML page that needs nothing else. It names dataFile as the home of its figures.
func (r *Report) WritePage(w io.Writer, dataFile string) error {
	s := r.summarise()
	p := page{
		Report: r, summary: s, CSS: template.CSS(chartCSS), GPU: r.hasGPU(), Label: r.label(device),
		Hardware: r.hardwareLines(), DataFile: dataFile, BudgetText: suite.FormatSeconds(r.Budget),
		RatioTable: r.ratioTable(&s), TimeTable: r.timeTable(), Thesis: r.Thesis(), Busy: s.busy(),
		BoundTable: r.boundTable(&s), Payoff: r.payoffTable(&s),
	}
	p.Failed, p.Unsupported = r.Faults()
	for i, width := range []float64{wide, narrow} {
		p.Headline[i], p.Gains[i] = r.headline(&s, width).inline(), gainChart(&s, width).inline()
	}
	for _, w := range r.ways(cpu, device) {
		if c := r.roofline(&s, w); c != nil {
			p.Rooflines = append(p.Rooflines, c.inline())
		}
	}
	for _, sweep := range r.Sweeps {
		if c := r.sweepChart(sweep); c != nil {
			p.SweepCharts = append(p.SweepCharts, c.inline())
		}
	}
	return pageTemplate().Execute(w, p)
}

// WriteChart writes the headline chart as an SVG file.
func (r *Report) WriteChart(w io.Writer) error {
	s := r.summarise()
	title, hardware := fmt.Sprintf("Tuning makes the CPU %s as fast", times(s.Mean.CPUOverNaive)), r.hardwareLines()[:1]
	if r.hasGPU() {
		title = fmt.Sprintf("The GPU is %s as fast as naive code, and %s as fast as tuned code",
			times(s.Mean.DeviceOverNaive), times(s.Mean.DeviceOverCPU))
		hardware = r.hardwareLines()
	}
	_, err := io.WriteString(w, r.headline(&s, wide, append([]string{title}, hardware...)...).file())
	return err
}
