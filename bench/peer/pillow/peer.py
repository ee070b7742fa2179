"""Pillow's resize."""

import PIL
from PIL import Image

# The order is that of package conv's interpolations.
FILTERS = [Image.Resampling.NEAREST, Image.Resampling.BILINEAR, Image.Resampling.BICUBIC, Image.Resampling.LANCZOS]

# RGBa is premultiplied. For RGBA, Pillow would also convert there and back in each call.
MODES = {("uint8", 1): "L", ("uint8", 3): "RGB", ("uint8", 4): "RGBa", ("float32", 1): "F"}


def version():
    return f"Pillow {PIL.__version__}"


def resize(pixels, width, height, to_width, to_height, how):
    src = Image.frombytes(MODES[pixels.dtype.name, pixels.size // (width * height)], (width, height), pixels.tobytes())
    return lambda: src.resize((to_width, to_height), FILTERS[how])
