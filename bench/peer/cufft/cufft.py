"""cuFFT through CuPy's bare plans, which allocate nothing in a call."""

import cupy
from cupy.cuda import cufft
from cupyx.scipy.fft import get_fft_plan


def version():
    device = cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()
    return f"cuFFT {cufft.getVersion()} through CuPy {cupy.__version__}, on {device}"


def synchronize():
    cupy.cuda.runtime.deviceSynchronize()


def fft(x, shape):
    x = cupy.asarray(x).reshape(-1, *shape.tolist())
    real = x.dtype.kind == "f"
    bins = shape[-1] // 2 + 1 if real else shape[-1]
    spectra = cupy.empty((*x.shape[:-1], int(bins)), cupy.result_type(x, cupy.complex64))
    plan = get_fft_plan(x, axes=tuple(range(1, x.ndim)), value_type="R2C" if real else "C2C")

    def run():
        plan.fft(x, spectra, cufft.CUFFT_FORWARD)
        return spectra

    return run
