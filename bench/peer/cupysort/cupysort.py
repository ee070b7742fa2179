"""CuPy's sort, which copies the keys and gives them to Thrust's radix sort."""

import cupy


def version():
    device = cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()
    return f"CuPy {cupy.__version__} on {device}"


def synchronize():
    cupy.cuda.runtime.deviceSynchronize()


def sort(keys):
    keys = cupy.asarray(keys)
    return lambda: cupy.sort(keys)


def argsort(keys):
    keys = cupy.asarray(keys)
    return lambda: cupy.argsort(keys)
