package lbm_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/cluster"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/lbm"
)

func TestBadCheckpointsLeaveEverySlab(t *testing.T) {
	c, folder := cluttered(5, 4, 7, 0.1), t.TempDir()
	good := saved(t, stirred[float64](t, backend.Naive(), c))
	flipped := slices.Clone(good)
	flipped[len(good)-50] ^= 1
	other := saved(t, stirred[float64](t, backend.Naive(), cluttered(5, 4, 7, 0.3)))
	names := []string{"checksum", "truncated after 100 bytes", "truncated", "other Cells", "good"}
	for n, content := range [][]byte{flipped, good[:100], good[:len(good)-1], other, good} {
		testkit.Check(t, os.WriteFile(filepath.Join(folder, fmt.Sprint(n)), content, 0o600))
	}
	testkit.Ranks(t, 3, func(w *cluster.World) {
		sim := distribute[float32](t, w, backend.Naive(), c)
		testkit.Check(t, sim.Run(t.Context(), 2))
		before, err := sim.Force(nil)
		testkit.Check(t, err)
		for n, want := range names[:4] {
			testkit.Invalid(t, sim.LoadFile(filepath.Join(folder, fmt.Sprint(n))), want)
		}
		missing := filepath.Join(folder, "none", "state")
		for _, err := range []error{sim.LoadFile(missing), sim.SaveFile(missing), sim.WriteVTKFile(missing+".pvti", lbm.VTKOptions{})} {
			if !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("a missing folder gave %v", err)
			}
		}
		testkit.Invalid(t, sim.SaveFile(folder), "ordinary file")
		testkit.Invalid(t, sim.SaveFile(fmt.Sprint(missing, w.Rank())), "path is")
		testkit.Invalid(t, sim.WriteVTKFile(missing+".vti", lbm.VTKOptions{}), ".pvti")
		if after, err := sim.Force(nil); err != nil || after != before || sim.Steps() != 2 {
			t.Errorf("the force went from %v to %v: %v", before, after, err)
		}
		if testkit.Check(t, sim.LoadFile(filepath.Join(folder, "4"))); sim.Steps() != 0 {
			t.Errorf("a checkpoint in float64 left %d steps", sim.Steps())
		}
	})
}

// The pieces, less the plane that each shares with the next, are the file of one process.
func TestParallelVTK(t *testing.T) {
	c := cluttered(5, 4, 7, 0.1)
	units, err := lbm.NewUnits(lbm.Flow{Length: 0.1, Speed: 2, Viscosity: 1e-3, Density: 1000, Cells: 20})
	testkit.Check(t, err)
	single := open[float32](t, backend.Naive(), c)
	run(t, single, 3)
	for _, ranks := range []int{1, 3, 7} {
		o := lbm.VTKOptions{Units: units, Origin: [3]float64{1, 2, 3}, Base64: ranks == 3}
		path := filepath.Join(t.TempDir(), "a & b's.pvti")
		testkit.Ranks(t, ranks, func(w *cluster.World) {
			sim := distribute[float32](t, w, backend.Naive(), c)
			testkit.Check(t, sim.Run(t.Context(), 3))
			testkit.Check(t, sim.WriteVTKFile(path, o))
		})
		var index struct {
			Pieces []struct {
				Extent string `xml:"Extent,attr"`
				Source string `xml:"Source,attr"`
			} `xml:"PImageData>Piece"`
		}
		text, err := os.ReadFile(path)
		testkit.Check(t, errors.Join(err, xml.Unmarshal(text, &index)))
		whole, reached := readVTK(t, func(w io.Writer) error { return single.WriteVTKWith(w, o) }), 0
		for _, piece := range index.Pieces {
			var first, last int
			content, err := os.ReadFile(filepath.Join(filepath.Dir(path), piece.Source))
			testkit.Check(t, err)
			if _, err := fmt.Sscanf(piece.Extent, "0 4 0 3 %d %d", &first, &last); err != nil || first != reached ||
				!bytes.Contains(content, fmt.Appendf(nil, "<Piece Extent=%q>", piece.Extent)) {
				t.Fatalf("after plane %d comes the piece %+v", reached, piece)
			}
			got := readVTK(t, func(w io.Writer) error { _, err := w.Write(content); return err })
			for name, want := range whole.arrays {
				if plane := len(want) / c.NZ; !bytes.Equal(got.arrays[name], want[first*plane:(last+1)*plane]) {
					t.Errorf("%s has the wrong %s", piece.Source, name)
				}
			}
			reached = last
		}
		if len(index.Pieces) != ranks || reached != c.NZ-1 {
			t.Errorf("%d ranks wrote %+v", ranks, index)
		}
	}
}
