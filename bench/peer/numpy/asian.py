"""An arithmetic Asian call in float64, as whole-array operations in place."""

import math

import numpy


def version():
    return f"NumPy {numpy.__version__}"


def asian(spot, strike, rate, dividend, volatility, steps, paths):
    random = numpy.random.Generator(numpy.random.SFC64(1))  # the fastest of its generators
    drift = (rate - dividend - volatility**2 / 2) / steps
    diffusion = volatility / math.sqrt(steps)

    def price():
        x, total, work = numpy.zeros(paths), numpy.zeros(paths), numpy.empty(paths)
        for _ in range(steps):
            random.standard_normal(out=work)
            work *= diffusion
            work += drift
            x += work
            total += numpy.exp(x, out=work)
        paid = math.exp(-rate) * numpy.maximum(total * (spot / steps) - strike, 0)
        return numpy.array([paid.mean(), paid.std() / math.sqrt(paths)])

    return price
