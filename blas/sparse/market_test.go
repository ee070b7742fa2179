package sparse_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"testing/iotest"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/blas/sparse"
	"github.com/throughput/throughput/internal/measure/matgen"
	"github.com/throughput/throughput/internal/testkit"
)

const (
	banner  = "%%MatrixMarket matrix "
	general = banner + "coordinate real general\n"
	clean   = general + "% a comment\n2 2 3\n1 1 1.5\n2 1 -20\n2 2 3\n"
)

func read(text string) (*sparse.CSR[float64], error) {
	return sparse.ReadMatrixMarket[float64](iotest.OneByteReader(strings.NewReader(text)))
}

func wantDense(t *testing.T, a *sparse.CSR[float64], want ...float64) {
	t.Helper()
	got := make([]float64, a.Rows*a.Cols)
	for i := range a.Rows {
		for k := a.RowPtr[i]; k < a.RowPtr[i+1]; k++ {
			got[i*a.Cols+int(a.ColIdx[k])] = a.Values[k]
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestReadsFilesAsSaved(t *testing.T) {
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for _, text := range []string{
		clean, "\ufeff" + clean, "\n% title\n" + clean, clean[1:], strings.ToUpper(clean), strings.TrimSpace(clean), clean + "\x1a",
		with("\n", "\r\n"), with("\n", "\r"), with("\n", " \n\n  "), with(" ", "\t"), with(" ", "\u00a0"), with("-", "\u2212"),
		with("1.5", "+.15D+01 % note"), with("1.5", "0.15+001"), with("2 1 ", "2.0e+00 1.0 "), with("real", "double"),
		with("2 2 3\n1", "2 2 4\n2 1 -5\n1", "-20", "-15"),
		"\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
		banner + "array real general\n2 2\n1.5\n-20\n0 3\n",
	} {
		a, err := read(text)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		wantDense(t, a, 1.5, 0, -20, 3)
	}
}

func TestReadsEachKind(t *testing.T) {
	for text, want := range map[string][]float64{
		"coordinate real symmetric\n2 2 2\n1 1 2\n2 1 3":  {2, 3, 3, 0},
		"coordinate integer symmetric\n2 2 1\n1 2 3":      {0, 3, 3, 0},
		"coordinate integer skew-symmetric\n2 2 1\n2 1 3": {0, -3, 3, 0},
		"coordinate pattern symmetric\n2 2 2\n2 1\n2 2":   {0, 1, 1, 1},
		"array integer general\n1 2\n4\n5":                {4, 5},
		"array real symmetric\n2 2\n1\n2\n3":              {1, 2, 2, 3},
		"array real skew-symmetric\n3 3\n1\n2\n3":         {0, -1, -2, 1, 0, -3, 2, 3, 0},
	} {
		a, err := read(banner + text)
		testkit.Check(t, err)
		wantDense(t, a, want...)

		words := strings.Fields(text)
		o := sparse.WriteOptions{
			Format:   sparse.Format(slices.Index([]string{"coordinate", "array"}, words[0])),
			Field:    sparse.Field(slices.Index([]string{"real", "integer", "pattern"}, words[1])),
			Symmetry: sparse.Symmetry(slices.Index([]string{"general", "symmetric", "skew-symmetric"}, words[2])),
		}
		var file strings.Builder
		testkit.Check(t, sparse.WriteMatrixMarket(&file, a, o))
		if got := file.String(); got != banner+strings.Replace(text, "1 2 3", "2 1 3", 1)+"\n" {
			t.Errorf("wrote %q for %q", got, text)
		}
	}
}

func TestReadsFilesThatBendTheFormat(t *testing.T) {
	for text, want := range map[string][]float64{
		banner + "coordinate pattern general\n2 2 2\n2 1 7.5\n1 2":  {0, 1, 1, 0},
		banner + "array real skew-symmetric\n3 3\n0\n1\n2\n0\n3\n0": {0, -1, -2, 1, 0, -3, 2, 3, 0},
		banner + "array real skew-symmetric\n3 3\n0\n0\n3":          {0, 0, 0, 0, 0, -3, 0, 3, 0},
		banner + "array real skew-symmetric\n1 1\n0":                {0},
		banner + "coordinate pattern skew-symmetric\n2 2 1\n2 1":    {0, -1, 1, 0},
		bzipped: {0, 5},
	} {
		a, err := read(text)
		testkit.Check(t, err)
		wantDense(t, a, want...)
	}
}

// bzipped is a 1×2 matrix, as bzip2 packs it.
const bzipped = "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\x41\x1e\x32\x8b\x00\x00\x05\xdd\x80\x00\x10\x42\x00\x32\x00\x00\x02\x2e\xaf\x94\x40\x20\x00\x41\x0d\x13\x24\xf5\x3d\x4d\x0d\x3c\xa1\x40\xd3\x43\x23\x26\x23\x76\xce\x08\x5a\xde\xb3\x10\x84\x0d\xd6\xda\x6a\x93\x2d\x03\x6f\x4d\xf3\x1e\xc9\x6a\x6a\xd0\x62\x49\xf0\x0d\xcb\xf1\x77\x24\x53\x85\x09\x04\x11\xe3\x28\xb0"

func TestReadKeepsToItsLimit(t *testing.T) {
	const symmetric = banner + "coordinate real symmetric\n2 2 2\n1 1 1\n2 1 1"
	for _, c := range []struct {
		text     string
		maxBytes int64
		refusal  string
	}{
		{general + "268435456 1 1\n1 1 1", 0, "line 2: out of memory: 268435456 rows"},
		{general + "1000000 1 1\n1 1 1", 0, ""},
		{general + "2 2 1000\n1 1 1", 1000, "line 2: out of memory"},
		{symmetric, 3*4 + 3*12, ""},
		{symmetric, 3*4 + 3*12 - 1, "MaxBytes is 47"},
		{banner + "array real general\n1 3\n1 2 3", 40, "3 entries"},
	} {
		_, err := sparse.ReadMatrixMarketWith[float64](strings.NewReader(c.text), sparse.ReadOptions{MaxBytes: c.maxBytes})
		if c.refusal == "" {
			testkit.Check(t, err)
		} else if !errors.Is(err, backend.ErrOutOfMemory) || !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%q within %d bytes gives %v, want ErrOutOfMemory with %q", c.text, c.maxBytes, err, c.refusal)
		}
	}
}

func TestReadErrors(t *testing.T) {
	for text, phrase := range map[string]string{
		"":                                                        "line 1: the file ends before a banner",
		"2 2 1\n1 1 1":                                            "want a banner",
		banner + "coordinate complex general":                     "line 1: the matrix is complex",
		general + "2 2 3\n1 1 1\n2 2 1":                           "line 4: the file ends after 2 entries",
		general + "2 2 2147483647\n1 1 1":                         "line 3: the file ends after 1 entries",
		general + "2 2 2147483648\n1 1 1":                         "line 2: the number of entries",
		general + "268435457 2 0":                                 "line 2: the number of rows",
		general + "2 2 1\n1 1 1\n2 2 1":                           "line 4: more than the 1 entries",
		general + "2 2 1\n0 1 1":                                  "line 3: the row is \"0\"",
		general + "2 2 1\n1 3 1":                                  "line 3: the column is \"3\"",
		general + "2 2 1\n1 1 1,5":                                "line 3: \"1,5\" is not a number",
		general + "2 2 1\n1 1 1_5":                                "line 3: \"1_5\" is not a number",
		general + "2 2 1\n1 1 1.#J":                               "line 3: \"1.#J\" is not a number",
		general + "2 2 1\n1 1 1e999":                              "too large",
		general + "2 2 1\n1 1 1 0":                                "want 3 numbers",
		banner + "array integer general\n1 1\n.5":                 "line 3: \".5\" is not an integer",
		banner + "array real skew-symmetric\n2 2\n0 1 4":          "has 4 on its diagonal",
		banner + "array real skew-symmetric\n2 2\n0 1":            "more than the 1 entries",
		banner + "coordinate pattern general\n2 2 1\n1 1 x":       "is not a number",
		banner + "array real symmetric\n1 2":                      "must be square",
		banner + "coordinate real symmetric\n2 2 2\n2 1 3\n1 2 3": "line 4: entries (2,1) and (1,2) are both given",
		banner + "coordinate real skew-symmetric\n2 2 1\n1 1 3":   "diagonal",
	} {
		_, err := read(text)
		testkit.Invalid(t, err, phrase)
	}
}

func TestReadsNonFiniteValues(t *testing.T) {
	for word, want := range map[string]string{
		"1.#INF": "+Inf", "-1.#INF00e+000": "-Inf", "-Infinity": "-Inf", "1. #INF": "1",
		"-1.#IND00": "NaN", "1.#QNAN0": "NaN", "-nan(ind)": "NaN", "-nan": "NaN",
	} {
		a, err := read(general + "1 1 1\n1 1 " + word)
		testkit.Check(t, err)
		if got := fmt.Sprint(a.Values[0]); got != want {
			t.Errorf("%s reads as %s, want %s", word, got, want)
		}
	}
}

func TestReadNamesTarArchives(t *testing.T) {
	var archive strings.Builder
	testkit.Check(t, tar.NewWriter(&archive).AddFS(fstest.MapFS{"a.mtx": {Data: []byte(clean)}}))
	_, err := read(archive.String())
	testkit.Invalid(t, err, "tar archive")
}

func sameMatrix(t *testing.T, got, want *sparse.CSR[float32]) {
	if got.Cols != want.Cols || !slices.Equal(got.RowPtr, want.RowPtr) || !slices.Equal(got.ColIdx, want.ColIdx) ||
		!slices.EqualFunc(got.Values, want.Values, func(g, w float32) bool { return g == w || g != g && w != w }) {
		t.Error("the matrix changed on its way through a file")
	}
}

func TestWrite(t *testing.T) {
	a := matgen.PowerLaw[float32](300)
	var file bytes.Buffer
	testkit.Invalid(t, sparse.WriteMatrixMarket(&file, a, sparse.WriteOptions{Symmetry: sparse.Symmetric}), "not symmetric")
	testkit.Invalid(t, sparse.WriteMatrixMarket(&file, a, sparse.WriteOptions{Field: sparse.Integer}), "not an integer")
	testkit.Check(t, sparse.WriteMatrixMarket(&file, a, sparse.WriteOptions{Gzip: true}))
	if _, err := sparse.ReadMatrixMarket[float32](bytes.NewReader(file.Bytes()[:file.Len()-1])); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a cut archive gives %v", err)
	}
	back, err := sparse.ReadMatrixMarket[float32](&file)
	testkit.Check(t, err)
	sameMatrix(t, back, a)
}

func FuzzReadMatrixMarket(f *testing.F) {
	f.Add(clean)
	f.Add(banner + "array real skew-symmetric\n3 3\n1\n2\n3")
	f.Add(banner + "coordinate pattern symmetric\n3 3 2\n2 1\n1 3")
	large := regexp.MustCompile(`\d{6}|[\d.][eEdDpP+]`) // valid, but with too many rows to be quick
	f.Fuzz(func(t *testing.T, text string) {
		if large.MatchString(text[:min(len(text), len(general)+16)]) {
			t.Skip()
		}
		a, err := sparse.ReadMatrixMarket[float32](strings.NewReader(text))
		if err != nil {
			return
		}
		var file bytes.Buffer
		testkit.Check(t, sparse.WriteMatrixMarket(&file, a, sparse.WriteOptions{}))
		back, err := sparse.ReadMatrixMarket[float32](&file)
		testkit.Check(t, err)
		sameMatrix(t, back, a)
	})
}
