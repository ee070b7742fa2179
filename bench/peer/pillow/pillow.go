// Package pillow holds the script that resizes images with Pillow, which uses one thread.
package pillow

import _ "embed"

// Script is a peer for package python. Its job is resize(pixels, width, height, to_width, to_height, how).
//
//go:embed peer.py
var Script string
