import json

import pytest

from coms_viz import InputError, evaluate, open_dataset
from coms_viz.analysis.evaluation.experiment import Experiment
from coms_viz.analysis.evaluation.splits import Protocol
from coms_viz.cli import main
from coms_viz.data.exports import to_csv
from tests.pictures import load_corpus, write_folder


@pytest.fixture
def sheet(folder, clean_files, tmp_path):
    """Sites 0 to 2. One file has none, and one is a copy of a file at another site."""
    write_folder(folder, {"city/5.jpg": clean_files["city/0.jpg"]})
    names = sorted({*clean_files, "city/5.jpg"} - {"coast/4.jpg"})
    (tmp_path / "s.csv").write_bytes(to_csv([{"file": n, "site": int(n[-5]) % 3} for n in names]))
    return tmp_path / "s.csv"


def test_whole_groups_are_held_out_with_their_copies(folder, sheet):
    corpus = load_corpus(folder, labels=sheet)
    plan = Experiment.of(corpus, Protocol(), split_by="Site").plan
    site, tested = corpus.dataset.columns["site"], []
    for sides in plan.splits:
        train, test = ({corpus.items[row].path for row in rows} for rows in sides)
        assert {site[path] for path in train}.isdisjoint(site[path] for path in test)
        assert {corpus.digests[r] for r in sides[0]}.isdisjoint(corpus.digests[r] for r in sides[1])
        tested += test
    assert (len(plan.splits), sorted(tested)) == (3, sorted(site))
    assert [entry.path for entry in plan.left_out] == ["coast/4.jpg"]


@pytest.mark.parametrize(
    ("protocol", "cause"),
    [
        ({"split_by": "folder"}, "two or more groups"),
        ({"split_by": "site", "folds": 4}, "images have 3"),
        ({"split_by": "site", "splits": 2}, "by folds"),
        ({"split_by": "sight"}, "no column called"),
    ],
)
def test_groups_that_cannot_be_held_out_are_refused(folder, sheet, protocol, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(open_dataset(folder, sheet), **protocol)


def test_the_command_holds_out_groups(folder, sheet, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["evaluate", str(folder), "--labels", str(sheet), "--split-by", "site", "--json"])
    answer = json.loads(capsys.readouterr().out)
    assert answer["protocol"] == "3 folds that hold out whole groups by 'site'"
    assert "kept as numbers: 'site'" in answer["notes"][0]


def test_a_command_that_fails_still_makes_its_offers(tmp_path, clean_files, capsys):
    write_folder(tmp_path, {name.replace("/", "_"): data for name, data in clean_files.items()})
    with pytest.raises(SystemExit, match="no classes"):
        main(["evaluate", str(tmp_path)])
    assert "--labels prefixes" in capsys.readouterr().err
