package suite

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/throughput/throughput/backend"
)

// ParseISA reads the value of an -isa flag.
func ParseISA(name string) (backend.ISA, error) {
	for isa := backend.Best; isa <= backend.NEON; isa++ {
		if strings.EqualFold(strings.ReplaceAll(name, "-", ""), isa.String()) {
			return isa, nil
		}
	}
	return backend.Best, fmt.Errorf("%q is not best, portable, avx2, avx512 or neon", name)
}

// FormatNumber prints a positive figure to three significant digits, or all of its whole part.
func FormatNumber(x float64) string {
	decimals := 0
	for scaled := x; scaled > 0 && scaled < 99.95; scaled *= 10 {
		decimals++
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

// FormatSize prints a size with K, M or G for powers of 1024. It leaves sizes that are short anyway as they are.
func FormatSize(n int) string {
	const suffixes = "KMG"
	suffix := ""
	if n > 9999 {
		for i := 0; i < len(suffixes) && n%1024 == 0; i++ {
			n, suffix = n/1024, suffixes[i:i+1]
		}
	}
	return strconv.Itoa(n) + suffix
}

// FormatSeconds prints a time in the unit that suits it.
func FormatSeconds(seconds float64) string {
	for _, unit := range []string{"s", "ms", "µs"} {
		if seconds >= 0.9995 {
			return FormatNumber(seconds) + " " + unit
		}
		seconds *= 1000
	}
	return FormatNumber(seconds) + " ns"
}
