"""NumPy's sort, which is vectorised from version 2."""

import os
import re

# Its AVX-512 sort compresses into memory, which Zen 4 does in microcode. There its AVX2 sort is much the faster.
with open("/proc/cpuinfo") as info:
    ZEN4 = re.search(r"AuthenticAMD\ncpu family\s*: 25\n", info.read())
if ZEN4:
    os.environ["NPY_DISABLE_CPU_FEATURES"] = "X86_V4 AVX512_ICL AVX512_SPR"

import numpy


def version():
    if int(numpy.__version__.split(".")[0]) < 2:
        raise ImportError(f"NumPy is {numpy.__version__}, and its fast sorts came with 2.0")
    return f"NumPy {numpy.__version__}" + (", held to AVX2" if ZEN4 else "")


def sort(keys, n):
    keys = keys.reshape(-1, n)
    work = keys.copy()

    def run():
        work.sort(axis=1)
        return work

    run.reset = lambda: numpy.copyto(work, keys)
    return run
