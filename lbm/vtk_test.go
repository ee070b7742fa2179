package lbm_test

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/xml"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/lbm"
)

type vtkFile struct {
	Image struct {
		Origin  string  `xml:"Origin,attr"`
		Spacing string  `xml:"Spacing,attr"`
		Time    float64 `xml:"FieldData>DataArray"`
		Arrays  []struct {
			Name   string `xml:"Name,attr"`
			Offset int    `xml:"offset,attr"`
		} `xml:"Piece>PointData>DataArray"`
	} `xml:"ImageData"`
	Appended struct {
		Encoding string `xml:"encoding,attr"`
	} `xml:"AppendedData"`
	arrays map[string][]byte
}

func readVTK(t *testing.T, write func(io.Writer) error) vtkFile {
	var file bytes.Buffer
	testkit.Check(t, write(&file))
	head, data, _ := bytes.Cut(file.Bytes(), []byte("\n_"))
	parsed := vtkFile{arrays: map[string][]byte{}}
	testkit.Check(t, xml.Unmarshal(append(slices.Clone(head), "</AppendedData></VTKFile>"...), &parsed))
	for _, array := range parsed.Image.Arrays {
		var r io.Reader = bytes.NewReader(data[array.Offset:])
		if parsed.Appended.Encoding == "base64" {
			r = base64.NewDecoder(base64.StdEncoding, r)
		}
		var length uint64
		testkit.Check(t, binary.Read(r, binary.LittleEndian, &length))
		parsed.arrays[array.Name] = make([]byte, length)
		_, err := io.ReadFull(r, parsed.arrays[array.Name])
		testkit.Check(t, err)
	}
	return parsed
}

// check compares an array, times scale and plus offset, with want.
func (f vtkFile) check(t *testing.T, name string, want []float32, scale, offset, tolerance float64) {
	t.Helper()
	stored, got := make([]float32, len(want)), make([]float64, len(want))
	if n, err := binary.Decode(f.arrays[name], binary.LittleEndian, stored); err != nil || n != len(f.arrays[name]) {
		t.Fatalf("the array %s has %d bytes for %d values", name, len(f.arrays[name]), len(want))
	}
	for i, v := range stored {
		got[i] = float64(v)*scale + offset
	}
	allNear(t, name, got, want, tolerance)
}

func TestVTK(t *testing.T) {
	units, err := lbm.NewUnits(lbm.Flow{Length: 0.1, Speed: 2, Viscosity: 1e-3, Density: 1000, Cells: 20})
	testkit.Check(t, err)
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		c := cluttered(5, 4, testkit.Size(900, 2), 0.1)
		sim := stirred[float32](t, be, c)
		testkit.Check(t, sim.StartAveraging(lbm.AverageOptions{FieldInterval: 1}))
		run(t, sim, 3)

		file := readVTK(t, sim.WriteVTK)
		density, velocity := fields(t, sim, c)
		file.check(t, "density", density, 1, 0, 0)
		file.check(t, "velocity", velocity, 1, 0, 0)
		kinds, _ := binary.Append(nil, binary.LittleEndian, c.Cells)
		if !bytes.Equal(file.arrays["cell"], kinds) || len(file.arrays) != 3 {
			t.Error("the array of cells is wrong, or there is one too many")
		}

		file = readVTK(t, func(w io.Writer) error {
			return sim.WriteVTKWith(w, lbm.VTKOptions{Units: units, Origin: [3]float64{1, -2.5, 0}, Mean: true, Base64: true})
		})
		density, velocity = meanFields(t, sim, c)
		file.check(t, "density", density, 1.0/1000, 0, 2e-7)
		file.check(t, "velocity", velocity, 1.0/40, 0, 2e-8)
		file.check(t, "pressure", density, 3/1.6e6, 1, 2e-8)
		near(t, "the time", file.Image.Time, 3*1.25e-4, 1e-12)
		if image := file.Image; image.Origin != "1 -2.5 0" || image.Spacing != "0.005 0.005 0.005" || file.Appended.Encoding != "base64" ||
			!bytes.Equal(file.arrays["cell"], kinds) {
			t.Errorf("the file has %+v, in %s", image, file.Appended.Encoding)
		}
	})
}

func TestBadVTKOptions(t *testing.T) {
	sim := open[float32](t, backend.Naive(), lbm.Config{NX: 2, NY: 1, NZ: 1, Tau: 0.6})
	var file bytes.Buffer
	testkit.Invalid(t, sim.WriteVTKWith(&file, lbm.VTKOptions{Mean: true}), "StartAveraging")
	testkit.Invalid(t, sim.WriteVTKWith(&file, lbm.VTKOptions{Units: lbm.Units{Length: 1}}), "NewUnits")
	testkit.Invalid(t, sim.WriteVTKWith(&file, lbm.VTKOptions{Origin: [3]float64{math.NaN()}}), "Origin")
	if file.Len() > 0 {
		t.Errorf("the refused calls wrote %q", file.String())
	}
}
