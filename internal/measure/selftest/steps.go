package selftest

import (
	"errors"
	"slices"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas"
	"github.com/throughput/throughput/sort"
	"github.com/throughput/throughput/vec"
)

// stepChecks has the steps between the fourteen kernels, each under the kernel that is most like it.
var stepChecks = []Check{
	{"saxpy", "vec: every function of one number", agree(1e-5, unaryFunctions)},
	{"saxpy", "vec: every function of two numbers", agree(1e-5, binaryFunctions)},
	{"saxpy", "vec: reductions", agree(exact, reductions)},
	{"saxpy", "vec: softmax and layer norm", agree(1e-4, normalizations[float32])},
	{"saxpy", "vec: 64-bit softmax and layer norm", agree(1e-12, normalizations[float64])},
	{"saxpy", "vec: gathering rows", agree(exact, gatherRows)},
	{"sgemm", "packed matrices", agree(exact, packedProducts)},
	{"sort", "the first k keys, and the k-th", agree(exact, selections)},
}

// results runs a call for each i below count, with n numbers for its output, and returns all of those.
func results[T number](count, n int, call func(i int, out backend.Buffer[T]) error) (all []T, err error) {
	all = make([]T, count*n)
	for i := range count {
		err = errors.Join(err, call(i, backend.Wrap(all[i*n:][:n])))
	}
	return all, err
}

func unaryFunctions(b *backend.Backend) ([]float32, error) {
	x := whole[float32](601, 1, 200, 1)
	for i := range x {
		x[i] /= 100
	}
	return results(int(vec.GELU)+1, len(x), func(f int, out backend.Buffer[float32]) error {
		return vec.MapOn(b, out, backend.Wrap(x), vec.Unary(f))
	})
}

func binaryFunctions(b *backend.Backend) ([]float32, error) {
	x, y := backend.Wrap(small[float32](600, 1)), backend.Wrap(whole[float32](600, 1, 5, 2))
	return results(int(vec.Hypot)+1, x.Len(), func(f int, out backend.Buffer[float32]) error {
		return vec.ZipOn(b, out, x, y.Slice(0, []int{1, 12, 600}[f%3]), vec.Binary(f))
	})
}

func reductions(b *backend.Backend) ([]float32, error) {
	const rows = 2
	x := backend.Wrap(small[float32](rows*4100, 1))
	return results(int(vec.Greatest)+1, rows, func(f int, out backend.Buffer[float32]) error {
		return vec.ReduceOn(b, out, x.Slice(0, rows*[]int{4100, 40}[f%2]), vec.Reduction(f))
	})
}

// normalizations has short rows, and one that no group of a small GPU can hold.
func normalizations[T float32 | float64](b *backend.Backend) ([]T, error) {
	const n = 1200
	x := backend.Wrap(small[T](n, 1))
	return results(4, n, func(i int, out backend.Buffer[T]) error {
		row := x.Slice(0, []int{40, n}[i%2])
		if i < 2 {
			return vec.SoftmaxOn(b, out, x, row.Len())
		}
		return vec.LayerNormOn(b, out, x, row, row, 0.5)
	})
}

func gatherRows(b *backend.Backend) ([]int32, error) {
	index, err := backend.Upload(b, whole[int32](301, 0, 2, 1))
	if err != nil {
		return nil, err
	}
	rows := make([][3]int32, index.Len())
	err = errors.Join(vec.GatherOn(b, backend.Wrap(rows), backend.Wrap([][3]int32{{1, 2, 3}, {4, 5, 6}}), index), index.Close())
	var all []int32
	for _, row := range rows {
		all = append(all, row[:]...)
	}
	return all, err
}

func packedProducts(b *backend.Backend) ([]float32, error) {
	const m, n, k = 17, 130, 70
	a, weights := backend.Wrap(small[float32](m*k, 1)), backend.Wrap(small[float32](k*n, 2))
	return results(3, m*n, func(i int, c backend.Buffer[float32]) error {
		p, err := blas.PackOn(b, blas.Trans, k, n, weights, k, blas.PackOptions{BFloat16: i > 0})
		if err != nil {
			return err
		}
		return errors.Join(p.MulBuffer([]int{1, 3, m}[i], 1, a, k, 0, c, n), p.Close())
	})
}

func selections(b *backend.Backend) ([]int32, error) {
	const rows, cols, few, many = 2, 1100, 5, 300
	keys := backend.Wrap(whole[float32](rows*cols, -999, 999, 1))
	first, second := make([]int32, rows*few), make([]int32, rows*many)
	median, err := sort.KthOn(b, keys, cols, sort.Ascending)
	err = errors.Join(err, sort.TopKOn(b, backend.Wrap(first), keys, few, sort.Descending),
		sort.TopKOn(b, backend.Wrap(second), keys.Slice(0, rows*(many+9)), many, sort.Ascending))
	return slices.Concat(first, second, []int32{int32(median)}), err
}
