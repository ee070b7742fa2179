package sort

import (
	"reflect"
	"sync"

	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// A spare is borrowed room for values of any type. Package scratch hides its memory from the
// collector, so values with pointers get ordinary slices from a pool for their type.
type spare[V any] struct {
	s     []V
	block scratch.Block[V]
	pool  *sync.Pool
	typed *[]V
}

// pools maps each reflect.Type to its *sync.Pool, which is nil if the type holds no pointers.
var pools sync.Map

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

func borrow[V any](n int) spare[V] {
	pool := poolFor[V]()
	if pool == nil {
		block := scratch.Get[V](n)
		return spare[V]{s: block.S, block: block}
	}
	typed, _ := pool.Get().(*[]V)
	if typed == nil || len(*typed) < n {
		typed = new(scratch.Slice[V](n))
	}
	return spare[V]{s: (*typed)[:n], pool: pool, typed: typed}
}

func (s spare[V]) put() {
	if s.pool == nil {
		s.block.Put()
		return
	}
	clear(s.s) // or the pool would keep the user's objects alive
	s.pool.Put(s.typed)
}
