package lbm

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/mpi"
	"github.com/throughput/throughput/internal/parallel"
)

// WriteVTKFile is [Simulation.WriteVTKWith] into a parallel VTK file, whose name ends in .pvti. For flow.pvti, each rank
// writes its slab beside it as flow_0.vti, flow_1.vti and so on. ParaView opens flow.pvti.
// A job of one rank may instead name a single .vti file.
func (d *Distributed[T]) WriteVTKFile(path string, o VTKOptions) error {
	const op = "lbm.WriteVTKFile"
	s, w := d.simulation(), d.world
	stem, pieces := strings.CutSuffix(path, ".pvti")
	err := cmp.Or(s.checkField(op, field{mean: o.Mean}), o.check(op))
	if !pieces && w.Size() > 1 {
		err = dev.Errorf(op, dev.ErrInvalid, "path is %q; with several ranks it must end in .pvti", path)
	}
	if err := d.begin(op, err, mpi.Same("path", path), mpi.Same("Units", o.Units), mpi.Same("Origin", o.Origin),
		mpi.Same("Mean", o.Mean), mpi.Same("Base64", o.Base64)); err != nil {
		return err
	}
	if !pieces {
		return writeFile(op, path, func(file io.Writer) error { return s.writeVTK(op, file, o, nil) })
	}
	shared, err := d.nextPlane(op, &o)
	if err == nil {
		err = writeFile(op, pieceName(stem, w.Rank()), func(file io.Writer) error { return s.writeVTK(op, file, o, shared) })
	}
	if err = w.Agree(op, err); err != nil {
		return err
	}
	if w.Rank() == 0 {
		err = wrapError(op, os.WriteFile(path, d.vtkIndex(stem, &o), 0o666))
	}
	return w.Agree(op, err)
}

func pieceName(stem string, rank int) string { return fmt.Sprintf("%s_%d.vti", stem, rank) }

func writeFile(op, path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return wrapError(op, err)
	}
	return errors.Join(write(file), wrapError(op, file.Close()))
}

// nextPlane returns each array of the next rank's first plane, one after another, or nil on the last rank. VTK's values
// lie at the corners of its cells, so neighbouring pieces must share a plane.
func (d *Distributed[T]) nextPlane(op string, o *VTKOptions) (shared []byte, err error) {
	s, w := d.sim, d.world
	if w.Size() == 1 {
		return nil, nil
	}
	var own bytes.Buffer
	size, first := 0, s.grid[1]
	for _, a := range o.arrays() {
		size += s.planeCells() * a.cellBytes(mem.SizeOf[T]())
		err = cmp.Or(err, s.writeRows(&stickyWriter{op: op, w: &own}, a, first, first+s.grid[1]))
	}
	ring := w.NewRing(size)
	defer ring.Close()
	copy(mpi.Message(ring.Out, mpi.Previous), own.Bytes())
	ring.Start()
	if ring.Wait(); w.Rank() == w.Size()-1 {
		return nil, err
	}
	return bytes.Clone(mpi.Message(ring.In, mpi.Next)), err
}

// vtkIndex returns the file that lists the pieces.
func (d *Distributed[T]) vtkIndex(stem string, o *VTKOptions) []byte {
	s := d.sim
	index := s.vtkStart("PImageData", s.vtkExtent(0, s.allPlanes), o)
	index = append(index, "    <PPointData Scalars=\"density\" Vectors=\"velocity\">\n"...)
	for _, a := range o.arrays() {
		index = fmt.Appendf(index, "      <PDataArray %s/>\n", a.attributes(mem.SizeOf[T]()))
	}
	index = append(index, "    </PPointData>\n"...)
	for rank := range d.world.Size() {
		first, end := parallel.Split(s.allPlanes, d.world.Size(), rank, 1)
		var name bytes.Buffer
		_ = xml.EscapeText(&name, []byte(filepath.Base(pieceName(stem, rank)))) // a Buffer takes every write
		index = fmt.Appendf(index, "    <Piece Extent=%q Source=\"%s\"/>\n", s.vtkExtent(first, min(end+1, s.allPlanes)), &name)
	}
	return append(index, "  </PImageData>\n</VTKFile>\n"...)
}
