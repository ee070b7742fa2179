package dev

import (
	"errors"
	"fmt"

	"github.com/throughput/throughput/internal/opencl/cl"
	"github.com/throughput/throughput/internal/scratch"
)

// The kinds of error, which package backend exports and documents.
var (
	ErrInvalid     = errors.New("invalid argument")
	ErrUnavailable = errors.New("backend unavailable")
	ErrClosed      = errors.New("use after Close")
	ErrOutOfMemory = errors.New("out of memory")
	ErrDevice      = errors.New("device fault")
)

// Errorf returns an error of the given kind, for use outside a call: "op: kind: detail".
func Errorf(op string, kind error, format string, args ...any) error {
	return fmt.Errorf("%s: %w: %s", op, kind, fmt.Sprintf(format, args...))
}

// driverError gives an error from the driver its kind.
func driverError(err error) error {
	e, ok := errors.AsType[*cl.Error](err)
	switch {
	case ok && e.OutOfMemory():
		return fmt.Errorf("%w on the device, outputs are undefined: %w", ErrOutOfMemory, err)
	case ok && e.Func == cl.BuildProgram:
		return fmt.Errorf("%w: %w", ErrDevice, err)
	}
	return fmt.Errorf("%w, outputs are undefined: %w", ErrDevice, err)
}

// Recover is [Call.Recover] for a function that takes working memory outside a call. It must be deferred itself.
func Recover(op string, err *error) {
	switch cause := recover().(type) {
	case nil:
	case scratch.Shortage:
		*err = Errorf(op, ErrOutOfMemory, "%v", cause)
	default:
		panic(cause)
	}
}
