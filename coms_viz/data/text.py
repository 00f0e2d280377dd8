"""Users' text: decoding it where nothing names its encoding, tidying it and quoting it."""

import codecs
import re
import unicodedata
from collections.abc import Sequence

from coms_viz.errors import InputError

_EAST_ASIAN = ("cp932", "gb18030", "cp949", "cp950")
# A few words cannot tell the code pages of Latin letters apart, so only the commonest is here.
WINDOWS = ("cp1252", "cp1251", "cp1253", "cp1255", "cp1256", *_EAST_ASIAN)
DOS = ("cp850", "cp866", "cp852", *_EAST_ASIAN)  # Windows Explorer writes names in zips so
_LATIN = ("cp1252", "cp850", "cp852")
_SAMPLE = 2**22  # bytes
_SIGN = re.compile(rb"(?<![\x80-\xff])[%s](?![\x80-\xff])" % "°±²³µ£€§‰¼½¾".encode("cp1252"))
_ANY = ("utf-8", "utf-8-sig", "utf-16", "utf-32", *WINDOWS)


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the encoding that it was read in."""
    encoding = encoding_named(encoding) if encoding else likeliest_encoding(data, _ANY)
    try:
        return data.decode(encoding).removeprefix("\ufeff"), encoding.removesuffix("-sig")
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"Line {line} is not text in the encoding {encoding}. Choose another encoding."
        ) from None


def likeliest_encoding(data: bytes, among: tuple[str, ...]) -> str:
    """Words of mostly plain letters are in Latin script, whatever their accents or units."""
    import chardet

    sample = _SIGN.sub(b" ", data[:_SAMPLE])
    words = b"".join(re.findall(rb"(?<![A-Za-z])[A-Za-z]*+[\x80-\xff][A-Za-z\x80-\xff]*", sample))
    if not words or 2 * len(re.findall(rb"[A-Za-z]", words)) > len(words):
        among = tuple(name for name in among if name in _LATIN or name.startswith("utf"))
    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=among, no_match_encoding=among[0]
    )
    return encoding_named(found["encoding"] or among[0])


def encoding_named(name: str) -> str:
    """Python's own name for an encoding."""
    try:
        "a".encode(name)
    except LookupError, ValueError:
        raise InputError(f"There is no encoding called '{name}'. Try utf-8 or cp1251.") from None
    return codecs.lookup(name).name


def tidy(text: str) -> str:
    """With single spaces, composed accents and nothing invisible."""
    if text.isascii():
        return " ".join(text.replace("\0", "").split())
    visible = re.sub("[\0\u200b\ufeff]", "", text)
    return unicodedata.normalize("NFC", " ".join(visible.split()))


def some(names: Sequence[str], most: int = 3) -> str:
    """The first few names, for a sentence."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def count(number: int, noun: str) -> str:
    if number != 1:
        noun = re.sub("(?<=[^aeou])y$", "ie", noun) + ("es" if noun.endswith(("s", "ch")) else "s")
    return f"{number:,} {noun}"
