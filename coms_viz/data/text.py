"""Bytes into text, where nothing says how they are encoded."""

import codecs

from coms_viz.errors import InputError

_EAST_ASIAN = ("cp932", "gb18030", "cp949", "cp950")
WINDOWS = ("cp1252", "cp1251", "cp1250", "cp1253", "cp1254", "cp1255", "cp1256", *_EAST_ASIAN)
DOS = ("cp850", "cp866", "cp852", *_EAST_ASIAN)  # Windows Explorer writes names in zips so


def likeliest_encoding(data: bytes, among: tuple[str, ...]) -> str:
    import chardet

    found = chardet.detect(data, include_encodings=among, no_match_encoding=among[0])
    return encoding_named(found["encoding"] or among[0])


def encoding_named(name: str) -> str:
    """Python's own name for an encoding."""
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding called '{name}'. Try utf-8 or cp1251.") from None
    return codecs.lookup(name).name
