// Package fault holds the kinds of error, for package dev and for the packages below it.
package fault

import "errors"

// Package backend exports and documents these.
var (
	ErrInvalid     = errors.New("invalid argument")
	ErrUnavailable = errors.New("backend unavailable")
	ErrClosed      = errors.New("use after Close")
	ErrOutOfMemory = errors.New("out of memory")
	ErrDevice      = errors.New("device fault")
)
