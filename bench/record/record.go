// Package record defines the files of measured results, from which cmd/speed generates the manual's figures.
//
// The results folder has a folder for each machine, and in it a JSON file for each program.
package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
)

// A File is one program's results on one machine.
type File struct {
	Hardware Hardware `json:"hardware"`
	Rows     []Row    `json:"rows,omitempty"`
}

// Hardware describes a machine.
type Hardware struct {
	Processor string `json:"processor"`
	Cores     int    `json:"cores"`
	System    string `json:"system"` // "linux/amd64"
}

// A Row is one comparison. Times are the medians of the samples, in seconds for one call.
type Row struct {
	Kernel  string `json:"kernel"`
	Work    string `json:"work"`
	Sweep   string `json:"sweep,omitempty"` // the series of sizes that the row belongs to
	Size    int    `json:"size,omitempty"`  // and its place in it
	Threads int    `json:"threads"`         // 0 on a device
	Backend string `json:"backend"`         // ours, with its instruction set or its device
	Peer    string `json:"peer,omitempty"`  // empty if our side ran alone
	Version string `json:"version,omitempty"`

	Unit        string  `json:"unit,omitempty"`
	Amount      float64 `json:"amount,omitempty"` // of work in one call, in Unit times seconds
	Seconds     float64 `json:"seconds"`
	PeerSeconds float64 `json:"peerSeconds,omitempty"`
	Ratio       float64 `json:"ratio,omitempty"`  // our speed over the peer's: the median over the pairs
	Target      float64 `json:"target,omitempty"` // the least ratio
	Within      float64 `json:"within,omitempty"` // the most seconds

	Pairs  int    `json:"pairs"`
	Busy   bool   `json:"busy"` // threads had to wait for cores
	Commit string `json:"commit"`
	Go     string `json:"go"`
}

// Tie is the band around a target within which the median of 15 pairs cannot tell two speeds apart.
const Tie = 0.04

// Verdict judges a row by the nearer of its targets: "met", "tie" or "miss", or "" if it has none.
func (r Row) Verdict() string {
	var margins []float64
	if r.Target > 0 {
		margins = append(margins, r.Ratio/r.Target)
	}
	if r.Within > 0 {
		margins = append(margins, r.Within/r.Seconds)
	}
	switch {
	case len(margins) == 0:
		return ""
	case slices.Min(margins) > 1+Tie:
		return "met"
	case slices.Min(margins) >= 1-Tie:
		return "tie"
	}
	return "miss"
}

// Read reads a file.
func Read(path string) (File, error) {
	var f File
	text, err := os.ReadFile(path)
	if err != nil {
		return f, err
	}
	if err := json.Unmarshal(text, &f); err != nil {
		return f, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// Open returns the file to add rows to: the one at path if there is one, which must be of the same hardware.
func Open(path string, h Hardware) (File, error) {
	f, err := Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return File{Hardware: h}, nil
	}
	if err == nil && f.Hardware != h {
		err = fmt.Errorf("%s holds results of %v, and this machine is %v: give it a folder of its own", path, f.Hardware, h)
	}
	return f, err
}

// Put adds a row, in place of any earlier result of the same comparison.
func (f *File) Put(r Row) {
	i := slices.IndexFunc(f.Rows, func(old Row) bool {
		return old.Work == r.Work && old.Threads == r.Threads && (old.Peer == r.Peer || old.Peer == "" || r.Peer == "")
	})
	if i < 0 {
		f.Rows = append(f.Rows, r)
		return
	}
	f.Rows[i] = r
}

// Write replaces the file at path whole. Each row has one line, so that a diff shows the rows that changed.
func (f File) Write(path string) error {
	hardware, err := json.Marshal(f.Hardware)
	if err != nil {
		return err
	}
	lines := make([][]byte, len(f.Rows))
	for i, r := range f.Rows {
		if lines[i], err = json.Marshal(r); err != nil {
			return err
		}
	}
	text := fmt.Appendf(nil, "{\"hardware\":%s,\"rows\":[\n%s\n]}\n", hardware, bytes.Join(lines, []byte(",\n")))
	if err := os.WriteFile(path+".new", text, 0o644); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// The sweeps of cmd/breakeven, which say where a device finds its data.
const (
	Resident = "resident"
	Copied   = "copied"
)
