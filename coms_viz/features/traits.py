"""Traits: what anyone can see in a picture and name, such as its brightness or its grain.

Each is a weighted sum over a map of the picture, so that it can be painted back onto it.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from coms_viz.arrays import Array, Matrix, Pixels, Vector
from coms_viz.data import images

VERSION = 1  # rises when a trait's value changes, since saved models hold some
_AREA, _CELL = 256**2, 8
_TAIL = 0.1  # the share of cells that count as shadows, highlights or flat


@dataclass(frozen=True)
class Trait:
    name: str
    topic: str  # traits of one topic tell one story, and the first is the plainest
    field: str
    region: str
    low: str  # what is said of a group that has less of it, with {} for the group
    high: str


def _plain(name: str, topic: str, field: str, low: str, high: str, region: str = "all") -> Trait:
    return Trait(name, topic, field, region, f"{{}} {low}", f"{{}} {high}")


def _within(name: str, topic: str, field: str, region: str, words: str) -> Trait:
    low, high = _ENDS[field]
    return Trait(name, topic, field, region, *(words.replace("*", end) for end in (low, high)))


_ENDS = {
    "light": ("darker", "brighter"),
    "red": ("greener", "redder"),
    "yellow": ("bluer", "yellower"),
    "edges": ("plainer", "busier"),
}
_SHADOWS, _HIGHLIGHTS = "{} has * shadows", "{} has * highlights"
_UPPER = "{} is * in the upper part, relative to the lower"
_CENTRE = "{} is * in the centre, relative to the rim"
_BRIGHT = "{} is * in its bright parts, relative to its dark ones"
TRAITS = (
    _plain("brightness", "light", "stops", "is darker", "is brighter"),
    _within("brightness of the shadows", "light", "light", "shadows", _SHADOWS),
    _within("brightness of the highlights", "light", "light", "highlights", _HIGHLIGHTS),
    _plain("green to red", "red", "red", "is greener", "is redder"),
    _within("green to red in the shadows", "red", "red", "shadows", _SHADOWS),
    _plain("blue to yellow", "yellow", "yellow", "is bluer", "is yellower"),
    _within("blue to yellow in the shadows", "yellow", "yellow", "shadows", _SHADOWS),
    _plain("saturation", "saturation", "saturation", "is less colourful", "is more colourful"),
    _plain("contrast", "contrast", "contrast", "has less contrast", "has more contrast"),
    _plain(
        "fine detail",
        "detail",
        "fine",
        "is blurrier, with less fine detail",
        "is sharper, with more fine detail",
        "edges",
    ),
    _plain("grain", "detail", "grain", "is smoother, with less noise", "has more noise", "flat"),
    _plain("JPEG blocks", "detail", "blocks", "shows fewer JPEG blocks", "shows more JPEG blocks"),
    _plain("edges and texture", "edges", "edges", "is plainer", "is busier, with more texture"),
    _plain(
        "level to upright edges",
        "upright",
        "upright",
        "has more level edges",
        "has more upright edges",
        "edges",
    ),
    _within("brighter above", "light above", "light", "upper", _UPPER),
    _within("redder above", "red above", "red", "upper", _UPPER),
    _within("yellower above", "yellow above", "yellow", "upper", _UPPER),
    _within("busier above", "edges above", "edges", "upper", _UPPER),
    _within("brighter in the centre", "light within", "light", "centre", _CENTRE),
    _within("busier in the centre", "edges within", "edges", "centre", _CENTRE),
    _within("yellower where bright", "yellow by light", "yellow", "bright", _BRIGHT),
    _plain("megapixels", "size", "", "has smaller pictures", "has larger pictures"),
    _plain("width over height", "shape", "", "has narrower pictures", "has wider pictures"),
)


def measure_traits(picture: images.Picture) -> Vector:
    """The value of each of TRAITS."""
    fields = _fields(picture.pixels)
    regions = _regions(fields)
    width, height = picture.full_size
    seen = [np.vdot(regions[t.region], fields[t.field]) for t in TRAITS if t.field]
    # Rounded, so that a grey picture's colour is a tie and not the noise of a sum.
    return np.r_[np.round(seen, 3), width * height / 1e6, width / height].astype(np.float32)


def trait_map(pixels: Pixels, trait: Trait, usual: float) -> Matrix:
    """What each cell adds to a picture's trait. It sums to the trait's excess over `usual`."""
    fields = _fields(pixels)
    field, weights = fields[trait.field], _regions(fields)[trait.region]
    if weights.min() < 0:
        field = field - field.mean()
    return weights * field - usual * np.abs(weights) / np.abs(weights).sum()


def _fields(pixels: Pixels) -> dict[str, Matrix]:
    small = images.to_area(pixels, _AREA, multiple=_CELL, least=4 * _CELL)
    size = small.shape[1] // _CELL, small.shape[0] // _CELL

    def pooled(values: Array) -> Array:
        return cv2.resize(values, size, interpolation=cv2.INTER_AREA)

    colours = pooled(small)
    light = cv2.cvtColor(colours, cv2.COLOR_RGB2Lab)[..., 0] / np.float32(2.55)
    red, green, blue = cv2.split(colours.astype(np.float32))
    grey = images.grey(small)
    grey /= grey.mean() + 0.01  # so that a darker picture is not also a plainer one
    soft = cv2.GaussianBlur(grey, (5, 5), 0)
    fine = pooled(np.abs(grey - soft))
    across, down = (pooled(np.abs(cv2.Sobel(soft, -1, *d, ksize=1))) for d in ((1, 0), (0, 1)))
    edges = across + down + 1e-3
    return {
        "light": light,
        "stops": np.log2((light + 2) / 102),  # below white; a change of exposure shifts all alike
        "red": red - green,  # in Lab, more blue would count as redder too
        "yellow": (red + green) / 2 - blue,
        "saturation": cv2.cvtColor(colours, cv2.COLOR_RGB2HSV)[..., 1] / 2.55,
        "contrast": 100 * np.abs(light - light.mean()) / (light.mean() + 1),
        "fine": 100 * fine / edges,
        "grain": 100 * fine,
        "edges": 100 * edges,
        "upright": 100 * (across - down) / edges,
        "blocks": pooled(_blocks(pixels)),
    }


def _blocks(pixels: Pixels) -> Matrix:
    """How much larger the steps are between JPEG's blocks of eight columns than inside them."""
    green = pixels[:, : pixels.shape[1] // 8 * 8, 1]
    if green.shape[1] < 16:
        return np.zeros((1, 1), np.float32)
    between, inside = (
        cv2.blur(cv2.absdiff(green[:, at:-8:8], green[:, at + 1 : -7 : 8]) * np.float32(1), (1, 8))
        for at in (7, 3)
    )
    return 100 * (between - inside) / (between + inside + 1)


def _regions(fields: dict[str, Matrix]) -> dict[str, Matrix]:
    """Weights that sum to one or, where two parts are set against each other, to zero."""
    light, edges = fields["light"], fields["edges"]
    y, x = (np.abs(np.linspace(-1, 1, side)) for side in light.shape)
    upper = np.broadcast_to(np.arange(len(y))[:, None] < len(y) / 2, light.shape)
    centre = np.maximum(y[:, None], x) < 0.6

    def share(weights: Array) -> Matrix:
        return weights / weights.sum()

    def lowest(values: Matrix, part: float = _TAIL) -> Matrix:
        place = int(part * values.size)
        return share(values <= np.partition(values, place, axis=None)[place])

    return {
        "all": share(np.ones(light.shape)),
        "edges": share(edges),
        "flat": lowest(edges),
        "shadows": lowest(light),
        "highlights": lowest(-light),
        "upper": share(upper) - share(~upper),
        "centre": share(centre) - share(~centre),
        "bright": lowest(-light, 1 / 3) - lowest(light, 1 / 3),
    }
