import json

import pytest

from coms_viz.locations import SERVED_VARIABLE
from coms_viz.ui import memory
from coms_viz.ui.inputs import sources
from tests.pages.app import App, numbers
from tests.pictures import zipped


@pytest.fixture
def sited(serve, clean_files):
    """The dataset, with a sheet that puts two photos of each class at the north site."""
    rows = (
        f"{path},{'north' if path[-5] in '01' else 'south'},{n * 1.5}"
        for n, path in enumerate(clean_files)
    )
    serve(clean_files | {"metadata.csv": "\n".join(["file,site,depth", *rows]).encode()})
    app = App("inspect")
    for title in ("Read metadata", "Apply"):
        next(button for button in app.at.button if button.label.startswith(title)).click()
        app.run()
    return dict(app.at.query_params)


def test_a_column_colours_the_map_and_tags_the_pictures(sited):
    app = App("inspect", **sited, column="depth")
    points, *keys = app.charts["map"]["data"]
    assert numbers(points["marker"]["color"]).tolist() == [n // 3 for n in range(15)]
    assert keys[0]["name"] == "0 to 3"
    assert app.galleries["selection"][0]["tag"][0] == "depth: 0 to 3"


def test_a_filter_narrows_galleries_matches_and_the_confusions(sited):
    view = sited | {"column": "site", "only": "north"}
    for page, gallery in (("inspect", "selection"), ("search", "matches")):
        assert {card["hint"][-5] for card in App(page, **view).galleries[gallery]} == {"0", "1"}
    app = App("classify", **view)
    assert "where site is north" in app.text
    assert (
        sum(int(cell or 0) for row in app.charts["confusion"]["data"][0]["text"] for cell in row)
        == 6
    )
    assert sorted(App("classify", **sited, column="site").charts["by-value"]["data"][0]["y"]) == [
        "north (6)",
        "south (9)",
    ]


def test_a_link_names_a_served_folder_whatever_its_place_on_the_command_line(tmp_path, monkeypatch):
    folders = [str(tmp_path / name) for name in ("birds", "a/set", "b/set", "sample")]
    names = []
    for order in (folders, folders[::-1]):
        monkeypatch.setenv(SERVED_VARIABLE, json.dumps(order))
        names.append(sources.served())
    assert names[0] == names[1]
    assert (len(names[0]), names[0]["birds"].name, "sample" in names[0]) == (4, "birds", False)


def test_deleting_an_upload_drops_all_that_was_made_from_it(clean_files):
    app = App("inspect").upload("Your own", {"set.zip": zipped(clean_files)})
    upload = sources.find_upload(app.at.query_params["data"])

    def mentions():
        return sum(
            upload.id in str(entry) or upload.id in entry.owners
            for entry in memory.store._entries.values()
        )

    assert mentions() > 3
    upload.delete()
    sources.sweep()
    assert mentions() == 0


def test_whole_groups_can_be_held_out(sited):
    app = App("classify", **sited, protocol="groups", **{"split-by": "site"})
    assert "site" in app.text.partition("95% interval")[2].partition(". ")[0]
