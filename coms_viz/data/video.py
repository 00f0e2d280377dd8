"""Videos as frames, shots and clips that a browser can play."""

import io
import math
import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, islice, pairwise
from typing import TYPE_CHECKING

from coms_viz.arrays import Pixels
from coms_viz.data import images, limits
from coms_viz.data.files import File
from coms_viz.errors import InputError
from coms_viz.progress import Progress, silent

if TYPE_CHECKING:
    from coms_viz.data.footage import Footage, Timed

CLIP_SECONDS = 20
_CLIP_SIDE, _CLIP_RATE = 480, 30
_SCAN_SIDE = 256
_REORDERED = 32  # frames lie in a file at most this far from their turn
_CONTAINER = re.compile(
    rb"\x1a\x45\xdf\xa3|\0\0\x01\xba|\x30\x26\xb2\x75|FLV\x01|OggS|\x06\x0e\x2b\x34|RIFF....AVI "
    rb"|....(ftyp(?!M4A |crx )|moov|mdat|wide)"
    rb"|(....)?G\x40[\0\x11][\x10-\x3f]",  # a transport stream's first table
    re.S,
)
_unpacked: ContextVar[dict[File, bytes]] = ContextVar("unpacked")


@dataclass(frozen=True, slots=True)
class Shot:
    number: int  # from 1
    start: float  # in seconds, as are the next two
    end: float
    keyframe: float  # the frame in its middle
    seekable: bool = True  # or else the video must be decoded from its start

    @property
    def seconds(self) -> tuple[float, float]:
        return self.start, self.end

    @property
    def clip_seconds(self) -> tuple[float, float]:
        """The part that `clip` plays: all of it, or that around its keyframe."""
        start = max(self.start, min(self.keyframe - CLIP_SECONDS / 2, self.end - CLIP_SECONDS))
        return start, min(start + CLIP_SECONDS, self.end)


def looks_like_video(head: bytes) -> bool:
    """Whether a file starts as a video container does."""
    return bool(_CONTAINER.match(head)) and not images.looks_like_image(head)


def frame_count(file: File) -> int:
    with _open(file) as footage:
        return max(sum(1 for _ in footage.stamps()), 1)


def read_frame(file: File, index: int) -> images.Picture:
    """The frame of that number, from 0."""
    with unpacking_once():
        with _open(file) as footage:
            stamps = list(islice(footage.stamps(), index + _REORDERED))
        times = sorted(time for time in stamps if time is not None)
        if index >= len(stamps):
            raise InputError(f"There is no frame {index}: the video has {len(stamps)} frames.")
        with _open(file) as footage:
            if len(times) < len(stamps):
                return _picture(footage, islice(footage.frames(), index, None), f"Frame {index}")
            return _picture(footage, footage.since(times[index]), f"Frame {index}")


def keyframe(file: File, shot: Shot) -> images.Picture:
    with _open(file) as footage:
        return _picture(footage, footage.since(shot.keyframe, seek=shot.seekable), "This shot")


def find_shots(file: File, progress: Progress = silent) -> tuple[list[Shot], str]:
    """The shots of all that can be decoded, and a sentence on any damage."""
    from coms_viz.data.footage import UNREADABLE
    from coms_viz.data.shots import boundaries

    times: list[float] = []

    def scanned(footage: Footage) -> Iterator[tuple[float, float, Pixels]]:
        size, held = None, None
        for time, frame in footage.frames():
            _check_length(time)
            if len(times) % 50 == 49:
                progress("Finding shots", int(time), math.ceil(max(footage.length, time + 1)))
            if held is not None:
                yield times[-1], time, held
            size = size or _within(*footage.size(frame), _SCAN_SIDE)  # it may change midway
            held = footage.upright(frame, *size)
            times.append(time)
        if held is not None:
            yield times[-1], footage.end, held

    with _open(file) as footage:
        _check_length(footage.length)
        footage.use_all_cores()
        edges = boundaries(scanned(footage))
        if not edges:
            raise InputError(UNREADABLE)
        shots = [
            Shot(number, start, end, _middle(times, start, end), footage.seekable)
            for number, (start, end) in enumerate(pairwise(edges), 1)
        ]
        return shots, _damage(footage)


def clip(file: File, shot: Shot) -> bytes:
    """`shot.clip_seconds` as silent WebM, which browsers play whatever the source's codec."""
    import av

    from coms_viz.data.footage import UNREADABLE

    (start, end), buffer = shot.clip_seconds, io.BytesIO()
    with _open(file) as footage, av.open(buffer, "w", "webm") as target:
        footage.use_all_cores()
        frames = footage.since(start, seek=shot.seekable)
        if not (first := next(frames, None)):
            raise InputError(UNREADABLE)
        size = _within(*footage.size(first[1]), _CLIP_SIDE)
        stream = target.add_stream("libvpx", _CLIP_RATE, {"deadline": "realtime", "cpu-used": "-8"})
        codec = stream.codec_context
        (codec.width, codec.height), codec.bit_rate = size, 1_500_000
        codec.thread_count = 1  # its threads spin while they wait
        codec.time_base = tick = Fraction(1, 1000)

        def write(pixels: Pixels, stamp: int) -> None:
            small = av.VideoFrame.from_ndarray(pixels, "rgb24")
            small.pts, small.time_base = stamp, tick
            target.mux(stream.encode(small))

        last, step = -1000, 1000 // _CLIP_RATE
        for time, frame in chain([first], frames):
            if time >= end:
                break
            stamp = max(round((time - start) * 1000), 0)
            if stamp - last >= step - 3 or (time == shot.keyframe and stamp > last):
                write(pixels := footage.upright(frame, *size), last := stamp)
        if (final := round((end - start) * 1000) - step) > last:
            write(pixels, final)  # a still lasts as long as it did
        target.mux(stream.encode(None))
    return buffer.getvalue()


@contextmanager
def unpacking_once() -> Iterator[None]:
    """Within this block, and no longer, the last zipped video that was read stays unpacked."""
    token = _unpacked.set(_unpacked.get({}))
    try:
        yield
    finally:
        _unpacked.reset(token)


@contextmanager
def _open(file: File) -> Iterator[Footage]:
    from coms_viz.data.footage import opened

    if not file.size:
        raise InputError("The file is empty.")
    if file.member is None:
        with file.open() as stream, opened(stream) as footage:
            yield footage
        return
    kept = _unpacked.get({})  # each seek back in a zip would unpack it again
    if file not in kept:
        kept.clear()
        kept[file] = file.read()
    with io.BytesIO(kept[file]) as stream, opened(stream) as footage:
        yield footage


def _picture(footage: Footage, frames: Iterator[Timed], name: str) -> images.Picture:
    for _, frame in frames:
        width, height = footage.size(frame)
        area = min(width * height, images.WORKING_AREA)
        pixels = footage.upright(frame, width, height)
        return images.Picture(images.to_area(pixels, area), (width, height))
    raise InputError(f"{name} of the video cannot be decoded.")


def _within(width: int, height: int, side: int) -> tuple[int, int]:
    """Even numbers, as codecs need."""
    half = min(1, side / max(width, height)) / 2
    return 2 * max(round(width * half), 1), 2 * max(round(height * half), 1)


def _middle(times: list[float], start: float, end: float) -> float:
    return max(times[bisect_right(times, (start + end) / 2 - 1e-3) - 1], start)


def _damage(footage: Footage) -> str:
    if footage.cut_short:
        return f"is cut short: {footage.end:.1f} of its {footage.length:.1f} seconds are used."
    if footage.damage:
        return f"is damaged, first near {footage.damage[0]:.1f} s. What can be decoded is used."
    return ""


def _check_length(seconds: float) -> None:
    if seconds > limits.MAX_VIDEO_HOURS * 3600:
        raise InputError(
            f"The video is longer than {limits.MAX_VIDEO_HOURS} hours. Split it first."
        )
