package mpi

import (
	"slices"

	"github.com/throughput/throughput/internal/mem"
)

// AllGather returns every rank's values, unless one has a failure. T holds no pointers.
func AllGather[T any](w *World, op string, values []T, failure error) ([][]T, error) {
	data := mem.Cast[byte](values)
	lengths, err := w.announce(op, len(data), failure)
	if err != nil {
		return nil, err
	}
	all := make([][]T, w.size)
	for rank, part := range w.allGather(data, lengths) {
		all[rank] = make([]T, len(part)/mem.SizeOf[T]())
		copy(mem.Cast[byte](all[rank]), part)
	}
	return all, nil
}

// AllGatherOne is AllGather for one value from each rank.
func AllGatherOne[T any](w *World, op string, value T, failure error) ([]T, error) {
	all, err := AllGather(w, op, []T{value}, failure)
	return slices.Concat(all...), err
}

// Broadcast returns rank 0's values.
func Broadcast[T any](w *World, op string, values []T) ([]T, error) {
	lengths, err := w.announce(op, len(values), nil)
	if err != nil {
		return nil, err
	}
	result := make([]T, lengths[0])
	if w.rank == 0 {
		copy(result, values)
	}
	if w.size == 1 {
		return result, nil
	}
	for piece := range slices.Chunk(mem.Cast[byte](result), len(w.staging)) {
		w.transport.Broadcast(w.staging[:copy(w.staging, piece)])
		w.transport.Wait()
		copy(piece, w.staging)
	}
	return result, nil
}

// Gather returns every rank's values on rank 0, and nil on the others.
func Gather[T any](w *World, op string, values []T) ([][]T, error) {
	lengths, err := w.announce(op, len(values), nil)
	if err != nil {
		return nil, err
	}
	if w.rank != 0 {
		for piece := range slices.Chunk(mem.Cast[byte](values), len(w.staging)) {
			w.transport.Send(w.staging[:copy(w.staging, piece)], 0, tagGather)
			w.transport.Wait()
		}
		return nil, nil
	}
	all := [][]T{slices.Clone(values)}
	for rank := 1; rank < w.size; rank++ {
		all = append(all, make([]T, lengths[rank]))
		for piece := range slices.Chunk(mem.Cast[byte](all[rank]), len(w.staging)) {
			w.transport.Receive(w.staging[:len(piece)], rank, tagGather)
			w.transport.Wait()
			copy(piece, w.staging)
		}
	}
	return all, nil
}

// Peers returns how many ranks give the same key as this one, and its place among them.
func (w *World) Peers(op, key string) (place, count int, err error) {
	keys, err := AllGather(w, op, []byte(key), nil)
	for rank, other := range keys {
		if rank == w.rank {
			place = count
		}
		if string(other) == key {
			count++
		}
	}
	return place, count, err
}
