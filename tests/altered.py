"""Copies and spoiled versions of a picture. Each takes RGB pixels and a random generator."""

import cv2
import numpy as np
from PIL import Image

from coms_viz.data import images


def cropped(pixels, random, width, height):
    """A window with these shares of the sides, anywhere."""
    rows, columns = round(pixels.shape[0] * height), round(pixels.shape[1] * width)
    top = random.integers(pixels.shape[0] - rows + 1)
    left = random.integers(pixels.shape[1] - columns + 1)
    return pixels[top : top + rows, left : left + columns]


def turned(pixels, random, degrees=15):
    angle, whole = degrees * random.choice([-1, 1]), bool(random.integers(2))
    return np.asarray(Image.fromarray(pixels).rotate(angle, Image.Resampling.BICUBIC, whole))


def exposed(pixels, gain, gamma=1.0):
    return np.uint8(np.clip(255 * gain * (pixels / 255) ** gamma, 0, 255).round())


def noisy(pixels, random, levels):
    return np.uint8(np.clip(pixels + random.normal(0, levels, pixels.shape), 0, 255).round())


def shaken(pixels, random):
    """A smear of 15 pixels on a picture 256 across, in any direction."""
    length = round(15 * _side(pixels) / 256) | 1
    line = np.zeros((length, length), np.float32)
    line[length // 2] = 1
    turn = cv2.getRotationMatrix2D((length // 2, length // 2), random.uniform(0, 180), 1)
    line = cv2.warpAffine(line, turn, line.shape)
    return noisy(cv2.filter2D(pixels, -1, line / line.sum()), random, 1)


def burst(pixels, random):
    """Five noisy frames at each of two exposures, from a camera held by hand."""
    return [
        noisy(exposed(cropped(pixels, random, 0.98, 0.98), gain), random, 6)
        for gain in (1, 0.55)
        for _ in range(5)
    ]


def augmented(pixels, random):
    """Six versions as a training pipeline makes them, without the original."""
    versions = []
    for _ in range(6):
        version = turned(pixels, random, random.uniform(0, 20))[:, :: random.choice([-1, 1])]
        version = cropped(version, random, *random.uniform(0.7, 0.95, 2))
        version = images.resize(np.ascontiguousarray(version), *pixels.shape[1::-1])
        versions.append(exposed(version, random.uniform(0.8, 1.2)))
    return versions


def _side(pixels):
    return np.sqrt(pixels.shape[0] * pixels.shape[1])


COPIES = {
    "half size": lambda p, _: images.rescale(p, 0.5),
    "JPEG quality 30": lambda p, _: images.decode(images.jpeg(p, 30)).pixels,
    "10% cropped around": lambda p, _: p[
        len(p) // 20 : -(len(p) // 20), p.shape[1] // 20 : -(p.shape[1] // 20)
    ],
    "10% cropped off two sides": lambda p, _: p[: -(len(p) // 10), p.shape[1] // 10 :],
    "toned": lambda p, random: exposed(p, random.uniform(0.8, 1.15), random.uniform(0.7, 1.4)),
    "made grey": lambda p, _: np.asarray(Image.fromarray(p).convert("L").convert("RGB")),
    "squeezed to a square": lambda p, _: images.resize(p, 224, 224),
    "mirrored": lambda p, _: p[:, ::-1],
    "flipped": lambda p, _: p[::-1],
    "quarter turns": lambda p, random: np.rot90(p, random.integers(1, 4)),
    "turned by 15°": turned,
    "cropped to half the area": lambda p, random: cropped(p, random, 0.5**0.5, 0.5**0.5),
}
FLAWS = {
    "motion blur": shaken,
    "defocus": lambda p, random: noisy(cv2.GaussianBlur(p, (0, 0), _side(p) / 128), random, 1),
    "underexposure": lambda p, _: exposed(p, 0.2),
    "overexposure": lambda p, _: cv2.convertScaleAbs(p, alpha=3, beta=60),
}
