//go:build opencl && !race

package opencl_test

const raceDetector = false
