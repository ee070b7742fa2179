package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/throughput/throughput/internal/measure/suite"
)

// unknown stands for a figure that was not measured.
const unknown = "–"

// A table's first column names its rows.
type table struct {
	Head []string
	Rows [][]cell
	Mean bool // the last row is one of means
}

type cell struct {
	Text string
	Note string // in small print beneath
}

func (t *table) add(texts ...string) {
	row := make([]cell, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	t.Rows = append(t.Rows, row)
}

// times writes a ratio.
func times(x float64) string {
	switch {
	case x == 0:
		return unknown
	case x >= 1000: // no timing is good to more than three digits
		unit := math.Pow(10, math.Floor(math.Log10(x))-2)
		return fmt.Sprintf("%.0f×", math.Round(x/unit)*unit)
	case x >= 9.95:
		return fmt.Sprintf("%.0f×", x)
	case x >= 0.995:
		return fmt.Sprintf("%.1f×", x)
	}
	return fmt.Sprintf("%.2g×", x)
}

func paperTimes(x float64) string {
	if x == 0 {
		return "not known"
	}
	return fmt.Sprintf("%.1f×", x)
}

func (r *Report) ratioTable(s *summary) table {
	t, name := table{Head: []string{"kernel", "blocking", "SIMD", "threads", "tuned CPU ÷ naive"}, Mean: true}, r.label(device)
	if r.Device != nil {
		t.Head = append(t.Head, name+" ÷ naive", name+" ÷ tuned CPU", "the ratio of what binds it", "with transfers")
	}
	if s.Mean.Larger > 0 {
		t.Head = append(t.Head, "without, at a larger size")
	}
	t.Head = append(t.Head, "the paper: GTX 280 ÷ Core i7-960")
	for _, row := range s.rows() {
		texts := []string{row.Kernel, times(row.Layout), times(row.SIMD), times(row.Threads), times(row.CPUOverNaive)}
		if r.Device != nil {
			resource := strings.TrimSpace(times(row.ResourceRatio) + " " + row.Resource)
			texts = append(texts, times(row.DeviceOverNaive), times(row.DeviceOverCPU), resource, times(row.TransfersOverCPU))
		}
		if s.Mean.Larger > 0 {
			texts = append(texts, strings.TrimPrefix(times(row.Larger), unknown))
		}
		t.add(append(texts, paperTimes(row.Paper))...)
	}
	return t
}

func (r *Report) timeTable() table {
	t, ways := table{Head: []string{"kernel"}}, r.ways(naive, cpu, device, transfers)
	for _, w := range ways {
		t.Head = append(t.Head, r.label(w))
	}
	add := func(name string, p *Problem) {
		row := []cell{{name, "n\u00a0=\u00a0" + suite.FormatSize(p.Size)}}
		for _, w := range ways {
			switch run, tried := p.Runs[w]; {
			case run.Verified:
				row = append(row, cell{suite.FormatSeconds(run.Seconds), suite.FormatNumber(run.Rate) + " " + p.Unit})
			case run.Unsupported:
				row = append(row, cell{Text: "unsupported"})
			case tried:
				row = append(row, cell{Text: "FAILED"})
			default:
				row = append(row, cell{Text: unknown})
			}
		}
		t.Rows = append(t.Rows, row)
	}
	for _, k := range r.Kernels {
		if add(k.Name, &k.Problem); k.Larger != nil {
			add(k.Name, k.Larger)
		}
	}
	return t
}

func (r *Report) boundTable(s *summary) table {
	t, ways := table{Head: []string{"kernel"}}, r.ways(cpu, device)
	for _, w := range ways {
		t.Head = append(t.Head, r.label(w))
	}
	for _, k := range r.Kernels {
		row := []cell{{Text: k.Name}}
		for _, w := range ways {
			c := cell{Text: unknown}
			if i := slices.IndexFunc(s.Roofline, func(at standing) bool { return at.Kernel == k.Name && at.Way == w }); i >= 0 {
				c = boundCell(k, s.Roofline[i])
			}
			row = append(row, c)
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func boundCell(k *Kernel, at standing) cell {
	limits := k.Bounds[at.Way]
	limit := suite.FormatNumber(limits.Bandwidth/1e9) + " GB/s"
	switch {
	case k.Flops == 0 && k.Bytes == 0:
		return cell{"neither", "skipping leaves no least work to count"}
	case at.Bound == "":
		return cell{Text: unknown}
	case at.Bound == "arithmetic":
		limit = suite.FormatNumber(limits.Flops/1e9) + " GFLOP/s"
	}
	if k.Runs[at.Way].Double {
		limit += " in float64"
	}
	return cell{at.Bound, fmt.Sprintf("%.1f%% of %s", 100*at.Share, limit)}
}

func (r *Report) payoffTable(s *summary) table {
	t := table{Head: []string{"kernel", r.label(device), r.label(transfers)}}
	for _, sweep := range r.Sweeps {
		texts := map[Way]string{}
		for _, p := range s.PaysFrom {
			switch {
			case p.Kernel != sweep.Kernel:
			case p.Size == 0:
				texts[p.Way] = "not at n = " + suite.FormatSize(p.Largest)
			default:
				texts[p.Way] = "from n = " + suite.FormatSize(p.Size)
			}
		}
		t.add(sweep.Kernel, cmp.Or(texts[device], unknown), cmp.Or(texts[transfers], unknown))
	}
	return t
}

// WriteMarkdown writes the headline table, and a line that names the hardware.
func (r *Report) WriteMarkdown(w io.Writer) error {
	s := r.summarise()
	t := r.ratioTable(&s)
	var text strings.Builder
	fmt.Fprintf(&text, "| %s |\n|---|%s\n", strings.Join(t.Head, " | "), strings.Repeat("--:|", len(t.Head)-1))
	for _, row := range t.Rows {
		for _, c := range row {
			fmt.Fprintf(&text, "| %s ", plain(c.Text))
		}
		text.WriteString("|\n")
	}
	fmt.Fprintf(&text, "\n%s. Our means are geometric, of %s.\n", plain(r.hardware()), counted(s.MeanOf, "kernel"))
	if thesis := r.Thesis(); thesis != "" {
		text.WriteString("\n" + thesis + "\n")
	}
	if s.busy() {
		text.WriteString("\nThe machine was busy: a kernel beat the measured peak of arithmetic, so trust these figures less.\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// plain keeps text from meaning anything to Markdown or to a terminal.
func plain(text string) string {
	var out strings.Builder
	for _, c := range text {
		if unicode.IsControl(c) {
			c = ' '
		} else if strings.ContainsRune("\\`*_[]<>|&~$", c) {
			out.WriteByte('\\')
		}
		out.WriteRune(c)
	}
	return out.String()
}
