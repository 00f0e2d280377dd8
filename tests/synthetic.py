"""Different pictures that have much in common. Each maker takes a generator and a class number."""

import string

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tests.altered import noisy
from tests.pictures import photo


def document(random, kind):
    """A ruled form with a few lines filled in. Each class has its own form."""
    page = Image.new("RGB", (850, 1100), "white")
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(18)
    title = ("INVOICE", "RECEIPT", "ORDER", "CREDIT NOTE")[kind % 4]
    pen.text((60 + 90 * kind, 50), title, "navy", ImageFont.load_default(48))
    rules = range(260, 960, 44 + 9 * kind)
    for y in rules:
        pen.line((60, y, 790, y), "black")
    for x in (60, 480 + 30 * kind, 660, 790):
        pen.line((x, rules[0], x, rules[-1]), "black")
    for y in rules[: random.integers(1, 9)]:
        letters = random.choice(list(string.ascii_lowercase + "    "), random.integers(5, 35))
        pen.text((70, y + 12), "".join(letters), "black", font)
        pen.text((680, y + 12), str(random.integers(5, 9999)), "black", font)
    return np.asarray(page)


def drawing(random, kind):
    """Strokes inside a frame, around a polygon that gives the class."""
    page = np.full((256, 256, 3), 255, np.uint8)
    cv2.rectangle(page, (6, 6), (249, 249), 0, 2)
    angles = np.arange(3 + kind) * 2 * np.pi / (3 + kind)
    corners = 128 + 80 * np.c_[np.sin(angles), -np.cos(angles)]
    cv2.polylines(page, [np.int32(corners + random.normal(0, 5, corners.shape))], True, 0, 2, 16)
    for _ in range(random.integers(2, 6)):
        steps = random.normal(0, 16, (6, 2)).cumsum(axis=0) + random.uniform(70, 186, 2)
        cv2.polylines(page, [np.int32(steps)], False, 0, 2, cv2.LINE_AA)
    return page


def symbols():
    """Letters and digits, among them b, d, p and q, and 6 and 9, which turn into each other."""
    for letter in "bdpq69nuMWNZ38BEFPRCGOQ0<>()[]/\\":
        page = Image.new("RGB", (64, 64), "white")
        ImageDraw.Draw(page).text((32, 32), letter, "black", ImageFont.load_default(44), "mm")
        yield np.asarray(page)


def digit(random, kind):
    """A wobbly digit of 28 pixels, white on black, as if written by hand."""
    page = np.zeros((112, 112, 3), np.uint8)
    cv2.putText(page, "1076"[kind], (28, 88), cv2.FONT_HERSHEY_SIMPLEX, 3, (255, 255, 255), 2)
    page = cv2.dilate(page, np.ones(random.integers(1, 7, 2), np.uint8))
    bend = cv2.resize(random.normal(0, 4, (4, 4, 2)).astype(np.float32), (112, 112))
    grid = np.moveaxis(np.indices((112, 112), np.float32)[::-1], 0, -1)
    page = cv2.remap(page, grid + bend, None, cv2.INTER_LINEAR)
    return cv2.resize(page, (28, 28), interpolation=cv2.INTER_AREA)


def product(random, kind):
    """A small box with its own label, on the one backdrop of a studio."""
    scene = photo(40, (320, 240)).copy()
    width, height = random.integers(36, 56) + 12 * kind, random.integers(80, 100) - 12 * kind
    left, top = 160 - width // 2, 170 - height
    label = np.uint8(random.integers(0, 256, (2 + kind, 3, 3)))
    scene[top:170, left : left + width] = cv2.resize(label, (width, height), interpolation=0)
    return noisy(scene, random, 2)


def aerial(random, kind):
    """Fields, roads and roofs from above. The class sets how small the fields are."""
    y, x = np.indices((256, 256))
    sites = random.uniform(0, 256, (4 * 2**kind, 2, 1, 1))
    field = (abs(y - sites[:, 0]) + abs(x - sites[:, 1])).argmin(axis=0)
    crops = random.uniform(0.6, 1.4, (len(sites), 1)) * random.normal(
        (105, 115, 80), 8, (len(sites), 3)
    )
    ground = crops[field] + 14 * _grain(random, 1) + 40 * _grain(random, 4)
    ground = np.uint8(ground.clip(0, 255))
    for ends in random.integers(0, 256, (kind, 2)).tolist():
        cv2.line(ground, (0, ends[0]), (255, ends[1]), (170, 170, 165), 2, cv2.LINE_AA)
    for left, top in random.integers(0, 248, (6 * kind, 2)).tolist():
        ground[top : top + 5, left : left + 7] = random.integers(120, 230)
    return ground


def machine_part(random, kind):
    """A washer in a jig, on black. Parts differ in their grain, a scratch and their place."""
    shape = np.zeros((256, 256), np.uint8)
    centre = 128 + random.normal(0, 1.5, 2)
    cv2.circle(shape, np.int32(centre), 84, 255, -1, cv2.LINE_AA)
    cv2.circle(shape, np.int32(centre), 26, 0, -1, cv2.LINE_AA)
    for angle in np.arange(3 + kind) * 2 * np.pi / (3 + kind):
        hole = centre + 56 * np.array([np.cos(angle), np.sin(angle)])
        cv2.circle(shape, np.int32(hole), 9, 0, -1, cv2.LINE_AA)
    metal = 150 + 18 * _grain(random, 0.8) + 30 * _grain(random, 5)
    ends = np.int32(centre + random.uniform(-60, 60, (2, 2)))
    cv2.line(metal, ends[0], ends[1], 175, 1)
    return noisy(np.repeat(8 + shape[..., None] / 255 * metal, 3, axis=2), random, 2)


def _grain(random, size):
    return cv2.GaussianBlur(random.normal(size=(256, 256)), (0, 0), size)[..., None]


MAKERS = {
    "documents": document,
    "drawings": drawing,
    "products": product,
    "aerial": aerial,
    "parts": machine_part,
}
