import numpy as np
import pytest

from coms_viz.analysis.curation import links, resuming
from coms_viz.analysis.curation.copies import find_copies
from tests.pictures import encode, load_corpus, photo, write_folder


def jpeg(pixels, quality=95):
    return encode(np.ascontiguousarray(pixels), quality=quality)


def groups(corpus):
    copies = find_copies(corpus)
    return [
        sorted([corpus.items[row].path for row in rows] for rows in kind)
        for kind in (copies.duplicates, copies.lookalikes)
    ]


@pytest.fixture
def searched(tmp_path, cache, monkeypatch):
    monkeypatch.setattr(resuming, "LARGE", 10)
    monkeypatch.setattr(resuming, "_MOST_CHANGED", 0.2)
    files = {f"{n}.jpg": jpeg(photo(3 * n)) for n in range(30)}
    files |= {f"{n}-rough.jpg": jpeg(photo(3 * n), 30) for n in (0, 1, 2)}
    files["1-cropped.jpg"] = jpeg(photo(3)[12:, 24:])
    folder = write_folder(tmp_path / "set", files)
    assert len(groups(load_corpus(folder))[0]) == 3
    return folder


def test_added_pictures_alone_are_searched_for(searched, monkeypatch):
    added = {
        "new-copy.jpg": jpeg(photo(27)[:, ::-1], 60),
        "new-large.jpg": jpeg(photo(6, (640, 320))),
    }
    corpus = load_corpus(write_folder(searched, added))
    compared, verify = [], links._verify

    def watched(dataset, candidates, progress):
        compared.extend(
            dataset.items[c.first].path + dataset.items[c.second].path for c in candidates
        )
        return verify(dataset, candidates, progress)

    monkeypatch.setattr(links, "_verify", watched)
    assert groups(corpus)[0] == [
        ["0.jpg", "0-rough.jpg"],
        ["1.jpg", "1-cropped.jpg", "1-rough.jpg"],
        ["9.jpg", "new-copy.jpg"],
        ["new-large.jpg", "2.jpg", "2-rough.jpg"],
    ]
    assert compared and all("new-" in pair for pair in compared)


@pytest.mark.parametrize("removed", ["1.jpg", "0-rough.jpg", "20.jpg"])
def test_after_a_removal_the_groups_are_those_of_a_fresh_search(
    searched, tmp_path, monkeypatch, removed
):
    (searched / removed).unlink()
    resumed = groups(load_corpus(searched))
    monkeypatch.setenv("COMS_VIZ_CACHE", str(tmp_path / "empty"))
    assert resumed == groups(load_corpus(searched))
