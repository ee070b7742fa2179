package main

import (
	"encoding/binary"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/throughput/throughput/internal/measure/phantom"
	"github.com/throughput/throughput/volume"
)

// An input says where the voxels come from.
type input struct {
	path, raw, voxel, spacing  string
	bigEndian, outside, labels bool
	phantom, index             int
}

func (in *input) declare(flags *flag.FlagSet) {
	flags.StringVar(&in.raw, "raw", "", "the size of a file without a header, such as 256x256x128")
	flags.StringVar(&in.voxel, "type", "uint8", "its voxels: uint8, int16, uint16 or float32")
	flags.BoolVar(&in.bigEndian, "big-endian", false, "its byte order")
	flags.StringVar(&in.spacing, "spacing", "", "distances between voxels in place of the file's, such as 0.7x0.7x2.5")
	flags.BoolVar(&in.outside, "allow-outside", false, "let a detached header name a file outside its folder")
	flags.BoolVar(&in.labels, "labels", false, "treat the values as labels, even if the file does not say that they are")
	flags.IntVar(&in.index, "volume", 0, "the volume to take from a series, counted from 0")
	flags.IntVar(&in.phantom, "phantom", 0, "draw a generated volume with this many voxels along each side, and no file")
}

var phantomColors = volume.Transfer{
	{Value: 70, R: 0.15, G: 0.45, B: 0.75},
	{Value: phantom.Shell, R: 0.35, G: 0.7, B: 0.95, Opacity: 0.02},
	{Value: phantom.Shell + 2*phantom.Noise, R: 0.35, G: 0.7, B: 0.95, Opacity: 0.02},
	{Value: phantom.Lattice - 30, R: 1, G: 0.9, B: 0.72, Opacity: 0.8},
}

func (in *input) read() (scan *volume.Scan, err error) {
	switch n := in.phantom; {
	case n < 0 || n > 1024:
		err = fmt.Errorf("-phantom is %d; it must be from 1 to 1024", n)
	case n > 0:
		scan, err = volume.FromSlice(phantom.Bytes(n), n, n, n)
	case in.raw != "":
		scan, err = in.readRaw()
	default:
		scan, err = volume.ReadFile(in.path, volume.ReadOptions{AllowOutside: in.outside, Volume: in.index})
	}
	if err == nil && in.labels {
		scan.Labels = true
	}
	if err == nil && in.spacing != "" {
		if _, err := fmt.Sscanf(in.spacing+"\n", "%gx%gx%g\n", &scan.Spacing.X, &scan.Spacing.Y, &scan.Spacing.Z); err != nil {
			return nil, fmt.Errorf("-spacing is %q; write it as 0.7x0.7x2.5", in.spacing)
		}
	}
	return scan, err
}

func (in *input) readRaw() (*volume.Scan, error) {
	var nx, ny, nz int
	if _, err := fmt.Sscanf(in.raw+"\n", "%dx%dx%d\n", &nx, &ny, &nz); err != nil {
		return nil, fmt.Errorf("-raw is %q; write it as 256x256x128", in.raw)
	}
	read, ok := map[string]func(io.Reader, int, int, int, binary.ByteOrder) (*volume.Scan, error){
		"uint8": volume.ReadRaw[uint8], "int16": volume.ReadRaw[int16], "uint16": volume.ReadRaw[uint16], "float32": volume.ReadRaw[float32],
	}[in.voxel]
	if !ok {
		return nil, fmt.Errorf("-type is %q; it must be uint8, int16, uint16 or float32", in.voxel)
	}
	file, err := os.Open(in.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if in.bigEndian {
		return read(file, nx, ny, nz, binary.BigEndian)
	}
	return read(file, nx, ny, nz, binary.LittleEndian)
}
