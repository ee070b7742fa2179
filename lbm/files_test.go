package lbm_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/testkit"
	"github.com/throughput/throughput/lbm"
)

func save[T lbm.Float](t *testing.T, sim *lbm.Simulation[T]) []byte {
	t.Helper()
	var file bytes.Buffer
	testkit.Check(t, sim.Save(&file))
	return file.Bytes()
}

func TestCheckpointContinuesBitForBit(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		for variant := range 4 { // each parity of the saved simulation against each of the loading one
			c := cluttered(21, 3, 2, 0.1)
			if variant == 0 {
				c = cluttered(21, 3, testkit.Size(300, 2), 0.02) // more than one batch
			}
			c.Smagorinsky, c.HalfStorage, c.InletRamp = float64(variant/3)/5, variant == 1 || variant == 2, 5
			original, restored := stirred[float32](t, be, c), open[float32](t, be, c)
			run(t, original, 2+variant%2)
			run(t, restored, variant/2)
			file := save(t, original)
			stream := bytes.NewBuffer(append(slices.Clone(file), "more"...)) // cannot seek
			testkit.Check(t, restored.Load(stream))
			if stream.String() != "more" {
				t.Errorf("Load left %q unread", stream)
			}
			allNear(t, "the restored force", force(t, restored, nil), force(t, original, nil), 0)
			run(t, original, 3)
			run(t, restored, 3)
			if !bytes.Equal(save(t, original), save(t, restored)) {
				t.Errorf("variant %d: the restored simulation went its own way", variant)
			}

			other := open[float64](t, backend.Naive(), c)
			testkit.Check(t, other.Load(bytes.NewReader(file)))
			run(t, other, 3)
			allNear(t, "on another backend", state(t, other, c), state(t, original, c), rounding[float32](c))
		}
	})
}

// The file is built here from the documented format, so that a change to the writer cannot hide one to the format.
func TestCheckpointVersion1(t *testing.T) {
	table, le := crc32.MakeTable(crc32.Castagnoli), binary.LittleEndian
	file := []byte("D3Q19\x00\r\n")
	for _, word := range []uint32{1, 4, 2, 1, 1, crc32.Checksum([]byte{1, 0}, table), 77, 0} {
		file = le.AppendUint32(file, word)
	}
	f := [19]float32{}
	for i := range f {
		f[i] = float32(i*i) / 4096
	}
	file, err := binary.Append(file, le, f)
	testkit.Check(t, err)
	file = le.AppendUint32(file, crc32.Checksum(file, table))

	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		c := lbm.Config{NX: 2, NY: 1, NZ: 1, Tau: 1, Cells: []lbm.Cell{lbm.Solid, lbm.Fluid}}
		sim := open[float32](t, be, c)
		testkit.Check(t, sim.Load(bytes.NewReader(file)))
		const mass = 4096 + 2109.0
		allNear(t, "the state", state(t, sim, c), []float64{1, mass / 4096, 0, 0, 0, -95 / mass, -53 / mass, 13 / mass}, 2e-7)
		if sim.Steps() != 77 || !bytes.Equal(save(t, sim), file) {
			t.Errorf("after %d steps, the checkpoint is not saved as it was loaded", sim.Steps())
		}
	})
}

// released is the flow whose checkpoints commit 5554fae wrote to testdata, after 7 steps and after 12.
func released() lbm.Config {
	c := lbm.Config{NX: 18, NY: 4, NZ: 2, Tau: 0.6, Collision: lbm.TRT, Smagorinsky: 0.1, Force: [3]float64{0, 0, 1e-4}}
	c.InletVelocity = func(_, y, _ float64) [3]float64 { return [3]float64{y / 50, 0, 0} }
	c.WallVelocity = func(_, _, _ float64) [3]float64 { return [3]float64{0.03, 0, 0.01} }
	c.Cells = make([]lbm.Cell, c.NX*c.NY*c.NZ)
	for row := range c.NY * c.NZ {
		c.Cells[row*c.NX], c.Cells[row*c.NX+c.NX-1] = lbm.Inlet, lbm.Outlet
	}
	c.Cells[c.Index(4, 1, 0)], c.Cells[c.Index(9, 2, 1)] = lbm.Solid, lbm.MovingWall
	return c
}

func TestCheckpointOfTheFirstRelease(t *testing.T) {
	early, err := os.ReadFile("testdata/5554fae-step7.checkpoint")
	late, err2 := os.ReadFile("testdata/5554fae-step12.checkpoint")
	testkit.Check(t, errors.Join(err, err2))
	c := released()
	oracle := open[float64](t, backend.Naive(), c)
	testkit.Check(t, oracle.Load(bytes.NewReader(late)))
	want := state(t, oracle, c)
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		for _, c.HalfStorage = range []bool{false, true} {
			fresh, loaded := open[float32](t, be, c), open[float32](t, be, c)
			testkit.Check(t, loaded.Load(bytes.NewReader(early)))
			if !c.HalfStorage && !bytes.Equal(save(t, loaded), early) {
				t.Error("the checkpoint is not saved as it was loaded")
			}
			run(t, fresh, 12)
			run(t, loaded, 5)
			allNear(t, "from the start", state(t, fresh, c), want, rounding[float32](c))
			allNear(t, "from the checkpoint", state(t, loaded, c), want, rounding[float32](c))
		}
	})
}

func TestHalfStorageRefusesWhatItCannotHold(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		c := lbm.Config{NX: 2, NY: 1, NZ: 1, Tau: 1}
		full := open[float32](t, be, c)
		testkit.Check(t, full.SetState([]float32{1, 8}, nil))
		c.HalfStorage = true
		half := open[float32](t, be, c)
		testkit.Check(t, half.SetState([]float32{1, 6}, nil))
		testkit.Invalid(t, half.SetState([]float32{1, 8}, nil), "density is 8", "HalfStorage")
		testkit.Invalid(t, half.Load(bytes.NewReader(save(t, full))), "HalfStorage cannot hold")
		allNear(t, "the density", state(t, half, c)[:2], []float64{1, 6}, 5e-3)
	})
}

func TestBadCheckpointChangesNothing(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, be *backend.Backend) {
		c := cluttered(3, 2, 1, 0.2)
		file := save(t, open[float32](t, be, c))
		sim := stirred[float32](t, be, c)
		run(t, sim, 1)
		before := save(t, sim)
		for n := range file {
			testkit.Invalid(t, sim.Load(bytes.NewReader(file[:n])), "truncated")
			testkit.Invalid(t, sim.Load(iotest.HalfReader(bytes.NewReader(file[:n]))), "truncated")
			damaged := slices.Clone(file)
			damaged[n] ^= 0x10
			testkit.Invalid(t, sim.Load(bytes.NewReader(damaged)))
		}
		testkit.Invalid(t, sim.Load(strings.NewReader(strings.Repeat("text ", 20))), "no checkpoint")
		testkit.Invalid(t, sim.Load(bytes.NewReader(save(t, open[float32](t, be, cluttered(2, 3, 1, 0))))), "grid is [2 3 1]")
		testkit.Invalid(t, sim.Load(bytes.NewReader(save(t, open[float32](t, be, cluttered(3, 2, 1, 1))))), "other Cells")
		if err := sim.Load(iotest.ErrReader(io.ErrClosedPipe)); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("a reader's error became %v", err)
		}
		if !bytes.Equal(save(t, sim), before) {
			t.Error("the simulation changed")
		}
	})
}

func TestWriteErrorsAreReported(t *testing.T) {
	sim := open[float32](t, nil, cluttered(3, 2, 1, 0))
	r, w := io.Pipe()
	r.Close()
	for _, err := range []error{sim.Save(w), sim.WriteVTK(w), sim.WriteVTKWith(w, lbm.VTKOptions{Base64: true})} {
		if !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("got %v", err)
		}
	}
}

func TestNilFiles(t *testing.T) {
	sim := stirred[float32](t, backend.Naive(), lbm.Config{NX: 2, NY: 1, NZ: 1, Tau: 0.6})
	testkit.Invalid(t, sim.Save(nil), "w is nil")
	testkit.Invalid(t, sim.Load(nil), "r is nil")
	testkit.Invalid(t, sim.WriteVTK(nil), "w is nil")
}
