package hist

import (
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/opencl"
)

// busyDigits is the number of digits of a sum that weights of similar size affect.
const busyDigits = 4

// weightedOpenCL sums on the device, and downloads the digits to round each sum once.
func weightedOpenCL[T Number, W Float](call *dev.Call, totals exactSums[W], data dev.View[T], weights dev.View[W], rule binning) {
	t := newTable(call.CL.Info(), len(totals.digits), busyDigits*totals.bins, true)
	fraction, exponent := format[W]()
	k := buildBins[T](call, "weigh_bins", t, opencl.Define("FRACTION", fraction), opencl.Define("EXPONENT", exponent))
	digits := dev.Temp[int64](call, len(totals.digits))
	dev.Fill(call, digits, 0)
	launchBins(call, k, t, digits.Arg(), data, rule, func(first int) []opencl.Arg {
		return []opencl.Arg{weights.ArgAt(first), opencl.Int(totals.bins)}
	})
	dev.Read(call, totals.digits, digits, 0)
}
