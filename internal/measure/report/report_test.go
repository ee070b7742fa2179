package report

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/throughput/throughput/internal/measure/suite"
	"github.com/throughput/throughput/internal/testkit"
)

// timed returns a problem of 8 G flops and 1 GB with the given seconds.
func timed(size int, seconds map[Way]float64) Problem {
	p := Problem{Size: size, Unit: "GB/s", Flops: 8e9, Bytes: 1e9, Footprint: int64(8 * size)}
	for w, s := range seconds {
		put(&p.Runs, w, Timing{Verified: true, Seconds: s, Rate: 1 / s})
	}
	return p
}

// invented is a report whose round figures were never measured.
func invented() *Report {
	larger := timed(4000, map[Way]float64{cpu: 32, device: 1})
	limits := Sides{cpu: {Flops: 16e9, Bandwidth: 4e9}, device: {Flops: 800e9, Bandwidth: 10e9}}
	sweep := &Sweep{Kernel: "saxpy"}
	for i, seconds := range []float64{2, 0.5, 1.5, 0.5, 0.25} {
		p := timed(1024<<i, map[Way]float64{cpu: 1, device: seconds, transfers: 3})
		sweep.Points = append(sweep.Points, &p)
	}
	return &Report{
		Format: format, Complete: true, Machine: Machine{"Processor", "linux/amd64", "avx2", 4, [3]int{1 << 14, 1 << 16, 1 << 16}},
		Device: &Device{Name: "Card", GPU: true}, Peaks: limits, Sweeps: []*Sweep{sweep},
		Kernels: []*Kernel{
			{Name: "sgemm", Problem: timed(1000, map[Way]float64{naive: 64, portable: 32, simd: 4, cpu: 1, device: 0.125, transfers: 0.5}), Larger: &larger, Bounds: limits},
			{Name: "search", Problem: timed(1000, map[Way]float64{naive: 4, portable: 8, simd: 2, cpu: 1, device: 0.5, transfers: 8})},
			{Name: "sort", Problem: timed(1000, map[Way]float64{naive: 1000, cpu: 1})},
		},
	}
}

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	testkit.Check(t, write(&out))
	return out.String()
}

func pageOf(t *testing.T, r *Report, dataFile string) string {
	return written(t, func(w io.Writer) error { return r.WritePage(w, dataFile) })
}

func TestHeadlineTable(t *testing.T) {
	// Sort lacks a GPU time, so it is in none of the means.
	// At their limits, sgemm's 8 G flops take the CPU 0.5 s, and its 1 GB takes the GPU 0.1 s.
	const want = `| kernel | blocking | SIMD | threads | tuned CPU ÷ naive | GPU ÷ naive | GPU ÷ tuned CPU | the ratio of what binds it | with transfers | without, at a larger size | the paper: GTX 280 ÷ Core i7-960 |
|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|
| sgemm | 2.0× | 8.0× | 4.0× | 64× | 512× | 8.0× | 5.0× mixed | 2.0× | 32× | 3.9× |
| search | 0.5× | 4.0× | 2.0× | 4.0× | 8.0× | 2.0× | – | 0.12× |  | not known |
| sort | – | – | – | 1000× | – | – | – | – |  | 0.8× |
| mean | 1.0× | 5.7× | 2.8× | 16× | 64× | 4.0× | 5.0× | 0.5× | 8.0× | 2.5× |

CPU: Processor, avx2, 4 workers; GPU: Card. Our means are geometric, of 2 kernels.

The paper holds that, once both sides are tuned, a GPU leads by about as much as its flops or bandwidth do. Here it leads by 4.0× (the paper's by 2.5×), and has 5.0× the CPU's measured flops or bandwidth, whichever limits each kernel. The remaining factor of 0.8× is how near each side comes to its limit.
`
	if got := written(t, invented().WriteMarkdown); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestSummary(t *testing.T) {
	s := invented().summarise()
	if got := s.Ratios[1]; got.Layout != 0.5 || got.SIMD != 4 || got.Threads != 2 {
		t.Errorf("the steps are %+v", got)
	}
	if want := []payoff{{"saxpy", device, 8192, 16384}, {"saxpy", transfers, 0, 16384}}; !reflect.DeepEqual(s.PaysFrom, want) {
		t.Errorf("the device pays from %v, want %v", s.PaysFrom, want)
	}
	want := []standing{{"sgemm", cpu, 8e9, 8, false, "arithmetic", 0.5}, {"sgemm", device, 64e9, 8, false, "bandwidth", 0.8}}
	if !reflect.DeepEqual(s.Roofline[:2], want) {
		t.Errorf("the roofline has %v, want %v", s.Roofline[:2], want)
	}
}

func TestBeatingThePeakIsPointedOut(t *testing.T) {
	r := invented()
	for peak, want := range map[float64]bool{8e9: false, 4e9: true} {
		r.Kernels[0].Bounds[cpu] = Limits{Flops: peak}
		if got := strings.Contains(pageOf(t, r, ""), "faster than the measured peak"); got != want {
			t.Errorf("under a peak of %v the page warns: %v", peak, got)
		}
	}
}

func TestEveryKernelHasThePapersRatio(t *testing.T) {
	for _, k := range suite.Kernels {
		if known := paperRatios[k.Name] > 0; known == (k.Name == "search") {
			t.Errorf("%s: %v", k.Name, paperRatios[k.Name])
		}
	}
}

// wellFormed parses each chart in text as XML, and wants every coordinate to be a number.
func wellFormed(t *testing.T, text string, charts int) {
	t.Helper()
	found := regexp.MustCompile(`(?s)<svg.*?</svg>`).FindAllString(text, -1)
	if len(found) != charts {
		t.Errorf("%d charts, want %d", len(found), charts)
	}
	for _, chart := range found {
		testkit.Check(t, xml.Unmarshal([]byte(chart), new(struct{})))
	}
	if bad := regexp.MustCompile(`.{0,30}(NaN|Inf|%!).{0,30}`).FindString(text); bad != "" {
		t.Errorf("found %s", bad)
	}
}

func TestNamesStayText(t *testing.T) {
	const name = "</style></title></svg><script>alert(\"&|\")</script>\x1b"
	r := invented()
	r.Machine.Processor, r.Machine.ISA, r.Device.Name, r.Device.Driver, r.Running, r.Complete = name, name, name, name, name, false
	r.Kernels[0].Name, r.Kernels[0].About, r.Sweeps[0].Kernel, r.Sweeps[0].Points[0].Unit = name, name, name, name
	r.Kernels[2].Runs[device] = Timing{Error: name}
	page, chart, table := pageOf(t, r, name), written(t, r.WriteChart), written(t, r.WriteMarkdown)
	wellFormed(t, page, 7)
	wellFormed(t, chart, 1)
	if strings.Contains(page+chart+table, "<script>") || !strings.Contains(page, "&lt;script&gt;") || strings.Contains(table, "\x1b") {
		t.Error("a name is not escaped")
	}
	if outside := regexp.MustCompile(`src=|href=|url\(|@import`).FindString(page); outside != "" {
		t.Errorf("the page has %s", outside)
	}
}

func TestOnlyAGPUIsCalledOne(t *testing.T) {
	processor, none := invented(), invented()
	processor.Device.GPU, none.Device = false, nil
	for _, r := range []*Report{processor, none} {
		text := pageOf(t, r, "") + written(t, r.WriteChart) + written(t, r.WriteMarkdown)
		if got := strings.Contains(text, "OpenCL ÷ tuned CPU"); got != (r == processor) {
			t.Errorf("device %v: has its column: %v", r.Device, got)
		}
		rest := strings.NewReplacer("GPUs were said", "", "100X GPU vs.", "", "No GPU was measured", "").Replace(text)
		if found := regexp.MustCompile(`.*GPU.*`).FindString(rest); found != "" {
			t.Errorf("device %v: found %s", r.Device, found)
		}
	}
}

func TestAnyPlausibleFiguresCanBeDrawn(t *testing.T) {
	rng := testkit.Rand(t)
	figure := func() float64 { return math.Pow(10, 40*rng.Float64()-20) }
	for range testkit.Size(30, 3) {
		r := invented()
		r.Peaks[cpu] = Limits{Flops: figure(), Bandwidth: figure()}
		for _, p := range []*Problem{&r.Kernels[0].Problem, &r.Kernels[1].Problem, r.Kernels[0].Larger, r.Sweeps[0].Points[0]} {
			p.Flops, p.Bytes = figure()*float64(rng.IntN(2)), figure()*float64(rng.IntN(2))
			for _, w := range []Way{naive, portable, simd, cpu, device, transfers} {
				p.Runs[w] = Timing{Verified: rng.IntN(4) > 0, Seconds: figure(), Rate: figure()}
			}
		}
		testkit.Check(t, r.validate())
		written(t, r.WriteJSON)
		wellFormed(t, pageOf(t, r, ""), 7)
	}
	wellFormed(t, pageOf(t, &Report{}, ""), 4)
}

func TestJSONRoundTrip(t *testing.T) {
	want := invented()
	text := written(t, want.WriteJSON)
	var saved struct{ Summary summary }
	if testkit.Check(t, json.Unmarshal([]byte(text), &saved)); !reflect.DeepEqual(saved.Summary, want.summarise()) {
		t.Errorf("the saved summary is %+v", saved.Summary)
	}
	windows := "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	wide, err := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(windows)))
	testkit.Check(t, err)
	for _, file := range [][]byte{[]byte(text), []byte(windows), wide} {
		got, err := ReadJSON(bytes.NewReader(file))
		if testkit.Check(t, err); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v", got)
		}
	}
}

func TestBadJSON(t *testing.T) {
	const kernel = `{"format":1,"kernels":[{"name":"fft","size":1,"runs":{"cpu":{"verified":true,"rate":1,"seconds":%v}}}]}`
	for text, phrase := range map[string]string{
		"":                                          "not a report",
		"{\n\n<html>":                               "line 3",
		`{"kernel":"fft"}`:                          "format",
		`{"format":1,"kernels":[null]}`:             "null",
		`{"format":1,"sweeps":[null]}`:              "null",
		fmt.Sprintf(kernel, -1):                     `"fft"`,
		fmt.Sprintf(kernel, 0):                      "impossible",
		fmt.Sprintf(kernel, 1e300):                  "impossible",
		strings.Repeat(" ", maxJSON) + "1":          "more than",
		`{"format":1,"sweeps":[{"points":[null]}]}`: "impossible",
	} {
		if _, err := ReadJSON(strings.NewReader(text)); err == nil || errors.Is(err, io.EOF) || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%.40q: got %v, want %q", text, err, phrase)
		}
	}
}

func TestTheFirstReleasesJSONOpens(t *testing.T) {
	stored, err := os.ReadFile("testdata/5554fae.json")
	testkit.Check(t, err)
	r, err := ReadJSON(bytes.NewReader(stored))
	testkit.Check(t, err)
	var table strings.Builder
	testkit.Check(t, r.WriteMarkdown(&table))
	if want := "| 173× | 4090× | 24× |"; len(r.Kernels) != 14 || !strings.Contains(table.String(), want) {
		t.Errorf("got %d kernels and this table, want 14 and the means %s\n%s", len(r.Kernels), want, &table)
	}
}
