"""NumPy's selections, which are vectorised from version 2."""

import numpy


def version():
    return f"NumPy {numpy.__version__}"


def topk(keys, rows, k, threads):
    keys = keys.reshape(rows, -1)

    def run():
        chosen = numpy.take_along_axis(keys, numpy.argpartition(keys, -k)[:, -k:], 1)
        chosen.sort()
        return chosen[:, ::-1]

    return run


def kth(keys, k):
    return lambda: numpy.partition(keys, k)[k]
