package suite

import (
	"errors"
	"io"
	"slices"

	"github.com/throughput/throughput/backend"
)

// A Stage is the backend that a case is set up on. It owns what the case opens there.
type Stage struct {
	Backend *backend.Backend

	transfers bool
	open      []io.Closer
	err       error // from upload
}

// keep has c closed when the case leaves the stage.
func (s *Stage) keep(c io.Closer) {
	s.open = append(s.open, c)
}

// upload copies data to the stage. A failure is reported when SetUp returns, so SetUp need not look.
func upload[T any](s *Stage, data []T) backend.Buffer[T] {
	if s.transfers {
		return backend.Wrap(slices.Clone(data))
	}
	buffer, err := backend.Upload(s.Backend, data)
	if err != nil {
		s.err = errors.Join(s.err, err)
		return buffer
	}
	s.keep(buffer)
	return buffer
}

// download returns a copy of a buffer's elements.
func download[T any](buffer backend.Buffer[T]) ([]T, error) {
	data := make([]T, buffer.Len())
	return data, buffer.CopyTo(data)
}

// Close closes what the case has opened.
func (s *Stage) Close() error {
	var err error
	for _, c := range slices.Backward(s.open) {
		err = errors.Join(err, c.Close())
	}
	return err
}
