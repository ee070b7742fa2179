package report

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf16"
)

// maxJSON is some thirty times the size of a full report.
const maxJSON = 4 << 20

// WriteJSON writes the measurements, and under "summary" the figures that follow from them.
func (r *Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	return encoder.Encode(struct {
		*Report
		Summary summary `json:"summary"`
	}{r, r.summarise()})
}

// ReadJSON reads what WriteJSON wrote. It ignores the summary.
func ReadJSON(from io.Reader) (*Report, error) {
	text, err := io.ReadAll(io.LimitReader(from, maxJSON+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxJSON {
		return nil, fmt.Errorf("not a report: it has more than %d bytes", maxJSON)
	}
	text = toUTF8(text)
	r := new(Report)
	if err := json.Unmarshal(text, r); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("not a report: line %d: %w", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
		}
		return nil, fmt.Errorf("not a report: %w", err)
	}
	if r.Format != format {
		return nil, fmt.Errorf("not a report of this version: its format is %d, not %d", r.Format, format)
	}
	return r, r.validate()
}

// toUTF8 honours and drops a byte-order mark, as Windows' editors and shells write them.
func toUTF8(text []byte) []byte {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if len(text) >= 2 && order.Uint16(text) == 0xfeff {
			units := make([]uint16, len(text)/2)
			for i := range units {
				units[i] = order.Uint16(text[2*i:])
			}
			text = []byte(string(utf16.Decode(units)))
		}
	}
	return bytes.TrimPrefix(text, []byte("\ufeff"))
}

// plausible reports whether each figure is zero, or of a size that keeps every ratio of such figures finite.
func plausible(figures ...float64) bool {
	for _, x := range figures {
		if x != 0 && (x < 1e-20 || x > 1e20) {
			return false
		}
	}
	return true
}

func (r *Report) validate() error {
	err := r.Peaks.validate("peaks")
	for i, k := range r.Kernels {
		if k == nil {
			return fmt.Errorf("kernel %d is null", i+1)
		}
		if err = errors.Join(err, k.validate(k.Name), k.Bounds.validate(k.Name)); k.Larger != nil {
			err = errors.Join(err, k.Larger.validate(k.Name))
		}
	}
	for i, s := range r.Sweeps {
		if s == nil {
			return fmt.Errorf("sweep %d is null", i+1)
		}
		for _, p := range s.Points {
			err = errors.Join(err, p.validate("the sweep of "+s.Kernel))
		}
	}
	return err
}

func (p *Problem) validate(name string) error {
	if p == nil || p.Size < 1 || !plausible(p.Flops, p.Bytes, float64(p.Footprint)) {
		return fmt.Errorf("%q has an impossible size or amount of work", name)
	}
	for w, t := range p.Runs {
		if !plausible(t.Seconds, t.Rate) || t.Verified && (t.Seconds == 0 || t.Rate == 0) {
			return fmt.Errorf("%q, %q: %v seconds at a rate of %v is impossible", name, w, t.Seconds, t.Rate)
		}
	}
	return nil
}

func (s Sides) validate(name string) error {
	for w, l := range s {
		if !plausible(l.Flops, l.Bandwidth) {
			return fmt.Errorf("%q, %q: limits of %v and %v are impossible", name, w, l.Flops, l.Bandwidth)
		}
	}
	return nil
}
