package lbm

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/lbm/d3q19"
	"github.com/throughput/throughput/internal/mpi"
)

// A checkpointLayout says where a rank's populations lie in the one checkpoint of all.
type checkpointLayout struct {
	header
	before, total int64 // fluid cells
}

func (l *checkpointLayout) offset(cells int64) int64 {
	return int64(binary.Size(l.header)) + cells*d3q19.Q*int64(l.ValueSize)
}

// layout begins a collective call on a file.
func (d *Distributed[T]) layout(op, path string, needState bool) (l checkpointLayout, err error) {
	type share struct {
		kinds checksummed
		fluid int64
	}
	s := d.simulation()
	if err := d.begin(op, s.check(op, needState), mpi.Same("path", path)); err != nil {
		return l, err
	}
	all, err := mpi.AllGatherOne(d.world, op, share{checksum(s.kindBytes()), int64(bytes.Count(s.kindBytes(), []byte{byte(Fluid)}))}, nil)
	var kinds checksummed
	for rank, part := range all {
		if rank == d.world.Rank() {
			l.before = l.total
		}
		kinds.join(part.kinds)
		l.total += part.fluid
	}
	l.header = s.header()
	l.Geometry = kinds.sum
	return l, err
}

// SaveFile writes one checkpoint with the same bytes as [Simulation.Save], in a folder that all ranks share. Each writes
// its own part of path+".partial", which then replaces path. So a job that is killed leaves the previous checkpoint whole.
func (d *Distributed[T]) SaveFile(path string) error {
	const op = "lbm.SaveFile"
	l, err := d.layout(op, path, true)
	if err != nil {
		return err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil { // the link stays
		path = target
	}
	partial, first := path+".partial", d.world.Rank() == 0
	var token []byte
	if first {
		token, err = createMarked(path, partial)
	}
	tokens, err := mpi.AllGather(d.world, op, token, wrapError(op, err))
	if err != nil {
		return err
	}
	sum, err := d.writeSlab(op, partial, tokens[0], l.offset(l.before))
	sums, err := mpi.AllGatherOne(d.world, op, sum, err)
	if err == nil {
		if first {
			err = wrapError(op, completeCheckpoint(partial, path, l.header, sums))
		}
		err = d.world.Agree(op, err)
	}
	if err != nil && first {
		_ = os.Remove(partial) // the error that matters is the first
	}
	return err
}

func wrapError(op string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", op, err)
}

// createMarked starts the file that will replace path with a random token, by which the other ranks know that they see
// the same file. The header overwrites it.
func createMarked(path, partial string) ([]byte, error) {
	mode := fs.FileMode(0o666)
	if old, err := os.Stat(path); err == nil && !old.Mode().IsRegular() || path == "" {
		return nil, fmt.Errorf("%w: %q is not the name of an ordinary file", dev.ErrInvalid, path)
	} else if err == nil {
		mode = old.Mode().Perm() | 0o600
	}
	if err := os.Remove(partial); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	token := []byte(rand.Text())
	return token, os.WriteFile(partial, token, mode)
}

func (d *Distributed[T]) writeSlab(op, partial string, token []byte, offset int64) (sum checksummed, err error) {
	notShared := dev.Errorf(op, dev.ErrInvalid, "rank 0's file %s is not the one seen here; save in a folder that all machines share", partial)
	file, err := os.OpenFile(partial, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return sum, notShared
	} else if err != nil {
		return sum, wrapError(op, err)
	}
	seen := make([]byte, len(token))
	if _, err = io.ReadFull(file, seen); err != nil || !bytes.Equal(seen, token) {
		err = notShared
	} else {
		err = d.sim.writePopulations(&stickyWriter{op: op, w: io.MultiWriter(io.NewOffsetWriter(file, offset), &sum)})
	}
	return sum, cmp.Or(err, wrapError(op, errors.Join(file.Sync(), file.Close())))
}

// completeCheckpoint adds the header and the trailer to the slabs' populations, and gives the file its name.
func completeCheckpoint(partial, path string, h header, slabs []checksummed) error {
	head, _ := binary.Append(nil, littleEndian, h) // fails only for a type without a fixed size
	whole := checksum(head)
	for _, slab := range slabs {
		whole.join(slab)
	}
	file, err := os.OpenFile(partial, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, headErr := file.WriteAt(head, 0)
	_, trailerErr := file.WriteAt(littleEndian.AppendUint32(nil, whole.sum), whole.length)
	if err := cmp.Or(headErr, trailerErr, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(partial, path)
}

// LoadFile is [Simulation.Load] from a file that every rank can read, whatever number of ranks saved it.
// Each reads only its own part, twice.
func (d *Distributed[T]) LoadFile(path string) error {
	const op = "lbm.LoadFile"
	l, err := d.layout(op, path, false)
	if err != nil {
		return err
	}
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
	}
	if err := d.world.Agree(op, wrapError(op, err)); err != nil {
		return err
	}
	from := func(offset int64) *checkpointReader {
		return &checkpointReader{op: op, r: io.NewSectionReader(file, offset, math.MaxInt64-offset), offset: offset}
	}

	type share struct {
		checksummed
		fits bool
	}
	var own share
	s, head := d.sim, from(0)
	if l.header, err = head.header(l.header); err == nil {
		in := from(l.offset(l.before))
		own.fits, err = s.readPopulations(in, &l.header, false)
		own.checksummed = checksummed{in.sum, in.offset - l.offset(l.before)}
	}
	all, err := mpi.AllGatherOne(d.world, op, own, err)
	if err != nil {
		return err
	}
	whole, fits := checksummed{head.sum, head.offset}, true
	for _, part := range all {
		whole.join(part.checksummed)
		fits = fits && part.fits
	}
	if err := d.world.Agree(op, from(whole.length).trailer(whole.sum, fits)); err != nil {
		return err
	}

	in := from(l.offset(l.before))
	if _, err = s.readPopulations(in, &l.header, true); err == nil && in.sum != own.sum {
		err = dev.Errorf(op, dev.ErrInvalid, "%s changed while it was read", path)
	}
	s.broken = d.world.Agree(op, cmp.Or(err, s.average.close()))
	return s.broken
}
