package main

import (
	"slices"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/cluster"
	"github.com/throughput/throughput/gpu"
)

// openDevice gives each of a machine's ranks a GPU of its own, where there are several like the default one.
// Otherwise it returns nil, which is the default backend.
func openDevice(w *cluster.World) (*backend.Backend, error) {
	devices, err := gpu.Devices()
	if err != nil || len(devices) == 0 || backend.Default().String() != "opencl ("+devices[0].Name+")" {
		return nil, nil // the default backend needs no device, or says why it has none
	}
	name := devices[0].Name
	devices = slices.DeleteFunc(devices, func(d gpu.Device) bool { return d.Name != name })
	if index := w.LocalRank() % len(devices); index > 0 {
		return gpu.Open(gpu.Options{Name: name, Index: index})
	}
	return nil, nil
}
