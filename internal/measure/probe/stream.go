package probe

import (
	"context"
	"io"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/conv"
	"github.com/throughput/throughput/gpu"
	"github.com/throughput/throughput/internal/machine"
)

// margin is the frames at each end of a stream that are not timed, while its lanes fill and drain.
const margin = 4

// Steady returns the time that so many frames take in the middle of a stream. Each frame's first element is its
// number, up to 255, and the rest are left as they are: the time is the device's, not that of a camera.
// If check is not nil, it sees every result.
func Steady[In uint8 | float32, Out any](p *gpu.Pipeline[In, Out], frames int, check func(n int, result []Out) error) (time.Duration, error) {
	var start machine.Instant
	var took time.Duration
	err := p.Run(context.Background(), func(_ context.Context, n int, frame []In) error {
		if n > frames+2*margin {
			return io.EOF
		}
		frame[0] = In(uint8(n))
		return nil
	}, func(n int, result []Out) error {
		switch n {
		case margin:
			start = machine.Now()
		case margin + frames:
			took = machine.Since(start)
		}
		if check != nil {
			return check(n, result)
		}
		return nil
	})
	return took, err
}

// Gray returns pixels as an image of one channel.
func Gray(pix backend.Buffer[uint8], width, height int) conv.ImageBuffer[uint8] {
	return conv.ImageBuffer[uint8]{Pix: pix, Width: width, Height: height, Channels: 1, Stride: width}
}

// Mode returns the time of a frame that is uploaded, blurred and downloaded by a warm pipeline, and the mode in use.
func Mode(b *backend.Backend, mode gpu.Mode, width, height int) (time.Duration, gpu.Mode, error) {
	const frames = 24
	p, err := gpu.NewPipelineOn(b, width*height, width*height, func(b *backend.Backend) (gpu.Stage[uint8, uint8], error) {
		return func(_ context.Context, _ int, dst, src backend.Buffer[uint8]) error {
			return conv.GaussianOn(b, Gray(dst, width, height), Gray(src, width, height), 3, 1, conv.Mirror)
		}, nil
	}, gpu.PipelineOptions{Mode: mode})
	if err != nil {
		return 0, mode, err
	}
	defer p.Close()
	took, err := Steady(p, frames, nil)
	return took / frames, p.Mode(), err
}
