package dev

import (
	"fmt"

	"github.com/throughput/throughput/internal/dev/fault"
	"github.com/throughput/throughput/internal/scratch"
)

// The kinds of error, which package backend exports and documents.
var (
	ErrInvalid     = fault.ErrInvalid
	ErrUnavailable = fault.ErrUnavailable
	ErrClosed      = fault.ErrClosed
	ErrOutOfMemory = fault.ErrOutOfMemory
	ErrDevice      = fault.ErrDevice
)

// Errorf returns an error of the given kind, for use outside a call: "op: kind: detail".
func Errorf(op string, kind error, format string, args ...any) error {
	return fmt.Errorf("%s: %w: %s", op, kind, fmt.Sprintf(format, args...))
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
