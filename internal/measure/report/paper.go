package report

// paperRatios holds the speed of a GTX 280 over that of a Core i7-960, both tuned, from Lee et al. That of search is
// not known.
var paperRatios = map[string]float64{
	"sgemm": 3.9, "mc": 1.8, "conv": 2.8, "fft": 3.0, "saxpy": 5.3, "lbm": 5.0, "solv": 0.5,
	"spmv": 1.9, "gjk": 14.9, "sort": 0.8, "rc": 1.6, "hist": 1.8, "bilat": 5.7,
}

// paperMean is the paper's own mean.
const paperMean = 2.5
