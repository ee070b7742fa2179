package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
)

// A sound is the mean of a file's channels, between -1 and 1.
type sound struct {
	samples []float32
	rate    int
}

// The format tags of a WAV file.
const (
	tagPCM        = 1
	tagFloat      = 3
	tagExtensible = 0xfffe // the real tag starts the sub-format, at byte 24
)

var le = binary.LittleEndian

// decodeWAV reads integer samples of 8 to 32 bits, and floats.
func decodeWAV(file []byte) (sound, error) {
	if len(file) < 12 || !slices.Contains([]string{"RIFF", "RF64", "BW64"}, string(file[:4])) || string(file[8:12]) != "WAVE" {
		return sound{}, errors.New("not a little-endian WAV file")
	}
	format, _ := chunk(file, "fmt ")
	data := sampleBytes(file)
	if len(format) < 16 {
		return sound{}, errors.New("no format chunk")
	}
	tag, channels, rate, size := le.Uint16(format), int(le.Uint16(format[2:])), le.Uint32(format[4:]), (int(le.Uint16(format[14:]))+7)/8
	if tag == tagExtensible && len(format) >= 26 {
		tag = le.Uint16(format[24:])
	}
	slot, skip := size, 0 // a sample's slot may be wider than the sample
	if block := int(le.Uint16(format[12:])); block > channels*size && channels > 0 && block%channels == 0 {
		slot = block / channels
		if tag == tagPCM && !inLowBytes(data, size, slot) {
			skip = slot - size
		}
	}
	decode := decoder(tag, size)
	switch {
	case decode == nil:
		return sound{}, fmt.Errorf("format %d with %d-byte samples is neither PCM nor floating point", tag, size)
	case channels == 0 || rate == 0 || rate > math.MaxInt32:
		return sound{}, fmt.Errorf("%d channels at %d Hz make no sound", channels, rate)
	case len(data) < channels*slot:
		return sound{}, errors.New("no samples")
	}

	samples := make([]float32, len(data)/(channels*slot))
	for i := range len(samples) * channels {
		samples[i/channels] += decode(data[i*slot+skip:]) / float32(channels)
	}
	return sound{samples, int(rate)}, nil
}

// inLowBytes reports whether samples lie in the low bytes of their slots, as ALSA records them. The format puts them
// in the high bytes, and zeros below.
func inLowBytes(data []byte, size, slot int) bool {
	for sample := range slices.Chunk(data, slot) {
		if len(sample) == slot && slices.Max(sample[:slot-size]) != 0 {
			return true
		}
	}
	return false
}

// sampleBytes returns the body of the data chunk, whose header may not hold its size.
func sampleBytes(file []byte) []byte {
	data, start := chunk(file, "data")
	if data == nil {
		return nil
	}
	rest := file[start:]
	if sizes, _ := chunk(file, "ds64"); len(sizes) >= 16 && le.Uint64(sizes[8:]) > 0 { // RF64 and BW64
		return rest[:min(le.Uint64(sizes[8:]), uint64(len(rest)))]
	}
	// A recorder that was cut off leaves the header of an empty file before its samples.
	if total := le.Uint32(file[4:]); len(data) == 0 && (int64(total)+8 <= int64(start) || total == math.MaxUint32) {
		return rest
	}
	return data
}

// chunk returns the body of the named chunk, and where it starts. A recorder that streams cannot know
// the size, and writes a larger one, so a chunk ends with the file at the latest.
func chunk(file []byte, name string) (body []byte, start int) {
	for chunks := file[12:]; len(chunks) >= 8; {
		rest := chunks[8:]
		size := int(min(int64(le.Uint32(chunks[4:])), int64(len(rest))))
		if string(chunks[:4]) == name {
			return rest[:size], len(file) - len(rest)
		}
		chunks = rest[min(size+size%2, len(rest)):]
	}
	return nil, 0
}

// decoder returns the function that reads one sample, or nil.
func decoder(tag uint16, size int) func([]byte) float32 {
	switch {
	case tag == tagFloat && size == 4:
		return func(b []byte) float32 { return math.Float32frombits(le.Uint32(b)) }
	case tag == tagFloat && size == 8:
		return func(b []byte) float32 { return float32(math.Float64frombits(le.Uint64(b))) }
	case tag == tagPCM && size == 1:
		return func(b []byte) float32 { return float32(b[0])/128 - 1 }
	case tag == tagPCM && size >= 2 && size <= 4:
		return func(b []byte) float32 {
			var word [4]byte
			copy(word[4-size:], b)
			return float32(int32(le.Uint32(word[:]))) / (1 << 31)
		}
	}
	return nil
}
