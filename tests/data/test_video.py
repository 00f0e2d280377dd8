import io

import cv2
import numpy as np
import pytest

from coms_viz import open_dataset
from coms_viz.data import limits, video
from tests.pictures import load_corpus, photo, write_video, zipped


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
