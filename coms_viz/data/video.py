"""Videos as frames, shots and clips that a browser can play."""

import io
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import cv2

from coms_viz.arrays import Pixels
from coms_viz.data import images, limits
from coms_viz.data.files import File
from coms_viz.errors import InputError
from coms_viz.progress import Progress, silent

CLIP_SECONDS = 20
_UNREADABLE = "The video is damaged, or its format cannot be decoded."
_SHORTEST_SHOT_SECONDS = 0.25


@dataclass(frozen=True, slots=True)
class Shot:
    number: int  # from 1
    start: int  # its first frame
    stop: int  # the first frame after it
    rate: float  # frames a second

    @property
    def keyframe(self) -> int:
        return (self.start + self.stop - 1) // 2

    @property
    def seconds(self) -> tuple[float, float]:
        return self.start / self.rate, self.stop / self.rate


def looks_like_video(head: bytes) -> bool:
    """Whether a file starts as a video container does.

    FFmpeg would also follow a playlist to other files or hosts, so it sees nothing else.
    """
    starts = (b"\x1a\x45\xdf\xa3", b"\0\0\x01\xba", b"\x30\x26\xb2\x75", b"FLV\x01")
    boxes = (b"ftyp", b"moov", b"mdat", b"wide")
    contained = head.startswith(starts) or head[4:8] in boxes or head[8:12] == b"AVI "
    return contained and not images.looks_like_image(head) and head[8:12] not in (b"M4A ", b"crx ")


def frame_count(file: File) -> int:
    with _capture(file) as (capture, _):
        return max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 1)


def read_frame(file: File, index: int) -> images.Picture:
    with _capture(file) as (capture, _):
        capture.set(cv2.CAP_PROP_POS_FRAMES, index)
        found, frame = capture.read()
    if not found:
        raise InputError(f"Frame {index} of the video cannot be decoded.")
    height, width = frame.shape[:2]
    pixels: Pixels = images.to_area(frame, min(width * height, images.WORKING_AREA))
    return images.Picture(cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB), (width, height))


def keyframe(file: File, shot: Shot) -> images.Picture:
    return read_frame(file, shot.keyframe)


def find_shots(file: File, progress: Progress = silent) -> list[Shot]:
    """Cut a video where PySceneDetect's adaptive detector sees a new shot."""
    from scenedetect import AdaptiveDetector, FrameTimecode

    with _capture(file) as (capture, rate):
        expected = int(capture.get(cv2.CAP_PROP_FRAME_COUNT))
        detector = AdaptiveDetector(min_scene_len=max(2, round(_SHORTEST_SHOT_SECONDS * rate)))
        cuts, count = [0], 0
        for frame in _frames(capture):
            step = max(1, max(frame.shape) // 256)
            small = cv2.resize(frame, None, fx=1 / step, fy=1 / step)
            cuts += [
                cut.frame_num for cut in detector.process_frame(FrameTimecode(count, rate), small)
            ]
            count += 1
            if count % 50 == 0:
                _check_length(count, rate)
                progress("Finding shots", count, max(expected, count))
    if not count:
        raise InputError(_UNREADABLE)
    spans = pairwise([*cuts, count])
    return [Shot(number, start, stop, rate) for number, (start, stop) in enumerate(spans, 1)]


def clip(file: File, shot: Shot) -> bytes:
    """The start of a shot as silent WebM, which browsers play whatever the source's codec."""
    with _capture(file) as (capture, rate), tempfile.TemporaryDirectory() as folder:
        capture.set(cv2.CAP_PROP_POS_FRAMES, shot.start)
        target, writer = Path(folder) / "clip.webm", None
        length = min(shot.stop - shot.start, round(CLIP_SECONDS * rate))
        for _, frame in zip(range(length), _frames(capture), strict=False):
            small = images.rescale(frame, min(1, 480 / max(frame.shape)), multiple=2, least=2)
            if writer is None:
                codec = cv2.VideoWriter.fourcc(*"VP80")
                writer = cv2.VideoWriter(str(target), codec, rate, small.shape[1::-1])
            writer.write(small)
        if writer is None or not writer.isOpened():
            raise InputError(_UNREADABLE)
        writer.release()
        return target.read_bytes()


def _frames(capture: cv2.VideoCapture) -> Iterator[Pixels]:
    while (result := capture.read())[0]:
        yield result[1]


def _check_length(frames: float, rate: float) -> None:
    if frames / rate > limits.MAX_VIDEO_HOURS * 3600:
        raise InputError(
            f"The video is longer than {limits.MAX_VIDEO_HOURS} hours. Split it first."
        )


@lru_cache(maxsize=1)
def _unpacked(file: File) -> bytes:
    """Seeking in a compressed member would unpack it again for every shot."""
    return file.read()


@contextmanager
def _capture(file: File) -> Iterator[tuple[cv2.VideoCapture, float]]:
    if not looks_like_video(file.head()):
        raise InputError(_UNREADABLE)
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # we report failures ourselves
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    source = file.location if file.member is None else io.BytesIO(_unpacked(file))
    capture = cv2.VideoCapture(source, cv2.CAP_FFMPEG, [])
    try:
        if not capture.isOpened():
            raise InputError(_UNREADABLE)
        rate = capture.get(cv2.CAP_PROP_FPS)
        rate = rate if 0 < rate < 1e4 else 25.0
        _check_length(capture.get(cv2.CAP_PROP_FRAME_COUNT), rate)
        yield capture, rate
    finally:
        capture.release()
