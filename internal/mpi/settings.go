package mpi

import (
	"fmt"
	"strings"

	"github.com/throughput/throughput/internal/dev"
)

// A Setting is something that must be the same on every rank.
type Setting struct{ Name, Value, Advice string }

// Same returns a setting that an argument or a field holds.
func Same[T comparable](name string, value T) Setting {
	return Setting{name, fmt.Sprint(value), "give every rank the same"}
}

// SameArithmetic returns the setting of a backend, on which the last bits of its results depend.
func SameArithmetic(h *dev.Handle) Setting {
	s := Setting{"the backend", h.String(), "use one kind on every rank; THROUGHPUT_BACKEND pins the default"}
	if h.Kind() == dev.Tuned && h.Err() == nil { // workers may differ
		s.Value = "cpu (" + h.CPU().ISA.String() + ")"
		s.Advice += ", and THROUGHPUT_ISA its instruction set"
	}
	return s
}

// Compare is [World.Agree], and then returns an error for the first setting that differs between ranks.
func (w *World) Compare(op string, failure error, settings ...Setting) error {
	const separator = "\x00"
	values := make([]string, len(settings))
	for i, s := range settings {
		values[i] = strings.ReplaceAll(s.Value, separator, `\0`)
	}
	all, err := AllGather(w, op, []byte(strings.Join(values, separator)), failure)
	for rank, text := range all {
		if string(text) == string(all[0]) {
			continue
		}
		first, other := strings.Split(string(all[0]), separator), strings.Split(string(text), separator)
		for i := range min(len(first), len(other), len(settings)) {
			if first[i] != other[i] {
				return dev.Errorf(op, dev.ErrInvalid, "%s is %s on rank 0 and %s on rank %d; %s",
					settings[i].Name, first[i], other[i], rank, settings[i].Advice)
			}
		}
	}
	return err
}
