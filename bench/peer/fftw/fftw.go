// Package fftw calls the FFTW that install-fftw.sh builds, planned with FFTW_MEASURE and threaded with OpenMP.
package fftw

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/throughput/throughput/bench/peer/native"
)

// From fftw3.h.
const (
	forward = -1
	measure = 0
)

// A library is FFTW in one precision.
type library struct {
	version     string
	execute     uintptr
	setThreads  func(n int32)
	planComplex func(rank int32, shape []int32, src, dst unsafe.Pointer, sign int32, flags uint32) unsafe.Pointer
	planReal    func(rank int32, shape []int32, src, dst unsafe.Pointer, flags uint32) unsafe.Pointer
	destroy     func(plan unsafe.Pointer)
	load, save  func(wisdom string) int32
}

var single, double = loader("f"), loader("")

func loader(precision string) func() (*library, error) {
	return sync.OnceValues(func() (*library, error) {
		if err := native.UseOpenMP(); err != nil {
			return nil, err
		}
		if _, err := native.Open("libfftw3" + precision + ".so.3"); err != nil {
			return nil, err
		}
		so, err := native.Open("libfftw3" + precision + "_omp.so.3")
		if err != nil {
			return nil, err
		}
		l, prefix := new(library), "fftw"+precision+"_"
		var start func() int32
		l.execute, err = so.Symbol(prefix + "execute")
		err = errors.Join(err, native.Bind(so, &start, prefix+"init_threads"), native.Bind(so, &l.setThreads, prefix+"plan_with_nthreads"),
			native.Bind(so, &l.planComplex, prefix+"plan_dft"), native.Bind(so, &l.planReal, prefix+"plan_dft_r2c"),
			native.Bind(so, &l.destroy, prefix+"destroy_plan"),
			native.Bind(so, &l.load, prefix+"import_wisdom_from_filename"), native.Bind(so, &l.save, prefix+"export_wisdom_to_filename"))
		version, errVersion := so.Symbol(prefix + "version")
		if err := errors.Join(err, errVersion); err != nil {
			return nil, err
		}
		start()
		l.version = native.Text(version)
		if cpu.X86.HasFMA && !strings.Contains(l.version, "avx2") {
			return nil, fmt.Errorf("%s has no FMA kernels: build one with install-fftw.sh", l.version)
		}
		return l, nil
	})
}

// A Plan is a forward transform between two arrays. All plans belong to one goroutine.
type Plan struct {
	library *library
	plan    unsafe.Pointer
	pinner  runtime.Pinner
}

// NewPlan plans the transform of src, which is real if its type is, and overwrites both arrays as
// it does so. It keeps FFTW's wisdom in a folder, unless that is "".
func NewPlan[D complex64 | complex128, S float32 | float64 | complex64 | complex128](dst []D, src []S, shape []int, threads int, folder string) (*Plan, error) {
	load := double
	if unsafe.Sizeof(dst[0]) == 8 {
		load = single
	}
	l, err := load()
	if err != nil {
		return nil, err
	}
	var dims []int32
	for _, n := range shape {
		dims = append(dims, int32(n))
	}
	path := filepath.Join(folder, fmt.Sprintf("%T-%d.wisdom", dst[0], threads))
	if folder != "" {
		l.load(path) // without the file, planning only takes longer
	}
	p := &Plan{library: l}
	p.pinner.Pin(&dst[0])
	p.pinner.Pin(&src[0])
	l.setThreads(int32(threads))
	if unsafe.Sizeof(src[0]) < unsafe.Sizeof(dst[0]) {
		p.plan = l.planReal(int32(len(dims)), dims, native.First(src), native.First(dst), measure)
	} else {
		p.plan = l.planComplex(int32(len(dims)), dims, native.First(src), native.First(dst), forward, measure)
	}
	if p.plan == nil {
		p.pinner.Unpin()
		return nil, fmt.Errorf("FFTW has no plan for %v", shape)
	}
	if folder != "" && (os.MkdirAll(folder, 0o755) != nil || l.save(path) == 0) {
		return nil, errors.Join(fmt.Errorf("cannot write %s", path), p.Close())
	}
	return p, nil
}

// Version names the library and the instruction sets that it was built with.
func (p *Plan) Version() string { return p.library.version + ", FFTW_MEASURE, OpenMP" }

// Run transforms the given number of times.
func (p *Plan) Run(times int) error {
	native.Repeat(p.library.execute, times, p.plan, nil, nil)
	return nil
}

// Close frees the plan.
func (p *Plan) Close() error {
	p.library.destroy(p.plan)
	p.pinner.Unpin()
	return nil
}
