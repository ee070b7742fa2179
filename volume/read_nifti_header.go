package volume

import (
	"bytes"
	"encoding/binary"
	"io"
)

const nifti1Size, nifti2Size = 348, 540

// nifti1 is the header of NIfTI-1, as nifti1.h defines it.
type nifti1 struct {
	_                [40]byte
	Dim              [8]int16
	_                [12]byte
	Intent, Datatype int16
	_                [4]byte
	Pixdim           [8]float32
	Offset           float32
	Slope, Intercept float32
	_                [132]byte
	QForm, SForm     int16
	Quaternion       [3]float32
	QOffset          [3]float32
	Rows             [3][4]float32
	_                [16]byte
	Magic            [4]byte
}

// nifti2 is the header of NIfTI-2, as nifti2.h defines it.
type nifti2 struct {
	_                [4]byte
	Magic            [4]byte
	_                [4]byte
	Datatype         int16
	_                [2]byte
	Dim              [8]int64
	_                [24]byte
	Pixdim           [8]float64
	Offset           int64
	Slope, Intercept float64
	_                [152]byte
	QForm, SForm     int32
	Quaternion       [3]float64
	QOffset          [3]float64
	Rows             [3][4]float64
	_                [8]byte
	Intent           int32
	_                [32]byte
}

// A niftiHeader is either version's, in the fields of the second.
type niftiHeader struct {
	nifti2
	Offset   float64 // the first version's is a float, which may be no number
	size     int64
	order    binary.ByteOrder
	detached bool // the voxels are in an .img file
}

func readNIfTIHeader(src *source) (*niftiHeader, error) {
	const dicomMagicAt = 128
	start, err := src.Peek(dicomMagicAt + 4)
	if err != nil && err != io.EOF && err != io.ErrUnexpectedEOF {
		return nil, damaged("the header", err)
	}
	var h niftiHeader
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if len(start) >= 4 && (order.Uint32(start) == nifti1Size || order.Uint32(start) == nifti2Size) {
			h.order, h.size = order, int64(order.Uint32(start))
		}
	}
	switch {
	case len(start) == 0:
		return nil, truncated("it is empty")
	case h.size == nifti1Size:
		var first nifti1
		err = binary.Read(src, h.order, &first)
		h.widen(&first)
	case h.size == nifti2Size:
		err = binary.Read(src, h.order, &h.nifti2)
		h.Offset = float64(h.nifti2.Offset)
	case bytes.HasSuffix(start, []byte("DICM")):
		return nil, unsupported("this is DICOM; convert the series to NIfTI or NRRD")
	default:
		return nil, invalid("this is neither NIfTI nor NRRD: it starts with %q", start[:min(len(start), 8)])
	}
	if err != nil {
		return nil, damaged("the header", err)
	}
	switch string(h.Magic[:]) {
	case "n+1\x00", "n+2\x00":
	case "ni1\x00", "ni2\x00":
		h.detached = true
	default:
		return nil, unsupported("the header lacks NIfTI's magic, as those of Analyze 7.5 do; save it as NIfTI")
	}
	return &h, nil
}

// widen copies the fields of the first version.
func (h *niftiHeader) widen(first *nifti1) {
	h.Magic, h.Datatype, h.Intent = first.Magic, first.Datatype, int32(first.Intent)
	h.Offset, h.Slope, h.Intercept = float64(first.Offset), float64(first.Slope), float64(first.Intercept)
	h.QForm, h.SForm = int32(first.QForm), int32(first.SForm)
	for i := range h.Dim {
		h.Dim[i], h.Pixdim[i] = int64(first.Dim[i]), float64(first.Pixdim[i])
	}
	for i, row := range first.Rows {
		h.Quaternion[i], h.QOffset[i] = float64(first.Quaternion[i]), float64(first.QOffset[i])
		for j, x := range row {
			h.Rows[i][j] = float64(x)
		}
	}
}
