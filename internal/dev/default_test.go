package dev

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"

	"github.com/throughput/throughput/internal/opencl"
	"github.com/throughput/throughput/internal/opencl/cl"
)

func TestNoDevice(t *testing.T) {
	if _, err := opencl.Devices(); err != nil {
		t.Skip(err)
	}
	for _, fault := range []struct {
		f      cl.Func
		status cl.Status
		text   string
	}{
		{cl.LoadLibrary, cl.DeviceNotAvailable, "loading the OpenCL library"},
		{cl.GetPlatformIDs, cl.PlatformNotFound, "no OpenCL platform is installed"},
		{cl.GetDeviceIDs, cl.DeviceNotFound, "no OpenCL platform has a device"},
		{cl.CreateCommandQueue, cl.OutOfHostMemory, "CL_OUT_OF_HOST_MEMORY"},
	} {
		var log bytes.Buffer
		previous, restore := slog.Default(), cl.Intercept(func(f cl.Func) cl.Status {
			if f == fault.f {
				return fault.status
			}
			return cl.Success
		})
		slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
		wantError(t, openDefault("opencl").Sync(), ErrUnavailable, fault.text)
		if h := openDefault(""); h.Kind() != Tuned || strings.Count(log.String(), fault.text) != 1 {
			t.Errorf("the default is %v, and the log holds %q", h, &log)
		}
		slog.SetDefault(previous)
		restore()
	}
}

func TestDefaultSaysWhenItIsNoGPU(t *testing.T) {
	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	h := openDefault("")
	if h.Kind() != Device {
		t.Skip("there is no OpenCL device")
	}
	defer h.device.Close()
	if said := strings.Count(log.String(), "no GPU") == 1; said == h.Info().GPU {
		t.Errorf("the default is %v, and the log holds %q", h, &log)
	}
}
