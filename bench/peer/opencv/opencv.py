"""OpenCV's filters, each into an image that it keeps, and its histogram."""

import timeit

import cv2
import numpy

# The order is that of package conv's borders.
BORDERS = [cv2.BORDER_REFLECT_101, cv2.BORDER_REFLECT, cv2.BORDER_REPLICATE, cv2.BORDER_WRAP, cv2.BORDER_CONSTANT]
HAS_IPP = cv2.ipp.useIPP()


def version():
    ipp = f"with {cv2.ipp.getIppVersion()} where that is faster" if HAS_IPP else "without IPP"
    return f"OpenCV {cv2.__version__}, {ipp}"


def images(pixels, width, height, threads):
    cv2.setNumThreads(threads)
    src = pixels.reshape(height, width, -1).copy()  # into NumPy's own memory, which has huge pages
    return src, numpy.empty_like(src)


def fastest(call):
    """Leaves IPP on or off, whichever suits the call."""

    def seconds(ipp):
        cv2.ipp.setUseIPP(ipp)
        first = timeit.timeit(call, number=1)
        return first if first > 0.1 else min(timeit.repeat(call, number=1, repeat=3))

    cv2.ipp.setUseIPP(HAS_IPP and seconds(True) <= seconds(False))
    return call


def weighted(weights, columns, border, **image):
    src, dst = images(**image)
    kernel = weights.reshape(-1, columns)
    return fastest(lambda: cv2.filter2D(src, -1, kernel, dst=dst, borderType=BORDERS[border]))


def gaussian(radius, sigma, border, **image):
    src, dst = images(**image)
    return fastest(lambda: cv2.GaussianBlur(src, (2 * radius + 1,) * 2, sigma, dst=dst, borderType=BORDERS[border]))


def box(radius, border, **image):
    src, dst = images(**image)
    return fastest(lambda: cv2.blur(src, (2 * radius + 1,) * 2, dst=dst, borderType=BORDERS[border]))


def bilateral(radius, sigma_space, sigma_range, border, **image):
    src, dst = images(**image)
    return fastest(lambda: cv2.bilateralFilter(src, 2 * radius + 1, sigma_range, sigma_space, dst=dst, borderType=BORDERS[border]))


def count(channel, **image):
    """The counts are floats, which are exact up to 2**24."""
    src, _ = images(**image)
    return fastest(lambda: cv2.calcHist([src], [channel], None, [256], [0, 256]))


def shrink(to_width, to_height, **image):
    """INTER_AREA is the only interpolation of OpenCV's that does not alias when it shrinks."""
    src, _ = images(**image)
    dst = numpy.empty((to_height, to_width, src.shape[2]), src.dtype)
    return fastest(lambda: cv2.resize(src, (to_width, to_height), dst=dst, interpolation=cv2.INTER_AREA))
