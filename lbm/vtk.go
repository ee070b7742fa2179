package lbm

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"io"
	"math"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
)

// VTKOptions say what [Simulation.WriteVTKWith] writes. The zero value gives [Simulation.WriteVTK]'s file.
type VTKOptions struct {
	_ struct{}

	// Units from [NewUnits] make lengths, densities and velocities physical. The file then also has the pressure, less
	// that of fluid at rest, and the time. The zero value keeps lattice units.
	Units Units

	// Origin is where the centre of cell (0, 0, 0) lies.
	Origin [3]float64

	// Mean writes the fields' means since [Simulation.StartAveraging] in place of their present values.
	Mean bool

	// Base64 writes the arrays as text, which is a third longer. Some builds of ParaView refuse raw data.
	Base64 bool
}

// WriteVTK writes the density, the velocity and the kind of each cell as VTK ImageData, in lattice units.
// ParaView opens it from a file whose name ends in .vti.
func (s *Simulation[T]) WriteVTK(w io.Writer) error {
	return s.writeVTK("lbm.WriteVTK", w, VTKOptions{}, nil)
}

// WriteVTKWith is [Simulation.WriteVTK] with options.
func (s *Simulation[T]) WriteVTKWith(w io.Writer, o VTKOptions) error {
	return s.writeVTK("lbm.WriteVTKWith", w, o, nil)
}

// A vtkArray is a field, less offset and times scale. One without components holds the kinds of the cells.
type vtkArray struct {
	name string
	field
	offset, scale float64
}

func (o *VTKOptions) physical() bool { return o.Units != Units{} }

func (o *VTKOptions) arrays() []vtkArray {
	density, velocity := field{1, o.Mean}, field{3, o.Mean}
	arrays := []vtkArray{
		{"density", density, 0, cmp.Or(o.Units.Density, 1)}, {"velocity", velocity, 0, cmp.Or(o.Units.Velocity, 1)}, {name: "cell"},
	}
	if o.physical() {
		arrays = append(arrays, vtkArray{"pressure", density, 1, o.Units.Pressure / 3})
	}
	return arrays
}

func (o *VTKOptions) check(op string) error {
	u := &o.Units
	for _, unit := range []float64{u.Length, u.Time, u.Velocity, u.Density, u.Pressure} {
		if o.physical() && !(unit > 0 && unit <= math.MaxFloat64) {
			return dev.Errorf(op, dev.ErrInvalid, "Units has Length %v, Time %v, Velocity %v, Density %v and Pressure %v; "+
				"take it from NewUnits, or leave it zero for lattice units", u.Length, u.Time, u.Velocity, u.Density, u.Pressure)
		}
	}
	if !(norm(o.Origin) <= math.MaxFloat64) {
		return dev.Errorf(op, dev.ErrInvalid, "Origin is %v; it must be finite", o.Origin)
	}
	return nil
}

// cellBytes returns the size of a cell's values, given that of one number.
func (a vtkArray) cellBytes(valueSize int) int { return max(a.components*valueSize, 1) }

func (a vtkArray) attributes(valueSize int) string {
	element, components := "UInt8", ""
	if a.components > 0 {
		element = fmt.Sprint("Float", 8*valueSize)
	}
	if a.components > 1 {
		components = fmt.Sprintf(` NumberOfComponents="%d"`, a.components)
	}
	return fmt.Sprintf("type=%q Name=%q%s", element, a.name, components)
}

// writeVTK writes the own planes, and then one more if shared has its arrays.
func (s *Simulation[T]) writeVTK(op string, w io.Writer, o VTKOptions, shared []byte) error {
	if err := cmp.Or(s.checkField(op, field{mean: o.Mean}), o.check(op)); err != nil {
		return err
	}
	if w == nil {
		return dev.Errorf(op, dev.ErrInvalid, "w is nil")
	}
	more := min(len(shared), 1)
	out := &stickyWriter{op: op, w: w}
	out.write(s.vtkHead(&o, s.ownPlanes()+more))
	for _, a := range o.arrays() {
		if out.err != nil {
			break
		}
		last := shared[:more*s.planeCells()*a.cellBytes(mem.SizeOf[T]())]
		if shared = shared[len(last):]; !o.Base64 {
			out.err = s.writeArray(op, w, a, last)
			continue
		}
		text := base64.NewEncoder(base64.StdEncoding, w)
		if out.err = s.writeArray(op, text, a, last); out.err == nil {
			out.err = wrapError(op, text.Close())
		}
	}
	return out.write([]byte("\n  </AppendedData>\n</VTKFile>\n"))
}

// vtkExtent describes the planes from first to end.
func (s *Simulation[T]) vtkExtent(first, end int) string {
	return fmt.Sprintf("0 %d 0 %d %d %d", s.grid[0]-1, s.grid[1]-1, first, end-1)
}

// vtkStart returns a file of the given type up to its first piece.
func (s *Simulation[T]) vtkStart(kind, extent string, o *VTKOptions) []byte {
	head := fmt.Appendf(nil, `<?xml version="1.0"?>
<VTKFile type="%[1]s" version="1.0" byte_order="LittleEndian" header_type="UInt64">
  <%[1]s WholeExtent="%s" Origin="%v %v %v" Spacing="%[6]v %[6]v %[6]v">
`, kind, extent, o.Origin[0], o.Origin[1], o.Origin[2], cmp.Or(o.Units.Length, 1))
	if o.physical() {
		head = fmt.Appendf(head, `    <FieldData>
      <DataArray type="Float64" Name="TimeValue" NumberOfTuples="1" format="ascii">%v</DataArray>
    </FieldData>
`, float64(s.steps)*o.Units.Time)
	}
	return head
}

// vtkHead returns a file of so many planes, up to the first array.
func (s *Simulation[T]) vtkHead(o *VTKOptions, planes int) []byte {
	const countSize = 8 // each array starts with its length in bytes
	extent := s.vtkExtent(s.firstPlane, s.firstPlane+planes)
	head := fmt.Appendf(s.vtkStart("ImageData", extent, o), "    <Piece Extent=%q>\n      <PointData Scalars=\"density\" Vectors=\"velocity\">\n", extent)

	encoding, offset := "raw", uint64(0)
	for _, a := range o.arrays() {
		head = fmt.Appendf(head, "        <DataArray %s format=\"appended\" offset=\"%d\"/>\n", a.attributes(mem.SizeOf[T]()), offset)
		size := countSize + s.arrayBytes(a, planes)
		if o.Base64 {
			encoding, size = "base64", (size+2)/3*4
		}
		offset += size
	}
	return fmt.Appendf(head, "      </PointData>\n    </Piece>\n  </ImageData>\n  <AppendedData encoding=%q>\n_", encoding)
}

func (s *Simulation[T]) arrayBytes(a vtkArray, planes int) uint64 {
	return uint64(planes*s.planeCells()) * uint64(a.cellBytes(mem.SizeOf[T]()))
}

// writeArray writes the own planes of an array, and then last.
func (s *Simulation[T]) writeArray(op string, w io.Writer, a vtkArray, last []byte) error {
	out := &stickyWriter{op: op, w: w}
	out.write(littleEndian.AppendUint64(nil, s.arrayBytes(a, s.ownPlanes())+uint64(len(last))))
	first, end := s.ownRows()
	if err := s.writeRows(out, a, first, end); err != nil || len(last) == 0 {
		return err
	}
	return out.write(last)
}

func (s *Simulation[T]) writeRows(out *stickyWriter, a vtkArray, first, end int) error {
	nx := s.grid[0]
	if a.components == 0 {
		return out.write(mem.Cast[byte](s.kinds[first*nx : end*nx]))
	}
	rows, perRow := min(max(batchCells/nx, 1), end-first), a.components*nx
	values, encoded := make([]T, rows*perRow), []byte(nil)
	for row := first; row < end && out.err == nil; row += rows {
		batch := values[:min(rows, end-row)*perRow]
		if err := s.read(out.op, a.field, dev.Wrap(batch), row); err != nil {
			return err
		}
		for i, v := range batch {
			batch[i] = T((float64(v) - a.offset) * a.scale)
		}
		encoded = appendValues(encoded[:0], batch)
		out.write(encoded)
	}
	return out.err
}
