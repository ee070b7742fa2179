package sort

import (
	"reflect"
	"sync"

	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// A tempSlice is pooled temporary memory for values of any type. The garbage collector does not scan the memory of
// package scratch, so values with pointers get ordinary slices from a sync.Pool for their type.
type tempSlice[V any] struct {
	s     []V
	block scratch.Block[V]
	pool  *sync.Pool
	typed *[]V
}

// pools maps each reflect.Type to its *sync.Pool, which is nil if the type holds no pointers.
var pools sync.Map

// poolFor returns the pool for slices of V, or nil if V holds no pointers.
func poolFor[V any]() *sync.Pool {
	t := reflect.TypeFor[V]()
	if t.Kind() <= reflect.Complex128 {
		return nil
	}
	pool, ok := pools.Load(t)
	if !ok {
		var fresh *sync.Pool
		if mem.HasPointers(t) {
			fresh = new(sync.Pool)
		}
		pool, _ = pools.LoadOrStore(t, fresh)
	}
	return pool.(*sync.Pool)
}

func getTemp[V any](n int) tempSlice[V] {
	pool := poolFor[V]()
	if pool == nil {
		block := scratch.Get[V](n)
		return tempSlice[V]{s: block.S, block: block}
	}
	typed, _ := pool.Get().(*[]V)
	if typed == nil || len(*typed) < n {
		typed = new(scratch.Slice[V](n))
	}
	return tempSlice[V]{s: (*typed)[:n], pool: pool, typed: typed}
}

func (s tempSlice[V]) put() {
	if s.pool == nil {
		s.block.Put()
		return
	}
	clear(s.s) // or the pool would keep the user's objects alive
	s.pool.Put(s.typed)
}
