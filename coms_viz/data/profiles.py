"""Colour profiles, applied so that every picture is sRGB."""

import hashlib
import io

import numpy as np
from PIL import Image

_LEVELS = np.arange(0, 256, 51, dtype=np.uint8)
_PROBE = np.stack(np.meshgrid(_LEVELS, _LEVELS, _LEVELS), axis=-1).reshape(1, -1, 3)
_srgb_digests: set[bytes] = set()  # most photos carry one of a few such profiles


def to_srgb(image: Image.Image, profile: object) -> Image.Image:
    """Convert an L, RGB or CMYK image. A profile that is damaged or does not fit is ignored."""
    if not profile or not isinstance(profile, bytes):
        return image
    digest = hashlib.sha256(profile).digest()
    if digest in _srgb_digests:
        return image
    from PIL import ImageCms

    try:
        screen = ImageCms.createProfile("sRGB")
        transform = ImageCms.buildTransform(io.BytesIO(profile), screen, image.mode, "RGB")
    except ImageCms.PyCMSError:
        return image
    if image.mode != "CMYK":
        probe = Image.fromarray(_PROBE).convert(image.mode)
        change = np.asarray(transform.apply(probe), int) - np.asarray(probe.convert("RGB"))
        if np.abs(change).mean() < 1:
            _srgb_digests.add(digest)
            return image
    return transform.apply(image)
