"""What kind of file each is, and why one that is no image or video is not read."""

import os
import re
from collections.abc import Container
from typing import Literal

from coms_viz.data import images, video
from coms_viz.data.files import File
from coms_viz.errors import InputError

# "picture" is one of a format that is not read. Its folder is a class all the same.
type Kind = Literal["image", "video", "picture", "sheet", "note", "other"]

SHEET_REASON = "It is a sheet, not a picture. It can give labels."
_RAW = "Camera raw files are not read. Export it as JPEG or TIFF."
_DICOM = "DICOM files are not read. Export it as PNG or TIFF."
_ARCHIVE = "It is an archive inside the dataset. Unpack it to use its files."

# An extension only saves a look at the content, or marks a file as worth naming when it fails.
_IMAGES = "jpg jpeg jpe jfif png webp avif heic heif tif tiff gif bmp jp2 ppm pgm pbm jxl psd svg"
_VIDEOS = "mp4 m4v mov avi mkv webm mpg mpeg wmv flv mts m2ts ogv 3gp vob mxf"
_KNOWN: tuple[tuple[str, Kind, str], ...] = (
    (f"{_IMAGES} eps exr", "image", ""),
    ("dng cr2 cr3 nef arw raf orf rw2", "picture", _RAW),
    ("dcm dicom", "picture", _DICOM),
    ("csv tsv jsonl ndjson xlsx xlsm xlsb xls ods", "sheet", SHEET_REASON),
    ("zip 7z rar tar tgz", "other", _ARCHIVE),
)
_BY_SUFFIX = {f".{one}": (kind, why) for some, kind, why in _KNOWN for one in some.split()}
_PICTURE_NAME = re.compile(rf"\.({'|'.join(_IMAGES.split() + _VIDEOS.split())})\b", re.I)
_NOTE_NAME = re.compile(r"(read_?me|licen[cs]e|copying|notes?|citation|changelog)\b|Icon\r", re.I)


def kind_of(file: File, stems: Container[str] = ()) -> tuple[Kind, str]:
    """Its kind, and the reason to skip it if there is one. `stems` are those of the images."""
    known = _BY_SUFFIX.get(_suffix(file.path))
    if file.fault:
        return "picture" if known and known[0] == "image" else "other", file.fault
    if known:
        return known
    name = file.path.rpartition("/")[2]
    stem, suffix = os.path.splitext(name)[0], _suffix(name)
    named_as_video = suffix[1:] in _VIDEOS.split()
    try:
        head = file.head(1024)
    except InputError as error:
        return "picture" if named_as_video else "other", str(error)
    if head[128:132] == b"DICM":
        return "picture", _DICOM
    if images.looks_like_image(head):
        return "image", ""
    if named_as_video or video.looks_like_video(head):
        return "video", ""
    if suffix in (".md", ".rst") or _NOTE_NAME.match(name):
        return "note", ""
    if suffix in (".txt", ".xml", ".json", ".xmp") and stem in stems:
        return "other", "It is an annotation of the picture of the same name, and is not read."
    if suffix == ".txt":
        lists_files = len(_PICTURE_NAME.findall(head.decode("latin-1"))) > 1
        return ("sheet", SHEET_REASON) if lists_files else ("note", "")
    what = f"This {suffix} file" if suffix else "It"
    return "other", f"{what} is no image or video of a format that is read."


def named_as_image(path: str) -> bool:
    return _BY_SUFFIX.get(_suffix(path), ("",))[0] == "image"


def _suffix(path: str) -> str:
    """As `splitext` gives it, in lower case, at a third of the cost."""
    stem, dot, ending = path.rpartition("/")[2].rpartition(".")
    return dot + ending.lower() if stem else ""


def mentions_picture(text: str) -> bool:
    return bool(_PICTURE_NAME.search(text))
