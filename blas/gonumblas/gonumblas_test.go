package gonumblas

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/throughput/throughput/internal/testkit"
)

// routines gives the parameters of each replaced routine. A vector, such as x:n, brings its increment, and a matrix,
// such as a:m,n, its stride. A ' marks an operand to which the preceding transpose flag applies.
var routines = map[string]string{
	"axpy":  "n alpha x:n y:n",
	"dot":   "n x:n y:n",
	"scal":  "n alpha x:n",
	"swap":  "n x:n y:n",
	"asum":  "n x:n",
	"nrm2":  "n x:n",
	"gemv":  "trans m n alpha a:m,n x:in beta y:out",
	"ger":   "m n alpha x:m y:n a:m,n",
	"symv":  "uplo n alpha a:n,n x:n beta y:n",
	"syr2":  "uplo n alpha x:n y:n a:n,n",
	"trmv":  "uplo trans diag n triangle:n,n x:n",
	"trsv":  "uplo trans diag n triangle:n,n x:n",
	"gemm":  "trans transB m n k alpha a':m,k b'':k,n beta c:m,n",
	"syrk":  "uplo trans n k alpha a':n,k beta c:n,n",
	"syr2k": "uplo trans n k alpha a':n,k b':n,k beta c:n,n",
	"trmm":  "side uplo trans diag m n alpha triangle:side,side b:m,n",
	"trsm":  "side uplo trans diag m n alpha triangle:side,side b:m,n",
}

func pick[E any](r *rand.Rand, from ...E) E { return from[r.IntN(len(from))] }

// arguments draws a valid call. An output that beta discards holds NaNs.
func arguments[T float](r *rand.Rand, parameters string) (args []reflect.Value) {
	size := func() int {
		return pick(r, r.IntN(9), r.IntN(40), r.IntN(70), r.IntN(testkit.Size(300, 140)))
	}
	sizes := map[string]int{"m": size(), "n": size(), "k": size()}
	if !strings.Contains(parameters, ",") && r.IntN(8) == 0 {
		sizes["n"] += 2 * callElements
	}
	trans, transB := pick(r, blas.NoTrans, blas.NoTrans, blas.Trans, blas.ConjTrans), pick(r, blas.NoTrans, blas.Trans)
	side, beta := pick(r, blas.Left, blas.Right), pick[T](r, 0, 1, -0.5)
	sizes["side"], sizes["in"], sizes["out"] = sizes["m"], sizes["n"], sizes["m"]
	if side == blas.Right {
		sizes["side"] = sizes["n"]
	}
	if trans != blas.NoTrans {
		sizes["in"], sizes["out"] = sizes["m"], sizes["n"]
	}
	of := reflect.ValueOf
	scalars := map[string]reflect.Value{
		"m": of(sizes["m"]), "n": of(sizes["n"]), "k": of(sizes["k"]), "trans": of(trans), "transB": of(transB),
		"side": of(side), "uplo": of(pick(r, blas.Upper, blas.Lower)), "diag": of(pick(r, blas.Unit, blas.NonUnit)),
		"alpha": of(pick[T](r, 0, 1, 1, -1, 0.75, 0.75)), "beta": of(beta),
	}
	for parameter := range strings.FieldsSeq(parameters) {
		name, shape, isArray := strings.Cut(parameter, ":")
		if !isArray {
			args = append(args, scalars[name])
			continue
		}
		height, width, isMatrix := strings.Cut(shape, ",")
		rows, cols, stride := sizes[height], 1, pick(r, 1, 1, 1, 1, 3, -1, -2)
		if isMatrix {
			cols = sizes[width]
			if name == "b''" && transB != blas.NoTrans || name[1:] == "'" && trans != blas.NoTrans {
				rows, cols = cols, rows
			}
			stride = max(cols, 1) + r.IntN(3)
		}
		data := testkit.Uniform[T](r, max((rows-1)*max(stride, -stride)+cols, 0))
		if name == "triangle" { // well conditioned
			for i := range data {
				data[i] /= T(rows + 1)
			}
			for i := range rows {
				data[i*stride+i] += 2
			}
		}
		if name == "c" && beta == 0 && len(data) > 0 {
			data[0] = T(math.NaN())
		}
		args = append(args, of(data), of(stride))
	}
	return args
}

// call runs a method on guarded copies of its arrays, and returns them and its result, or its panic.
func call[T float](t *testing.T, method reflect.Value, args []reflect.Value) (out []T, panicked string) {
	defer func() {
		if p := recover(); p != nil {
			panicked = fmt.Sprint(p)
		}
	}()
	args = slices.Clone(args)
	var arrays [][]T
	for i, arg := range args {
		if data, ok := reflect.TypeAssert[[]T](arg); ok {
			arrays = append(arrays, testkit.Guard(t, data))
			args[i] = reflect.ValueOf(arrays[len(arrays)-1])
		}
	}
	for _, result := range method.Call(args) {
		out = append(out, T(result.Float()))
	}
	return append(out, slices.Concat(arrays...)...), ""
}

// spoil makes one argument possibly invalid: a short array, an unknown flag, or a size or stride of 0 or -1.
func spoil(r *rand.Rand, args []reflect.Value) {
	switch arg := &args[r.IntN(len(args))]; arg.Kind() {
	case reflect.Slice:
		*arg = arg.Slice(0, max(arg.Len()-1, 0))
	case reflect.Int:
		*arg = reflect.ValueOf(-r.IntN(2))
	case reflect.Uint8:
		*arg = reflect.Zero(arg.Type())
	}
}

// The oracle is gonum, with one fault avoided: on amd64 its ger reads out of bounds on negative increments.
type oracle struct{ gonum.Implementation }

func forwards[T float](n int, x []T, inc int) []T {
	if span := (1-n)*inc + 1; inc < 0 && n > 0 && span <= len(x) {
		x = slices.Clone(x[:span])
		slices.Reverse(x)
	}
	return x
}

func (o oracle) Sger(m, n int, alpha float32, x []float32, incX int, y []float32, incY int, a []float32, lda int) {
	o.Implementation.Sger(m, n, alpha, forwards(m, x, incX), max(incX, -incX), forwards(n, y, incY), max(incY, -incY), a, lda)
}

func (o oracle) Dger(m, n int, alpha float64, x []float64, incX int, y []float64, incY int, a []float64, lda int) {
	o.Implementation.Dger(m, n, alpha, forwards(m, x, incX), max(incX, -incX), forwards(n, y, incY), max(incY, -incY), a, lda)
}

func TestAgreesWithGonum(t *testing.T) {
	onEachISA(t, func(t *testing.T) {
		for name, parameters := range routines {
			t.Run("S"+name, func(t *testing.T) { agree[float32](t, "S"+name, parameters) })
			t.Run("D"+name, func(t *testing.T) { agree[float64](t, "D"+name, parameters) })
		}
	})
}

func agree[T float](t *testing.T, name, parameters string) {
	ours, stock := reflect.ValueOf(Implementation{}).MethodByName(name), reflect.ValueOf(oracle{}).MethodByName(name)
	r := testkit.Rand(t)
	for trial := range testkit.Size(120, 12) {
		args := arguments[T](r, parameters)
		if trial%4 == 3 {
			spoil(r, args)
		}
		terms, scalars := 4, ""
		for _, arg := range args {
			if arg.Kind() == reflect.Int {
				terms = max(terms, int(arg.Int()))
			}
			if arg.Kind() != reflect.Slice {
				scalars += fmt.Sprint(" ", arg)
			}
		}
		got, gotPanic := call[T](t, ours, args)
		want, wantPanic := call[T](t, stock, args)
		if gotPanic != wantPanic {
			t.Fatalf("%s: panic %q, want %q", scalars, gotPanic, wantPanic)
		}
		for i, w := range want {
			g, w := float64(got[i]), float64(w)
			// Gonum's syrk sometimes keeps a NaN that beta discards, so only ours is a fault.
			if math.IsNaN(g) && !math.IsNaN(w) || math.Abs(g-w) > 4*float64(terms)*testkit.Epsilon[T]()*(1+math.Abs(w)) {
				t.Fatalf("%s: element %d is %v, want %v", scalars, i, g, w)
			}
		}
	}
}

func TestNormOfExtremes(t *testing.T) {
	for _, unit := range []float64{0x1p-1060, 0x1p-600, 0x1p600} {
		if got := (Implementation{}).Dnrm2(2, []float64{3 * unit, 4 * unit}, 1); got != 5*unit {
			t.Errorf("the norm is %v, want %v", got, 5*unit)
		}
	}
}
