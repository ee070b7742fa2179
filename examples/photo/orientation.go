package main

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
)

// orientation returns a JPEG's Exif orientation, or 0. A camera stores its pixels in the sensor's orientation, and
// this tag says how to rotate them.
func orientation(file []byte) int {
	const app1, startOfScan = 0xe1, 0xda
	rest, isJPEG := bytes.CutPrefix(file, []byte{0xff, 0xd8})
	for isJPEG && len(rest) >= 4 && rest[0] == 0xff && rest[1] != startOfScan {
		if rest[1] == 0xff { // padding
			rest = rest[1:]
			continue
		}
		end := 2 + int(binary.BigEndian.Uint16(rest[2:]))
		if end < 4 || end > len(rest) {
			break
		}
		if tiff, ok := bytes.CutPrefix(rest[4:end], []byte("Exif\x00\x00")); ok && rest[1] == app1 {
			return orientationTag(tiff)
		}
		rest = rest[end:]
	}
	return 0
}

// orientationTag looks in the first directory of a TIFF structure.
func orientationTag(tiff []byte) int {
	const tag, entrySize = 0x112, 12
	if len(tiff) < 8 {
		return 0
	}
	var order binary.ByteOrder = binary.BigEndian
	if tiff[0] == 'I' {
		order = binary.LittleEndian
	}
	directory := tiff[min(order.Uint32(tiff[4:]), uint32(len(tiff)-2)):]
	for n, entries := order.Uint16(directory), directory[2:]; n > 0 && len(entries) >= entrySize; n, entries = n-1, entries[entrySize:] {
		if order.Uint16(entries) == tag {
			return int(order.Uint16(entries[8:]))
		}
	}
	return 0
}

// upright returns m as a viewer shows it under an Exif orientation.
func upright(m image.Image, orientation int) image.Image {
	if orientation < 2 || orientation > 8 {
		return m
	}
	quarter := (orientation - 1) % 4
	return oriented{m, orientation >= 5, quarter == 1 || quarter == 2, quarter >= 2}
}

// An oriented is an image that is transposed and then flipped.
type oriented struct {
	image.Image
	transpose, flipX, flipY bool
}

func (t oriented) Bounds() image.Rectangle {
	size := t.Image.Bounds().Size()
	if t.transpose {
		size.X, size.Y = size.Y, size.X
	}
	return image.Rectangle{Max: size}
}

func (t oriented) At(x, y int) color.Color {
	size, origin := t.Bounds().Max, t.Image.Bounds().Min
	if t.flipX {
		x = size.X - 1 - x
	}
	if t.flipY {
		y = size.Y - 1 - y
	}
	if t.transpose {
		x, y = y, x
	}
	return t.Image.At(origin.X+x, origin.Y+y)
}
