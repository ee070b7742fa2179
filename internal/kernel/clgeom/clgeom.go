// Package clgeom is package geom for OpenCL programs.
package clgeom

import _ "embed"

// Source goes before the text of a program that uses it.
//
//go:embed geom.cl
var Source string
