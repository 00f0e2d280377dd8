import io
import tracemalloc
from dataclasses import replace
from fractions import Fraction
from itertools import islice, pairwise

import av
import cv2
import numpy as np
import pytest

from coms_viz import InputError, open_dataset
from coms_viz.data import limits, video
from coms_viz.data.files import File, single_file
from tests.pictures import BOX_VIDEO, load_corpus, photo, write_folder, write_video, zipped


@pytest.fixture
def film(tmp_path):
    return write_video(tmp_path / "set" / "film.mp4", [0, 30, 80])


@pytest.mark.parametrize("as_zip", [False, True])
def test_a_video_is_cut_into_shots_with_keyframes_and_times(film, tmp_path, as_zip):
    (tmp_path / "set.zip").write_bytes(zipped({"film.mp4": film.read_bytes()}))
    items = load_corpus(tmp_path / "set.zip" if as_zip else film.parent).items
    assert [(item.path, item.shot.seconds) for item in items] == [
        ("film.mp4#1", (0, 2)),
        ("film.mp4#2", (2, 4)),
        ("film.mp4#3", (4, 6)),
    ]
    assert np.abs(items[1].picture().pixels.astype(int) - photo(30)[:, 9:265]).mean() < 6


def test_a_clip_starts_where_its_shot_does(film):
    item = open_dataset(film.parent).items[1]
    stream = io.BytesIO(video.clip(item.file, item.shot))
    capture = cv2.VideoCapture(stream, cv2.CAP_FFMPEG, [])
    first = capture.read()[1][..., ::-1]
    capture.release()
    assert np.abs(first.astype(int) - photo(30)[:, :256]).mean() < 8


def test_videos_that_cannot_be_decoded_are_skipped_and_named(film):
    (film.parent / "cut.mp4").write_bytes(film.read_bytes()[:4000])
    (film.parent / "list.mp4").write_text("ffconcat version 1.0\nfile film.mp4\n")
    dataset = open_dataset(film.parent)
    assert [entry.path for entry in dataset.skipped] == ["cut.mp4", "list.mp4"]
    assert len(dataset.items) == 3


def test_too_long_a_video_is_refused(film, cache, monkeypatch):
    monkeypatch.setattr(limits, "MAX_VIDEO_HOURS", 0.001)
    assert "longer than" in open_dataset(film.parent).skipped[0].reason


def test_a_table_labels_a_whole_video_or_one_shot(film, tmp_path):
    (tmp_path / "labels.csv").write_text("file,label\nfilm.mp4,outdoor\nfilm.mp4#2,sea\n")
    items = open_dataset(film.parent, tmp_path / "labels.csv").items
    assert [item.labels for item in items] == [("outdoor",), ("outdoor", "sea"), ("outdoor",)]


SCENES = [photo(index, (128, 96)) for index in (0, 30, 60, 80)]
CODECS = {
    "mp4": "libx264",
    "mkv": "libx264",
    "mts": "libx264",
    "m2ts": "libx264",
    "avi": "libx264",
    "flv": "libx264",
    "webm": "libvpx",
    "ogv": "libvpx",
    "mpg": "mpeg2video",
    "wmv": "wmv2",
}


QUICK = {"libvpx": {"deadline": "realtime", "cpu-used": "-8"}, "libx264": {"preset": "veryfast"}}


def record(path, frames, times=None, prepare=None, sound=0, **options):
    """Write frames at the given seconds, or 25 a second, with key frames a second apart."""
    tick = Fraction(1, 25 if times is None else 1000)
    with av.open(path, "w", options=options) as container:
        stream = container.add_stream(CODECS[path.suffix[1:]], 25)
        codec = stream.codec_context
        codec.height, codec.width = frames[0].shape[:2]
        codec.bit_rate, codec.gop_size, codec.time_base, codec.thread_count = 400_000, 25, tick, 1
        codec.options = QUICK.get(codec.name, {})
        if prepare:
            prepare(stream)
        if sound:
            add_sound(container, sound)
        for index, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels, np.uint8), "rgb24")
            frame.pts, frame.time_base = (
                index if times is None else round(times[index] / tick),
                tick,
            )
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return single_file(path)


def add_sound(container, seconds):
    stream = container.add_stream("flac", 8000, layout="mono")
    frame = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * seconds), np.int16), "s16", "mono")
    frame.sample_rate, frame.pts = 8000, 0
    container.mux([*stream.encode(frame), *stream.encode(None)])


def stills(count=50):
    return [scene for scene in SCENES for _ in range(count)]


def scene_of(pixels):
    """Which scene it shows, or None for a blend."""
    gaps = [np.abs(pixels.astype(int) - scene).mean() for scene in SCENES]
    return int(np.argmin(gaps)) if min(gaps) < 8 else None


def cut(file):
    """The scenes of the keyframes, the shots' starts with the last end, and the damage."""
    shots, damage = video.find_shots(file)
    scenes = [scene_of(video.keyframe(file, shot).pixels) for shot in shots]
    return scenes, [shot.start for shot in shots] + [shots[-1].end], damage


def numbered(index):
    """A frame that shows its number as eight black or white bars."""
    bars = np.unpackbits(np.uint8([index])) * 255
    return np.broadcast_to(np.repeat(bars, 16)[None, :, None], (32, 128, 3))


def number_of(pixels):
    return int(np.packbits(pixels[16, 8::16, 0] > 127)[0])


def played(data):
    with av.open(io.BytesIO(data)) as container:
        return [(f.time, f.to_ndarray(format="rgb24")) for f in container.decode(video=0)]


@pytest.mark.parametrize("suffix", CODECS)
def test_every_container_gives_its_scenes_at_their_times(tmp_path, suffix):
    file = record(tmp_path / f"film.{suffix}", stills())
    assert video.looks_like_video(file.head())
    assert cut(file) == ([0, 1, 2, 3], pytest.approx([0, 2, 4, 6, 8], abs=0.05), "")


@pytest.mark.parametrize("suffix", CODECS)
def test_a_frame_is_found_by_its_number(tmp_path, suffix):
    file = record(tmp_path / f"film.{suffix}", [numbered(index) for index in range(120)])
    assert video.frame_count(file) == 120
    wanted = [0, 1, 31, 32, 49, 50, 51, 77, 118, 119]
    assert [number_of(video.read_frame(file, index).pixels) for index in wanted] == wanted
    with pytest.raises(InputError, match="has 120 frames"):
        video.read_frame(file, 120)


def test_frames_that_are_stamped_in_the_order_of_decoding():
    with av.open(BOX_VIDEO) as container:
        frames = list(islice(container.decode(video=0), 44))
    assert frames[1].pts > frames[2].pts
    for index in range(40, 44):
        found = video.read_frame(single_file(BOX_VIDEO), index).pixels
        assert np.abs(found.astype(int) - frames[index].to_ndarray(format="rgb24")).mean() < 0.5


@pytest.mark.parametrize(("name", "options"), [("phone.mp4", {}), ("browser.webm", {"live": "1"})])
def test_a_variable_frame_rate_keeps_times_and_keyframes(tmp_path, name, options):
    times = np.r_[0 : 2 : 1 / 30, 2:14:0.2]
    file = record(tmp_path / name, stills(30), times, **options)
    assert cut(file) == ([0, 1, 2, 3], pytest.approx([0, 1, 2, 8, 14], abs=0.2), "")
    assert [scene_of(video.read_frame(file, index).pixels) for index in (89, 90)] == [2, 3]


def test_a_screen_recording_with_one_frame_for_each_slide(tmp_path):
    file = record(tmp_path / "slides.webm", [*SCENES, SCENES[3]], [0, 5, 6, 30, 33])
    assert cut(file) == ([0, 1, 2, 3], pytest.approx([0, 5, 6, 30, 33], abs=0.05), "")
    frames = played(video.clip(file, video.find_shots(file)[0][0]))
    assert {scene_of(pixels) for _, pixels in frames} == {0}
    assert frames[-1][0] == pytest.approx(5, abs=0.1)


def test_joined_recordings_whose_clock_starts_again(tmp_path):
    parts = [record(tmp_path / "a.mts", stills()[start : start + 100]).read() for start in (0, 100)]
    (tmp_path / "joined.mts").write_bytes(b"".join(parts))
    file = single_file(tmp_path / "joined.mts")
    assert cut(file)[:2] == ([0, 1, 2, 3], pytest.approx([0, 2, 4, 6, 8], abs=0.05))
    assert scene_of(video.read_frame(file, 160).pixels) == 3


@pytest.mark.parametrize("fade", [12, 25, 75])
def test_scenes_joined_by_cross_fades_each_get_a_clean_keyframe(tmp_path, fade):
    frames = [SCENES[0]] * 75
    for old, new in pairwise(SCENES):
        frames += [old * (1 - t) + new * t for t in np.arange(fade) / fade] + [new] * 75
    assert cut(record(tmp_path / "fades.mp4", frames))[0] == [0, 1, 2, 3]


def test_a_long_take_has_a_keyframe_near_every_view(tmp_path):
    wide = np.hstack(SCENES)
    file = record(tmp_path / "pan.mp4", [wide[:, left : left + 128] for left in range(384)])
    lefts = np.array([shot.keyframe * 25 for shot in video.find_shots(file)[0]])
    assert np.abs(np.arange(384)[:, None] - lefts).min(axis=1).max() < 128 / 3
    assert len(lefts) <= 12


def test_noise_shake_and_changing_light_do_not_split_a_shot(tmp_path):
    random = np.random.default_rng(0)
    frames = [
        np.roll(SCENES[0], random.integers(-1, 2), axis=1) * light
        + random.uniform(0, 10, (96, 128, 1))
        for light in np.linspace(0.9, 0.6, 250)
    ]
    assert len(video.find_shots(record(tmp_path / "still.mp4", frames))[0]) == 1


def test_a_long_shots_clip_holds_the_frame_that_matched(tmp_path):
    frames = [np.vstack([numbered(index) // 16 + 120, SCENES[0]]) for index in range(250)]
    file = record(tmp_path / "long.mp4", frames, np.arange(250) / 5)
    (shot,), _ = video.find_shots(file)
    start, end = shot.clip_seconds
    assert end - start == pytest.approx(video.CLIP_SECONDS)
    shown = {round(start + time, 2): number_of(p) for time, p in played(video.clip(file, shot))}
    assert shown[round(shot.keyframe, 2)] == number_of(video.keyframe(file, shot).pixels) == 124


@pytest.mark.skipif(av.__version__ < "19", reason="This PyAV cannot write a rotation.")
def test_a_phones_rotation_and_a_camcorders_wide_pixels_are_applied(tmp_path):
    sideways = [np.rot90(SCENES[0])] * 5
    file = record(tmp_path / "a.mp4", sideways, prepare=lambda s: s.set_display_rotation(-90))
    assert scene_of(video.read_frame(file, 0).pixels) == 0
    assert scene_of(played(video.clip(file, video.find_shots(file)[0][0]))[0][1]) == 0

    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    file = record(tmp_path / "a.mts", [cv2.resize(SCENES[0], (96, 96))] * 5, prepare=widen)
    assert video.read_frame(file, 0).full_size == (128, 96)


def restless():
    """Four scenes whose frames all take room in the file."""
    return [np.roll(scene, shift, axis=1) for scene in SCENES for shift in range(50)]


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "webm", "avi", "flv"])
def test_a_video_that_is_cut_short_is_used_and_says_so(tmp_path, suffix):
    path = write_folder(tmp_path / "set", {f"film.{suffix}": b""}) / f"film.{suffix}"
    data = record(path, restless(), **({"movflags": "faststart"} if suffix == "mp4" else {})).read()
    path.write_bytes(data[: len(data) // 2])
    for _ in ("found", "cached"):
        dataset = open_dataset(path.parent)
        (note,) = dataset.notes
        assert note.startswith(f"film.{suffix} is cut short")
        assert f"{dataset.items[-1].shot.end:.1f} of its 8." in note
    assert all(item.picture().full_size == (128, 96) for item in dataset.items)


@pytest.mark.parametrize("suffix", ["mp4", "mts", "mkv", "avi"])
def test_damage_in_the_middle_is_told_and_the_rest_is_used(tmp_path, suffix):
    path = tmp_path / f"film.{suffix}"
    data = bytearray(record(path, restless()).read())
    data[len(data) // 3 : len(data) // 3 + 4000] = bytes(4000)
    path.write_bytes(data)
    _, edges, damage = cut(single_file(path))
    assert "is damaged" in damage
    assert edges[-1] > 6.5


def test_sound_that_outlasts_the_picture_is_no_damage_and_sound_alone_is_named(tmp_path):
    assert cut(record(tmp_path / "film.mkv", stills(10), sound=5))[2] == ""
    with av.open(tmp_path / "song.ogg", "w") as container:
        add_sound(container, 1)
    with pytest.raises(InputError, match="sound only"):
        video.find_shots(single_file(tmp_path / "song.ogg"))


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile film.mts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{}\n#EXT-X-ENDLIST\n",
    ],
    ids=["concat", "hls"],
)
@pytest.mark.parametrize("name", ["list.mp4", "list.m3u8"])
def test_a_playlist_is_never_followed(tmp_path, monkeypatch, playlist, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_text(
        playlist.format(record(tmp_path / "film.mts", stills(10)).location)
    )
    with pytest.raises(InputError, match="cannot be decoded"):
        video.read_frame(single_file(tmp_path / name), 0)


def test_a_zipped_video_is_unpacked_once_in_a_block_and_never_kept(film, tmp_path, monkeypatch):
    padded = film.read_bytes() + b"\0\x80\0\x08free" + bytes(2**23)
    (tmp_path / "set.zip").write_bytes(zipped({"film.mp4": padded}))
    items = open_dataset(tmp_path / "set.zip").items
    other = replace(items[0].file, stamp="never seen")
    reads, read = [], File.read
    monkeypatch.setattr(File, "read", lambda file: reads.append(file) or read(file))
    tracemalloc.start()
    with video.unpacking_once():
        for item in items:
            video.keyframe(other, item.shot)
    video.clip(other, items[0].shot)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert len(reads) == 2
    assert held < len(padded) / 2
