package main

import (
	"errors"
	"fmt"

	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/bench/peer/ospray"
	"github.com/throughput/throughput/internal/measure/phantom"
	"github.com/throughput/throughput/volume"
)

// osprayRows leaves out shading, in which the two renderers differ, so that their images can be compared.
func osprayRows(t *harness.Table) {
	for _, look := range []struct {
		name    string
		opacity float32
	}{{"solid", 0.6}, {"translucent", 0.05}} {
		row := harness.Row{Work: "rc phantom 256³ at 512², unshaded, " + look.name, Peer: "OSPRay", Where: harness.CPU, Unit: unit}
		t.Run(row, func(e *harness.Env) (harness.Pair, error) { return besideOSPRay(e, 256, 512, look.opacity) })
	}
}

func besideOSPRay(e *harness.Env, n, pixels int, opacity float32) (harness.Pair, error) {
	const (
		step      = 0.5
		clearUpTo = 80 // above the noise around the phantom
		leastPSNR = 45
	)
	transfer := make(volume.Transfer, 256)
	for i := range transfer {
		x := float32(max(i-clearUpTo, 0)) / (255 - clearUpTo)
		transfer[i] = volume.Point{Value: float32(i), R: 1, G: 0.3 + 0.7*x, B: x, Opacity: opacity * x}
	}
	voxels := phantom.Bytes(n)
	cube := subject{scan: func() (*volume.Scan, error) { return volume.FromSlice(voxels, n, n, n) }}
	ours, err := cube.open(e, e.Backend, volume.Options{Mode: volume.Unshaded, Transfer: transfer, Step: new(step)})
	if err != nil {
		return harness.Pair{}, err
	}
	ours.image = square(pixels)
	peer, err := ospray.New(e.Threads, voxels, n, transfer, ours.camera, step, pixels)
	if err != nil {
		return harness.Pair{}, err
	}
	e.Keep(peer)
	e.Describe(peer.Version())
	check := func() error {
		if err := errors.Join(ours.render(), peer.Render()); err != nil {
			return err
		}
		theirs := square(pixels)
		peer.Read(theirs)
		psnr := phantom.PSNR(ours.image.Pix, theirs.Pix)
		if psnr < leastPSNR {
			return fmt.Errorf("the image is %.1f dB from OSPRay's, want %d or more", psnr, leastPSNR)
		}
		e.Note(fmt.Sprintf("An image is %.0f dB from OSPRay's", psnr))
		return nil
	}
	return harness.Pair{Ours: harness.Loop(ours.render), Peer: harness.Loop(peer.Render), Amount: 1, Linger: ospray.Linger, Check: check}, nil
}
