package sparse

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
)

// A Matrix is a sparse matrix that is ready for products on one backend. It is safe for
// concurrent use.
type Matrix[T Float] struct {
	on         *dev.Handle
	rows, cols int

	forward, transposed atomic.Pointer[form[T]] // nil after Close; transposed also until first used
	lock                sync.Mutex              // held to make or close a form
}

// A form is a matrix as a backend keeps it.
type form[T Float] struct {
	csr    *CSR[T]
	cpu    cpuForm[T]
	device deviceForm[T]
}

// NewMatrix checks and copies a, and arranges it for the default backend.
func NewMatrix[T Float](a *CSR[T]) (*Matrix[T], error) { return NewMatrixOn(nil, a) }

// NewMatrixOn is [NewMatrix] on the given backend.
func NewMatrixOn[T Float](be *backend.Backend, a *CSR[T]) (_ *Matrix[T], err error) {
	const op = "sparse.NewMatrix"
	defer dev.Recover(op, &err)
	if err := a.check(op); err != nil {
		return nil, err
	}
	m := &Matrix[T]{on: (*dev.Handle)(be).Resolve(), rows: a.Rows, cols: a.Cols}
	f, err := newForm(m.on, op, a.clone())
	if err != nil {
		return nil, err
	}
	m.forward.Store(f)
	return m, nil
}

func newForm[T Float](on *dev.Handle, op string, a *CSR[T]) (_ *form[T], err error) {
	f := &form[T]{csr: a}
	c := dev.Begin(on, op)
	defer c.Recover(&err)
	switch {
	case !c.OK() || c.Kind == dev.Naive:
	case dev.OpenCL && c.Kind == dev.Device:
		f.device = newDeviceForm(&c, a)
	default:
		f.cpu = newCPUForm(a, panelColumns(a))
	}
	return f, c.End()
}

// Dims returns the number of rows and of columns.
func (m *Matrix[T]) Dims() (rows, cols int) { return m.rows, m.cols }

// Close frees the matrix. It may be repeated.
func (m *Matrix[T]) Close() error {
	if m == nil {
		return nil
	}
	m.lock.Lock()
	defer m.lock.Unlock()
	return errors.Join(m.forward.Swap(nil).close(), m.transposed.Swap(nil).close())
}

func (f *form[T]) close() error {
	if f == nil {
		return nil
	}
	return f.device.close()
}

// transpose returns the form of the transpose, which it makes on first use, or nil after Close.
func (m *Matrix[T]) transpose(op string) (_ *form[T], err error) {
	defer dev.Recover(op, &err)
	if f := m.transposed.Load(); f != nil {
		return f, nil
	}
	m.lock.Lock()
	defer m.lock.Unlock()
	if forward := m.forward.Load(); forward != nil && m.transposed.Load() == nil {
		f, err := newForm(m.on, op, forward.csr.transpose())
		if err != nil {
			return nil, err
		}
		m.transposed.Store(f)
	}
	return m.transposed.Load(), nil
}

func closed(op string) error { return dev.Errorf(op, dev.ErrClosed, "the matrix is closed") }
