package conv

import (
	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/internal/dev"
)

// Lookup replaces each level of src with its entry in a table, as for a gamma curve or equalisation. The table has 256
// entries for uint8 and 65536 for uint16. It may instead hold one such table for each channel, one after the other,
// which is the way to leave alpha as it is. The images have the same size and channels, and do not overlap.
//
// A curve is wrong for the premultiplied colours of translucent pixels. [ViewNRGBA] gives straight ones.
func Lookup[D Pixel, S ~uint8 | ~uint16](dst Image[D], src Image[S], table []D) error {
	return LookupOn(nil, dst.Wrap(), src.Wrap(), backend.Wrap(table))
}

// LookupOn is [Lookup] on the given backend.
func LookupOn[D Pixel, S ~uint8 | ~uint16](be *backend.Backend, dst ImageBuffer[D], src ImageBuffer[S], table backend.Buffer[D]) (err error) {
	call := begin(be, "conv.Lookup")
	defer call.Recover(&err)
	entries := dev.In(&call, "table", dev.Span[D](table))
	out, in, work := declare(&call, dst, src, Mirror)
	levels, apart := int(white[S]())+1, 0
	if table.Len() == levels*src.Channels && src.Channels > 1 {
		apart = levels
	} else if table.Len() != levels {
		call.Invalid("table has %d entries, not %d, or that many for each of the %d channels", table.Len(), levels, src.Channels)
	}
	switch {
	case !work || !call.OK():
	case dev.OpenCL && call.Kind == dev.Device:
		lookupOpenCL(&call, out, in, entries, apart)
	case call.Kind == dev.Naive:
		lookupNaive(out, in, entries.Host, apart)
	default:
		lookupCPU(call.CPU, out, in, entries.Host, apart)
	}
	return call.End()
}

// lookupNaive takes the distance between the channels' tables, which is 0 if they share one.
func lookupNaive[D Pixel, S ~uint8 | ~uint16](dst checkedImage[D], src checkedImage[S], table []D, apart int) {
	for y := range src.height {
		out, in := dst.row(y), src.row(y)
		for i := 0; i < len(in); i += src.channels {
			for c := range src.channels {
				out[i+c] = table[c*apart+int(in[i+c])]
			}
		}
	}
}
