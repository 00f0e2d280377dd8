import csv
import io

from tests.pictures import HOSTILE_NAMES, encode, photo, zipped

PAGES = [
    "Classes",
    "Classify",
    "Inspect",
    "Search",
    "COMS, 2013",
    "Objects, 2002",
    "Learn",
    "Image",
]


def test_uploads_are_private_last_through_a_reload_and_can_be_deleted(arrive, server, clean_files):
    me = arrive("inspect").upload("dataset", {"secret.zip": zipped(clean_files)})
    folder = server.cache / "uploads" / me.query["data"]
    assert "24 hours" in me.text
    me.page.reload()
    assert "15 images" in me.wait().text

    stranger = arrive("search")
    stranger.page.get_by_role("combobox", name="Dataset").click()
    assert stranger.page.get_by_role("option").all_inner_texts() == ["Sample scenes"]
    assert "Your uploads" not in stranger.text
    guest = arrive(me.page.url)
    assert "15 images" in guest.text
    assert "Your uploads" not in guest.text

    assert (folder / "results.sqlite").exists()
    me.open("").click("Your uploads").click("Delete")
    assert not folder.exists()
    guest.page.reload()
    assert "expired or was deleted" in guest.wait().text


def test_names_stay_text_on_every_page_and_nothing_leaves_the_machine(arrive, tmp_path):
    names = [*HOSTILE_NAMES, "www.example.org"]
    files = {
        f"{name}/{name}{n}.jpg": encode(photo(25 * c + n))
        for c, name in enumerate(names)
        for n in range(3)
    }
    me = arrive().upload(
        "photo", {"![x](y).zip": zipped(files | {"=1+1/![x](www.example.org).jpg": b""})}
    )
    for title in PAGES:
        me.go(title)
        assert (
            me.page.locator("img[src$='y'], a[href*=example], [data-testid=stMain] b").count() == 0
        )
        if title in ("Classes", "Classify", "Inspect"):
            drawn = me.page.locator(".coms-chart").first.text_content()
            assert all(name in drawn for name in names)

    me.go("Inspect").click("Download")
    exported = me.download("All files and labels")
    assert "'=1+1" in {
        row["label"] for row in csv.DictReader(io.StringIO(exported.decode("utf-8-sig")))
    }
    me.click("Make a report")
    (tmp_path / "report.html").write_bytes(me.download("Report"))
    me.page.keyboard.press("Escape")
    me.page.locator("[data-testid=stSidebar]").get_by_role("button", name="Labels").click()
    me.wait().upload("labels", {"labels.csv": exported}).click("Apply")
    assert "changed 0 labels" in me.text
    assert "matched no file" not in me.text and "had no row" not in me.text

    me.page.goto((tmp_path / "report.html").as_uri())
    me.page.locator(".js-plotly-plot canvas").first.wait_for()
    assert me.page.locator(".js-plotly-plot").count() >= 4
    assert all(name in me.text for name in names)
