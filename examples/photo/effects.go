package main

import (
	"errors"
	"fmt"
	"image"
	"math"
	"time"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/conv"
	"github.com/throughput/throughput/vec"
)

const effects = "thumbnail, blur, sharpen, denoise, brighten or edges"

type level interface{ uint8 | uint16 }

func apply[T level](photo image.Image, o options) (image.Image, error) {
	src, err := conv.FromImage[T](photo)
	if err != nil {
		return nil, err
	}
	width, height, channels := src.Width, src.Height, src.Channels
	switch longer := max(width, height); {
	case o.effect == "thumbnail" && o.size < 1:
		return nil, fmt.Errorf("-size is %d, below 1", o.size)
	case o.effect == "thumbnail" && o.size < longer:
		shrunk := func(side int) int { return max(int(math.Round(float64(side)*float64(o.size)/float64(longer))), 1) }
		width, height = shrunk(width), shrunk(height)
	case o.effect == "edges":
		channels = 1
	}
	dst, err := conv.NewImage[T](width, height, channels)
	if err != nil {
		return nil, err
	}
	start, sigma := time.Now(), math.Max(float64(o.radius)/2, 0.5)
	switch o.effect {
	case "thumbnail":
		err = conv.Resize(dst, src, conv.Lanczos)
	case "blur":
		err = conv.Gaussian(dst, src, o.radius, sigma, conv.Mirror)
	case "sharpen":
		err = conv.Filter(dst, src, conv.Sharpen(), conv.Mirror)
	case "denoise":
		// Differences add up over the colour channels.
		sigmaRange := o.noise * float64(^T(0)) / 255 * float64(min(src.Channels, 3))
		err = conv.Bilateral(dst, src, o.radius, sigma, sigmaRange, conv.Mirror)
	case "brighten":
		err = brighten(dst, src, o.gamma)
	case "edges":
		err = edges(dst, src)
	default:
		err = fmt.Errorf("the effect %q is not %s", o.effect, effects)
	}
	if err != nil {
		return nil, err
	}
	fmt.Printf("%s of %d×%d took %v on %v\n", o.effect, src.Width, src.Height, time.Since(start).Round(time.Microsecond), backend.Default())
	return conv.ToImage(dst)
}

// brighten gives each channel a table: a gamma curve for the colours, and for alpha one that changes nothing.
func brighten[T level](dst, src conv.Image[T], gamma float64) error {
	if !(gamma > 0) {
		return fmt.Errorf("-gamma is %v, which is not positive", gamma)
	}
	white, exponents := float64(^T(0)), []float64{1 / gamma, 1 / gamma, 1 / gamma, 1}
	var tables []T
	for _, exponent := range exponents[:src.Channels] {
		for i := 0.0; i <= white; i++ {
			tables = append(tables, T(math.Round(white*math.Pow(i/white, exponent))))
		}
	}
	if err := conv.Lookup(dst, src, tables); err != nil || src.Channels < 4 {
		return err
	}
	// The colours are premultiplied, but the curve is for straight ones, so translucent pixels are done again.
	for i := 0; i < len(src.Pix); i += 4 {
		if opacity := float64(src.Pix[i+3]) / white; opacity > 0 && opacity < 1 {
			for c := i; c < i+3; c++ {
				straight := min(math.Round(float64(src.Pix[c])/opacity), white)
				dst.Pix[c] = T(math.Round(float64(tables[int(straight)]) * opacity))
			}
		}
	}
	return nil
}

// edges draws the size of the gradient. It works in grey, which has no alpha to lose, and in floats, which keep signs.
func edges[T level](dst, src conv.Image[T]) error {
	grey, errGrey := conv.NewImage[float32](src.Width, src.Height, 1)
	dx, errX := conv.NewImage[float32](src.Width, src.Height, 1)
	dy, errY := conv.NewImage[float32](src.Width, src.Height, 1)
	if err := errors.Join(errGrey, errX, errY); err != nil {
		return err
	}
	const gain = 4 // of Sobel's weights, at a step
	return errors.Join(
		conv.Convert(grey, src, 1),
		conv.Filter(dx, grey, conv.SobelX(), conv.Mirror),
		conv.Filter(dy, grey, conv.SobelY(), conv.Mirror),
		vec.Zip(dx.Pix, dx.Pix, dy.Pix, vec.Hypot),
		conv.Convert(dst, dx, 1.0/gain))
}
