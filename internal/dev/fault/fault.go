// Package fault holds the kinds of error, for package dev and for the packages below it.
package fault

import "errors"

// Package backend exports and documents these.
var (
	Invalid     = errors.New("invalid argument")
	Unavailable = errors.New("backend unavailable")
	Closed      = errors.New("use after Close")
	OutOfMemory = errors.New("out of memory")
	Device      = errors.New("device fault")
)
