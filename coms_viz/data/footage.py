"""A video's frames with their timestamps, from FFmpeg, which is shown this one stream alone."""

import contextlib
import math
from collections import deque
from collections.abc import Iterator
from itertools import chain
from typing import IO

import av
import numpy as np
from av.stream import Disposition
from av.video.reformatter import VideoReformatter

from coms_viz.arrays import Pixels
from coms_viz.data import limits
from coms_viz.errors import InputError

type Timed = tuple[float, av.VideoFrame]  # seconds from the start

UNREADABLE = "The video is damaged, or its format cannot be decoded."
# Playlists are no container, and with no protocol a reference to a file or host cannot be opened.
_SEALED = {
    "format_whitelist": "mov,matroska,avi,mpeg,mpegts,asf,flv,ogg,mxf",
    "protocol_whitelist": "none",
}
_INSTANT = 1e-5  # seconds; less than any two frames lie apart
_JUMP_BACK, _JUMP_AHEAD = 0.5, 10  # seconds, past which a clock was reset


@contextlib.contextmanager
def opened(source: IO[bytes]) -> Iterator[Footage]:
    try:
        with contextlib.ExitStack() as containers:
            yield Footage(source, containers)
    except av.FFmpegError as error:
        raise InputError(UNREADABLE) from error


class Footage:
    def __init__(self, source: IO[bytes], containers: contextlib.ExitStack) -> None:
        self._source, self._containers = source, containers
        self._scaler = VideoReformatter()
        self._start()

    def _start(self) -> None:
        self._containers.close()
        self._source.seek(0)
        container = av.open(self._source, "r", container_options=_SEALED)
        self._containers.enter_context(container)
        films = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
        if not films:
            raise InputError("It holds sound only." if container.streams.audio else UNREADABLE)
        self._container, self._stream = container, films[0]
        if self._stream.codec_context is None:
            raise InputError("The video's codec is not read. Save it as H.264.")
        self._stream.codec_context.options = {"max_pixels": str(limits.MAX_PIXELS)}
        self._origin = (container.start_time or 0) / av.time_base
        self._tick = float(self._stream.time_base or 0)
        self._step = 1 / float(self._stream.guessed_rate or 25)
        self._is_avi = container.format.name == "avi"
        # AVI, and files copied from it, stamp frames in the order of decoding, not of showing.
        self._misordered = self._is_avi
        self._shown_after: dict[int | None, int | None] = {}  # stamps, by the packet just decoded
        self._may_jump = container.format.name in ("mpeg", "mpegts")
        self.seekable = True  # until its clock jumps, as where two recordings were joined
        self.damage: list[float] = []  # when frames were lost or spoilt
        self.end = 0.0  # of the frames so far
        self._repeated = 0.0  # until when the last frame shows again
        self._reach = 0.0  # of the packets so far, sound included

    @property
    def length(self) -> float:
        """The seconds that the file states, or 0. A browser's recording states none."""
        if self._is_avi:  # FFmpeg shortens its duration to fit a file that is cut short
            return self._stream.frames * self._tick
        is_guess = self._container.duration_estimation_method == "bitrate"
        if self._may_jump or is_guess:
            return 0.0
        return (self._container.duration or 0) / av.time_base

    @property
    def cut_short(self) -> bool:
        """Whether, all frames being read, the file ended well before its stated length."""
        return max(self._reach, self.end) + max(self._origin, 0) < self.length - 0.5

    def use_all_cores(self) -> None:
        self._stream.codec_context.thread_type = "AUTO"

    def frames(self) -> Iterator[Timed]:
        """The frames from here on, at times that always increase."""
        last, shift = -math.inf, 0.0
        for frame in self._decoded():
            stamp = self._shown_after.pop(frame.dts, None) if self._misordered else frame.pts
            if stamp is None and self.end == math.inf:
                continue
            time = self.end if stamp is None else stamp * self._tick - self._origin + shift
            if last > -math.inf and self._jumps(last, time):
                shift, time, self.seekable = shift + self.end - time, self.end, False
            last = time = max(time, last + 2 * _INSTANT, 0)
            self.end = time + (frame.duration * self._tick if frame.duration else self._step)
            if frame.is_corrupt:
                self.damage.append(time)
            yield time, frame
        self.end = max(self.end, self._repeated)

    def since(self, time: float, *, seek: bool = True) -> Iterator[Timed]:
        """The frames from the one that shows at `time`."""
        frames, showing = self._from_before(time) if seek else self.frames(), None
        for timed in frames:
            if timed[0] > time + _INSTANT:
                return chain([showing] if showing else [], [timed], frames)
            showing = timed
        return iter([showing] if showing else [])

    def stamps(self) -> Iterator[float | None]:
        """Each frame's time in the order of the file, without decoding. None where it is unsure."""
        last = None
        for packet in self._packets():
            if not packet.is_discard:
                stamp = packet.dts if self._is_avi else packet.pts
                time = None if stamp is None else stamp * self._tick - self._origin
                jumps = time is not None and last is not None and self._jumps(last, time)
                yield None if jumps else time
                last = time

    def size(self, frame: av.VideoFrame) -> tuple[int, int]:
        """Width and height as a player shows them: upright, and with square pixels."""
        width = round(frame.width * float(self._stream.sample_aspect_ratio or 1))
        return (frame.height, width) if _turns(frame) % 2 else (width, frame.height)

    def upright(self, frame: av.VideoFrame, width: int, height: int) -> Pixels:
        """RGB pixels of that size, turned as the file asks."""
        turns = _turns(frame)
        width, height = (height, width) if turns % 2 else (width, height)
        rgb = self._scaler.reformat(frame, width, height, "rgb24", threads=1)
        return np.ascontiguousarray(np.rot90(rgb.to_ndarray(), turns), np.uint8)

    def _jumps(self, last: float, time: float) -> bool:
        return time < last - _JUMP_BACK or (self._may_jump and time > last + _JUMP_AHEAD)

    def _from_before(self, time: float) -> Iterator[Timed]:
        """A file with no index may land after the key frame that is needed, so go further back."""
        # In a program stream, the first stamps after a seek may belong to other frames.
        for margin in (2 if self._container.format.name == "mpeg" else 0, 4, 16, 64, 256):
            if time <= margin:
                break
            with contextlib.suppress(av.FFmpegError):
                stamp = round((time - margin + self._origin) / self._tick)
                self._container.seek(stamp, stream=self._stream)
                self.end = math.inf  # unknown until a frame has a stamp
                for timed in (frames := self.frames()):
                    if timed[0] > time + _INSTANT:
                        break
                    if timed[1].key_frame:
                        return chain([timed], frames)
        self._start()
        return self.frames()

    def _packets(self) -> Iterator[av.Packet]:
        try:
            for packet in self._container.demux():
                if packet.pts is not None:
                    end = float((packet.pts + (packet.duration or 0)) * packet.time_base)
                    self._reach = max(self._reach, end - self._origin)
                is_real = packet.size or packet.pts is not None  # PyAV adds an empty one to flush
                if is_real and packet.stream_index == self._stream.index:
                    yield packet
        except av.FFmpegError:
            self.damage.append(self.end)

    def _decoded(self) -> Iterator[av.VideoFrame]:
        delay = self._stream.codec_context.reorder_depth
        recent: deque[int | None] = deque(maxlen=delay + 1)
        for packet in chain(self._packets(), [None]):  # None asks for the frames held back
            if packet is not None:
                if not packet.size:  # Theora's way to repeat a frame
                    self._repeated = (packet.pts or 0) * self._tick - self._origin + self._step
                    continue
                if packet.is_corrupt:
                    self.damage.append(self.end)
                if delay and packet.is_keyframe and packet.pts == packet.dts is not None:
                    self._misordered = True
                if self._misordered:
                    recent.append(packet.dts)
                    self._shown_after[packet.dts] = recent[0]
            try:
                yield from self._stream.decode(packet)
            except av.FFmpegError:
                self.damage.append(self.end)


def _turns(frame: av.VideoFrame) -> int:
    return round(frame.rotation / 90) % 4
