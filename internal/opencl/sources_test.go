package opencl_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// forbidden matches the words that some compilers accept and others refuse.
var forbidden = regexp.MustCompile(`\b(` + strings.Join([]string{
	// OpenCL C 1.1 has no storage classes.
	`static|extern|register|auto`,
	// Section 6.1.4 of its specification reserves these types, and Apple's headers define them.
	`(half|quad)(2|3|4|8|16)?|bool(2|3|4|8|16)|complex|imaginary|(float|double)(2|3|4|8|16)x(2|3|4|8|16)|u?long\s+(long|double)`,
	// Later versions take these as keywords or types.
	`pipe|generic|uniform|queue_t|ndrange_t|clk_event_t|reserve_id_t|memory_(order|scope)|atomic_(u?int|u?long|float|double|flag)`,
	// The accuracy of these is up to the driver. native_exp2 is used only where it is known.
	`(native|half)_(cos|divide|exp|exp10|log|log2|log10|powr|recip|rsqrt|sin|sqrt|tan)|fast_(distance|length|normalize)`,
}, "|") + `)\b`)

// exempt matches comments, and the pointers that vload_half and vstore_half take on any device (section 6.1.1.1).
var exempt = regexp.MustCompile(`//.*|/\*(?s:.*?)\*/|__global half \*`)

func TestSourcesUseNoReservedWord(t *testing.T) {
	shallow, _ := filepath.Glob("../../*/*.cl")
	deep, _ := filepath.Glob("../../*/*/*.cl")
	deeper, _ := filepath.Glob("../../*/*/*/*.cl")
	if len(shallow) == 0 {
		t.Skip("the test is running away from the source tree")
	}
	for _, path := range slices.Concat(shallow, deep, deeper) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if words := forbidden.FindAll(exempt.ReplaceAll(text, nil), -1); words != nil {
			t.Errorf("%s uses %s", path, words)
		}
	}
}
