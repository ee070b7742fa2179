package sort

import (
	"math"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/mem"
	"github.com/throughput/throughput/internal/scratch"
)

// none is the value of a key that has none.
type none = struct{}

// shortLen is the greatest length at which a sort of keys skips the call scope. It is what the largest sorting network takes.
const shortLen = 512

// Keys sorts keys in place. Keys that are equal but differ in their bits, as NaNs and zeros can,
// end in no particular order.
func Keys[K Key](keys []K, o Order) error { return keysInSlice(nil, keys, o) }

// KeysOn is [Keys] on the given backend.
func KeysOn[K Key](be *backend.Backend, keys backend.Buffer[K], o Order) error {
	if host := dev.Span[K](keys).Wrapped(); len(host) > 0 {
		return keysInSlice(be, host, o)
	}
	return keysInScope(be, dev.Span[K](keys), o)
}

func keysInSlice[K Key](be *backend.Backend, keys []K, o Order) error {
	switch isa, ok := dev.ShortCall((*dev.Handle)(be)); {
	case !ok || len(keys) > shortLen || !o.valid():
		return keysInScope(be, dev.Wrap(keys), o)
	case len(keys) < minNetwork: // another call would be much of the cost
		for i := 1; i < len(keys); i++ {
			for j := i; j > 0 && precedes(keys[j], keys[j-1], o); j-- {
				keys[j], keys[j-1] = keys[j-1], keys[j]
			}
		}
	default:
		sortShort(isa, keys, o)
	}
	return nil
}

func keysInScope[K Key](be *backend.Backend, keys dev.Span[K], o Order) (err error) {
	call := dev.Begin((*dev.Handle)(be), "sort.Keys")
	defer call.Recover(&err)
	ks := dev.InOut(&call, "keys", keys)
	checkOrder(&call, o)
	switch {
	case !call.OK() || keys.Len() < 2:
	case dev.OpenCL && call.Kind == dev.Device:
		pairsOpenCL(&call, ks, dev.View[none]{}, losslessCodec[K](o))
	case call.Kind == dev.Naive:
		pairsNaive(ks.Host, make([]none, keys.Len()), o)

	default:
		keysCPU(call.CPU, ks.Host, o)
	}
	return call.End()
}

// Pairs sorts keys, and moves each of values along with its key. Equal keys keep their order.
// The two must have the same length.
func Pairs[K Key, V any](keys []K, values []V, o Order) error {
	return PairsOn(nil, backend.Wrap(keys), backend.Wrap(values), o)
}

// PairsOn is [Pairs] on the given backend.
func PairsOn[K Key, V any](be *backend.Backend, keys backend.Buffer[K], values backend.Buffer[V], o Order) error {
	return pairs(be, "sort.Pairs", dev.Span[K](keys), dev.Span[V](values), o)
}

func pairs[K Key, V any](be *backend.Backend, op string, keys dev.Span[K], values dev.Span[V], o Order) (err error) {
	call := dev.Begin((*dev.Handle)(be), op)
	defer call.Recover(&err)
	ks := dev.InOut(&call, "keys", keys)
	vs := dev.InOut(&call, "values", values)
	checkLengths(&call, "keys", keys.Len(), "values", values.Len())
	checkOrder(&call, o)
	switch {
	case !call.OK() || keys.Len() < 2:
	case dev.OpenCL && call.Kind == dev.Device:
		pairsOpenCL(&call, ks, vs, stableCodec[K](o))
	case call.Kind == dev.Naive:
		pairsNaive(ks.Host, vs.Host, o)
	default:
		pairsCPU(call.CPU, ks.Host, vs.Host, o)
	}
	return call.End()
}

// Argsort sets perm so that keys[perm[0]], keys[perm[1]], … are sorted, and leaves keys as they are.
// Equal keys keep their order. The two must have the same length, of at most 2³¹-1.
func Argsort[K Key](perm []int32, keys []K, o Order) error {
	return ArgsortOn(nil, backend.Wrap(perm), backend.Wrap(keys), o)
}

// ArgsortOn is [Argsort] on the given backend.
func ArgsortOn[K Key](be *backend.Backend, perm backend.Buffer[int32], keys backend.Buffer[K], o Order) error {
	_, short := dev.ShortCall((*dev.Handle)(be))
	ps, ks := dev.Span[int32](perm).Wrapped(), dev.Span[K](keys).Wrapped()
	if short && uint(len(ks)-1) < insertionMax && len(ps) == len(ks) && o.valid() && mem.Apart(ps, ks) {
		insertPositions(ps, ks, o)
		return nil
	}
	return argsort(be, "sort.Argsort", dev.Span[int32](perm), dev.Span[K](keys), o)
}

func argsort[K Key](be *backend.Backend, op string, perm dev.Span[int32], keys dev.Span[K], o Order) (err error) {
	call := dev.Begin((*dev.Handle)(be), op)
	defer call.Recover(&err)
	checkIndexable(&call, "keys", keys.Len())
	ps := dev.Out(&call, "perm", perm)
	ks := dev.In(&call, "keys", keys)
	checkLengths(&call, "perm", perm.Len(), "keys", keys.Len())
	checkOrder(&call, o)
	switch {
	case !call.OK() || keys.Len() == 0:
	case dev.OpenCL && call.Kind == dev.Device:
		argsortOpenCL(&call, ps, ks, stableCodec[K](o))
	case call.Kind == dev.Naive:
		argsortNaive(ps.Host, ks.Host, o)
	default:
		argsortCPU(call.CPU, ps.Host, ks.Host, o)
	}
	return call.End()
}

// By sorts s by the key of each element. Elements with equal keys keep their order. It calls key
// once for each element, in turn, on the caller's goroutine.
func By[E any, K Key](s []E, key func(E) K, o Order) error { return ByOn(nil, s, key, o) }

// ByOn is [By] on the given backend. Only the keys go to a GPU, so the elements may hold pointers.
func ByOn[E any, K Key](be *backend.Backend, s []E, key func(E) K, o Order) (err error) {
	defer dev.Recover("sort.By", &err)
	const op = "sort.By"
	if key == nil {
		return dev.Errorf(op, dev.ErrInvalid, "key is nil")
	}
	keys := scratch.Get[K](len(s))
	defer keys.Put()
	for i, element := range s {
		keys.S[i] = key(element)
	}
	if !dev.OpenCL || (*dev.Handle)(be).Resolve().Kind() != dev.Device {
		return pairs(be, op, dev.Wrap(keys.S), dev.Wrap(s), o)
	}

	perm := scratch.Get[int32](len(s))
	defer perm.Put()
	if err := argsort(be, op, dev.Wrap(perm.S), dev.Wrap(keys.S), o); err != nil {
		return err
	}
	unsorted := getTemp[E](len(s))
	defer unsorted.put()
	copy(unsorted.s, s)
	for i, from := range perm.S {
		s[i] = unsorted.s[from]
	}
	return nil
}

func (o Order) valid() bool { return o == Ascending || o == Descending }

func checkOrder(call *dev.Call, o Order) {
	if !o.valid() {
		call.Invalid("the order is %d, neither Ascending nor Descending", int(o))
	}
}

func checkLengths(call *dev.Call, aName string, a int, bName string, b int) {
	if a != b {
		call.Invalid("%s has %d elements and %s has %d", aName, a, bName, b)
	}
}

func checkIndexable(call *dev.Call, name string, n int) {
	if n > math.MaxInt32 {
		call.Invalid("%s has %d elements, more than an int32 can count", name, n)
	}
}
