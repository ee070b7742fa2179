"""SciPy's overlap-add convolution, in the precision of its input."""

import scipy
import scipy.fft
import scipy.signal


def version():
    return f"SciPy {scipy.__version__}"


def oaconvolve(signal, taps, threads):
    signal = signal.copy()  # into NumPy's own memory, which has huge pages

    def run():
        with scipy.fft.set_workers(threads):
            return scipy.signal.oaconvolve(signal, taps)[: len(signal)]

    return run
