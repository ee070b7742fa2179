package sparse

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unsafe"
)

// parseWhole reads a count or an index. Programs that know only floats write 12 as 1.2e+01.
func parseWhole(word []byte) (int64, bool) {
	const safeDigits = 18
	var n int64
	for i, c := range word {
		if c-'0' > 9 || i == safeDigits {
			v, err := parseReal[float64](word)
			return int64(max(min(v, 1<<62), -1<<62)), err == nil && v == math.Trunc(v)
		}
		n = 10*n + int64(c-'0')
	}
	return n, true
}

// parseReal reads a number as C or Fortran writes it.
func parseReal[T Float](word []byte) (T, error) {
	if v, ok := parseShort[T](word); ok {
		return v, nil
	}
	if bytes.IndexByte(word, '_') >= 0 { // Go alone would read 1_5 as 15
		return 0, fmt.Errorf("%.40q is not a number", word)
	}
	bits := 8 * int(unsafe.Sizeof(T(0)))
	v, err := strconv.ParseFloat(unsafe.String(&word[0], len(word)), bits)
	if err == nil {
		return T(v), nil
	}
	if errors.Is(err, strconv.ErrSyntax) {
		v, err = strconv.ParseFloat(normaliseNumber(string(bytes.ToLower(word))), bits)
	}
	switch {
	case err == nil:
		return T(v), nil
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("%.40q is too large for float%d", word, bits)
	case bytes.ContainsRune(word, ','):
		return 0, fmt.Errorf("%.40q is not a number: use spaces between numbers, and a point for decimals", word)
	}
	return 0, fmt.Errorf("%.40q is not a number", word)
}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// parseShort reads a plain decimal whose digits and power of ten are both exact in T. Their
// quotient is then correctly rounded (Clinger, 1990).
func parseShort[T Float](word []byte) (T, bool) {
	sign := T(1)
	if word[0] == '-' {
		sign, word = -1, word[1:]
	}
	if len(word) == 0 || len(word) > len(powersOfTen) {
		return 0, false
	}
	var digits int64
	decimals := 0
	for i, c := range word {
		switch {
		case c-'0' <= 9:
			digits = 10*digits + int64(c-'0')
		case c == '.' && decimals == 0 && i < len(word)-1:
			decimals = len(word) - 1 - i
		default:
			return 0, false
		}
	}
	scale := powersOfTen[decimals]
	return sign * T(digits) / T(scale), int64(T(digits)) == digits && float64(T(scale)) == scale
}

// normaliseNumber rewrites C's -nan, Microsoft's -nan(ind) and 1.#inf00, and Fortran's 1.5d+03 and 1.5-300, in the
// syntax that Go parses.
func normaliseNumber(word string) string {
	sign, rest := "", word
	if word[0] == '-' || word[0] == '+' {
		sign, rest = word[:1], word[1:]
	}
	if name, ok := strings.CutPrefix(rest, "1.#"); ok {
		switch strings.TrimRight(name, "0e+") {
		case "inf":
			return sign + "inf"
		case "ind", "qnan", "snan":
			return "nan"
		}
	}
	if rest == "nan" || strings.HasPrefix(rest, "nan(") && strings.HasSuffix(rest, ")") {
		return "nan"
	}
	if at := strings.LastIndexAny(word, "+-"); at > 0 && len(word)-at == len("-300") &&
		strings.Contains(word[:at], ".") && !strings.ContainsAny(word, "de") {
		return word[:at] + "e" + word[at:]
	}
	return strings.Replace(word, "d", "e", 1)
}
