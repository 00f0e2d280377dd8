"""A dataset with planted faults is cleaned from the keyboard."""

import csv
import io
import zipfile

from PIL import Image

import coms_viz
from coms_viz.locations import SAMPLE_SCENES
from tests.browser.visitor import Visitor
from tests.pictures import encode, small_dataset, write_folder, zipped
from tests.servers import serving

CLASSES = ("city", "coast", "industrial_interior")
QUEUE = ".coms-queue"


def planted():
    """The files, and the clean dataset that they should become."""
    count = min(len(list((SAMPLE_SCENES / name).iterdir())) for name in CLASSES)
    clean = {
        f"{'test' if path.endswith('0.jpg') else 'train'}/{path.replace('/', f'/{path[:2]}')}": data
        for path, data in small_dataset(CLASSES, count).items()
    }
    files = dict(clean)
    files["train/city/ci1 copy.jpg"] = clean["train/city/ci1.jpg"]
    smaller = Image.open(io.BytesIO(clean["train/coast/co2.jpg"])).resize((240, 120))
    files["train/coast/small.jpg"] = encode(smaller, quality=70)
    files["train/city/leak.jpg"] = clean["test/city/ci0.jpg"]
    for right, wrong in (("industrial_interior/in3", "coast/in3"), ("coast/co4", "city/co4")):
        files[f"train/{wrong}.jpg"] = files.pop(f"train/{right}.jpg")
    return files, clean


def on_screen(me):
    me.page.locator(f"{QUEUE} .member").first.wait_for()
    members = me.page.locator(f"{QUEUE} .member").evaluate_all(
        "all => all.map(m => m.dataset.path)"
    )
    return me.page.locator(QUEUE).get_attribute("data-kind"), members


def test_a_dataset_is_cleaned_by_keys_and_a_kill_loses_nothing(browser, tmp_path):
    files, clean = planted()
    root = write_folder(tmp_path / "set", files)
    command, local = ["coms_viz", "app", str(root), "--port"], {"COMS_VIZ_VISITORS": ""}
    with serving(command, tmp_path, **local) as server:
        me = Visitor(browser, server.url).open("inspect").click("Review the findings")
        first = on_screen(me)
        assert first == ("copies", ["test/city/ci0.jpg", "train/city/leak.jpg"])
        me.page.keyboard.type("12a")  # the wrong one is kept
        me.wait().page.keyboard.press("z")
        assert on_screen(me.wait()) == first
        me.page.keyboard.type("aaa")  # faster than the server answers
        answered = []
        while me.wait().page.locator(f"{QUEUE} .member").count():
            kind, paths = on_screen(me)
            assert (kind, paths) not in answered, "A finding came back."
            answered.append((kind, paths))
            if paths == ["train/city/co4.jpg"]:
                me.page.locator(f"{QUEUE} .evidence.ready").wait_for()
                me.page.keyboard.type("rcoa\n")
            else:
                me.page.keyboard.press("a" if paths == ["train/coast/in3.jpg"] else "k")
        me.page.keyboard.press("z")
        assert on_screen(me.wait()) == answered[-1]
        me.page.keyboard.press("y")
        steps = f"Your review ({3 + len(answered)} steps)"
        assert steps in me.wait().text
        assert me.click("Summary", "tab").chart("class-sizes").is_visible()
        server.process.kill()
        assert not me.errors and "Traceback" not in server.log.read_text()
        me.page.context.close()

    moved = root.rename(tmp_path / "moved")
    command[2] = str(moved)
    with serving(command, tmp_path, **local) as server:
        me = Visitor(browser, server.url).open("inspect?findings=review")
        assert (
            steps in me.text and "Nothing is left to decide here. 3 files dropped and 2" in me.text
        )
        with zipfile.ZipFile(
            io.BytesIO(me.click("Download").download("Cleaned dataset"))
        ) as archive:
            found = {name: archive.read(name) for name in archive.namelist()}
        me.page.context.close()

    out = write_folder(tmp_path / "out", found)
    changes = csv.DictReader(io.StringIO(found.pop("changes.csv").decode("utf-8-sig")))
    assert found == clean
    assert {row["file"] for row in changes} == files.keys() - clean.keys()
    assert {path: (moved / path).read_bytes() for path in files} == files
    again = coms_viz.inspect(out)
    assert not again.duplicates
    assert not {"in3.jpg", "co4.jpg"} & {finding.item.name for finding in again.label_issues}
    for side in ("train", "test"):  # torchvision's ImageFolder: a folder for each class, no other
        assert tuple(sorted(entry.name for entry in (out / side).iterdir())) == CLASSES


def test_each_visitor_has_a_review_that_no_other_can_see(arrive, server, clean_files):
    me = arrive("inspect?findings=summary").upload("dataset", {"set.zip": zipped(clean_files)})
    me.click("Map", "tab")
    me.cards("selection").first.get_by_role("checkbox").check()
    me.wait().page.locator("[class*=st-key-ticked-selection-drop] button").first.click()
    me.wait().click("Drop 1 picture")
    assert "14 images" in me.text
    other = arrive(me.page.url).click("Your review")
    assert "15 images" in other.text
    assert not {"Undo", "Delete it", "Delete the review"} & {*other.text.splitlines()}
    me.page.reload()
    assert "14 images" in me.wait().text
    saved = me.click("Your review").download("Download the review")
    logs = server.cache.parent / "data" / "reviews"
    assert saved in [path.read_bytes() for path in logs.rglob("*.jsonl")]
    assert "15 images" in me.click("Delete the review").click("Yes, delete").text
    assert saved not in [path.read_bytes() for path in logs.rglob("*.jsonl")]
    assert "14 images" in other.upload("review", {"review.jsonl": saved}).text
