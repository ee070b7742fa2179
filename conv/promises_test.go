package conv_test

import (
	"errors"
	"image"
	"math"
	"slices"
	"testing"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/conv"
	"github.com/throughput/throughput/internal/testkit"
)

// allFilters runs each kind of filter on src, into consecutive parts of out.
func allFilters[T conv.Pixel](b *backend.Backend, out []T, src conv.Image[T]) error {
	dst := func(i int) conv.ImageBuffer[T] { return src.With(backend.Wrap(out[i*len(src.Pix):])) }
	return errors.Join(
		conv.FilterOn(b, dst(0), src.Wrap(), conv.Emboss(), conv.Zero),
		conv.GaussianOn(b, dst(1), src.Wrap(), 2, 1, conv.Mirror),
		conv.BoxOn(b, dst(2), src.Wrap(), 2, conv.Wrap),
		conv.BilateralOn(b, dst(3), src.Wrap(), 1, 1, top[T]()/2, conv.Clamp),
		conv.ResizeOn(b, dst(4).Sub(image.Rect(0, 0, src.Width*2/3, src.Height*3/4)), src.Wrap(), conv.Lanczos),
		conv.ResizeOn(b, dst(5), src.Sub(image.Rect(0, 0, 9, 5)).Wrap(), conv.Nearest),
		conv.ConvertOn(b, dst(6), src.Wrap(), 0.5))
}

const filterKinds = 7

func testPromises[T conv.Pixel](t *testing.T) {
	src := noise[T](testkit.Rand(t), size{131, testkit.Size(333, 70), 3, 0})
	out := make([]T, filterKinds*len(src.Pix))
	call := func(b *backend.Backend) error { return allFilters(b, out, src) }
	testkit.SameBits(t, func(b *backend.Backend) ([]T, error) { return out, call(b) })
	testkit.NoGoroutines(t, call)
	testkit.Profiled(t, call)
	t.Run("allocations", func(t *testing.T) { testkit.NoAllocs(t, call) })
}

func TestPromises(t *testing.T) {
	t.Run("uint8", testPromises[uint8])
	t.Run("float32", testPromises[float32])
}

func TestNaNsLeaveNothingBehind(t *testing.T) {
	s := size{70, 6, 1, 0}
	clean, dirty := flat[float32](s, 1), flat(size{77, 6, 1, 0}, float32(math.NaN()))
	testkit.Backends(t, func(t *testing.T, b *backend.Backend) {
		testkit.Concurrently(t, func(int) error {
			out := make([]float32, filterKinds*len(clean.Pix))
			err := errors.Join(allFilters(b, make([]float32, filterKinds*len(dirty.Pix)), dirty), allFilters(b, out, clean))
			if math.IsNaN(float64(slices.Max(out))) {
				return errors.New("a clean image gives a NaN")
			}
			return err
		})
	})
}
