package volume

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/throughput/throughput/internal/dev/input"
)

// dataFiles reads the voxels of a detached header from its files, one after another.
type dataFiles struct {
	header nrrdHeader
	limit  *input.File
	names  []string // of those not yet opened
	stored number
	each   int64 // bytes of voxels in one file

	folder string
	root   *os.Root // of the folder, unless the files may lie outside it

	file *os.File
	src  *source
	left int64 // bytes of voxels in src
}

// findDataFiles checks that the files which a header names are there, and counts them toward its limit.
func findDataFiles(h nrrdHeader, path string, o *ReadOptions, limit *input.File) (*dataFiles, error) {
	names, err := h.dataNames()
	if err != nil {
		return nil, err
	}
	if path == "" {
		return nil, invalid("the header is detached from its data file %q; use ReadFile", h["datafile"])
	}
	d := &dataFiles{header: h, limit: limit, folder: filepath.Dir(path)}
	if !o.AllowOutside {
		if d.root, err = os.OpenRoot(d.folder); err != nil {
			return nil, err
		}
	}
	counted := map[string]bool{}
	for name := range names {
		name = d.resolve(name)
		size, err := d.size(name)
		if err != nil {
			d.close()
			return nil, err
		}
		if !counted[name] {
			limit.Include(size)
		}
		counted[name], d.names = true, append(d.names, name)
	}
	return d, nil
}

// numbered matches a name with one printf verb for a whole number, the first and last numbers, the step, and
// perhaps the number of axes in a file.
var numbered = regexp.MustCompile(`^([^%]*%0?\d{0,2})[diu]([^%]*?)\s+(-?\d{1,9})\s+(-?\d{1,9})\s+(-?\d{1,9})(?:\s+(\d+))?$`)

// dataNames returns the names of the data files, once their number is known to fit the sizes.
func (h nrrdHeader) dataNames() (iter.Seq[string], error) {
	field := h["datafile"]
	if list, listed := h[listKey]; listed {
		names := slices.Collect(strings.Lines(list))
		for i := range names {
			names[i] = strings.TrimSpace(names[i])
		}
		return slices.Values(names), h.checkFileCount(len(names), strings.TrimSpace(strings.TrimPrefix(field, "LIST")))
	}
	m := numbered.FindStringSubmatch(field)
	if m == nil {
		if field == "" {
			return nil, invalid("the field data file names no file")
		}
		return slices.Values([]string{field}), nil
	}
	var first, last, step int
	if _, err := fmt.Sscanf(strings.Join(m[3:6], " "), "%d %d %d", &first, &last, &step); err != nil || step == 0 {
		return nil, invalid("the data file is %.60q; its step must not be 0", field)
	}
	count := (last-first)/step + 1
	return func(yield func(string) bool) {
		for i := 0; i < count && yield(fmt.Sprintf(m[1]+"d"+m[2], first+i*step)); i++ {
		}
	}, h.checkFileCount(count, m[6])
}

// checkFileCount checks the number of data files, each of which holds so many axes, or by default all but the last.
// Files that hold every axis share the last one equally.
func (h nrrdHeader) checkFileCount(files int, axes string) error {
	sizes, err := h.sizes()
	if err != nil {
		return err
	}
	inFile := len(sizes) - 1
	if axes != "" {
		if inFile, err = strconv.Atoi(axes); err != nil || inFile < 1 || inFile > len(sizes) {
			return invalid("the data files are said to hold %.20q axes each; it must be from 1 to %d", axes, len(sizes))
		}
	}
	want := int64(1)
	for _, n := range sizes[inFile:] {
		want *= int64(n)
	}
	if files > 0 && (int64(files) == want || inFile == len(sizes) && sizes[inFile-1]%files == 0) {
		return nil
	}
	return invalid("the header names %d data files of %d axes each, which do not fit the sizes %q", max(files, 0), inFile, h["sizes"])
}

// resolve returns the name by which a data file is opened.
func (d *dataFiles) resolve(name string) string {
	name = filepath.Clean(filepath.FromSlash(name))
	if whole, err := filepath.Abs(d.folder); err == nil && filepath.IsAbs(name) {
		if relative, err := filepath.Rel(whole, name); err == nil && filepath.IsLocal(relative) {
			name = relative
		}
	}
	if d.root == nil && !filepath.IsAbs(name) {
		return filepath.Join(d.folder, name)
	}
	return name
}

func (d *dataFiles) size(name string) (int64, error) {
	stat := os.Stat
	if d.root != nil {
		stat = d.root.Stat
	}
	switch info, err := stat(name); {
	case err != nil && d.root != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission):
		return 0, invalid("the data file %q is not within the header's folder (%v); set AllowOutside if you trust the header", name, errors.Unwrap(err))
	case err != nil:
		return 0, fmt.Errorf("the data file: %w", err)
	case !info.Mode().IsRegular(): // opening a pipe would wait for ever
		return 0, invalid("the data file %q is not a regular file", name)
	default:
		return info.Size(), nil
	}
}

// next opens the next file, and returns the source of its voxels.
func (d *dataFiles) next() (_ *source, err error) {
	open := os.Open
	if d.root != nil {
		open = d.root.Open
	}
	d.file.Close()
	if d.file, err = open(d.names[0]); err != nil {
		return nil, err
	}
	d.names = d.names[1:]
	return d.header.findVoxels(newSource(d.file, d.limit), d.stored, d.each)
}

func (d *dataFiles) Read(p []byte) (n int, err error) {
	if d.left == 0 {
		if len(d.names) == 0 {
			return 0, io.EOF
		}
		if d.src, err = d.next(); err != nil {
			return 0, err
		}
		d.left = d.each
	}
	n, err = io.ReadFull(d.src, p[:min(int64(len(p)), d.left)])
	if d.left -= int64(n); d.left == 0 {
		err = d.src.verify()
	}
	if err != nil {
		return 0, damaged(fmt.Sprintf("the data file %q", filepath.Base(d.file.Name())), err)
	}
	return n, nil
}

func (d *dataFiles) close() {
	d.file.Close()
	if d.root != nil {
		d.root.Close()
	}
}
