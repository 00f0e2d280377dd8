"""What `ui/internals.py` and `web/internals.*` rely on. Other tests cover history and downloads."""

import re
import urllib.request

from coms_viz.ui.widgets.components import WEB, source
from tests.pictures import encode, photo, write_folder, zipped


def test_every_inner_part_that_is_named_exists(arrive):
    me = arrive("learn?lesson=lab").click("Parameters")
    seen = "[...document.querySelectorAll('[data-testid]')].map(node => node.dataset.testid)"
    found = {*me.page.evaluate(seen), *me.open("learn").page.evaluate(seen)}
    found |= {*me.go("Search").page.evaluate(seen)}
    me.page.evaluate(f"setInterval(() => (window.all ??= []).push(...{seen}), 200)")
    few = [encode(photo(index, (97, 83))) for index in range(6)]
    me.upload("dataset", {"many.zip": zipped({f"{n}.jpg": few[n % 6] for n in range(600)})})
    found |= {*me.page.evaluate("[...new Set(all)]")}  # with the bar of its preview
    named = set(
        re.findall(
            r'data-testid="?(\w+)', "".join(source(path.name) for path in WEB.glob("internals.*"))
        )
    )
    assert len(named) > 10
    assert named <= found


def test_a_run_can_be_told_from_rest(arrive):
    me = arrive("learn?lesson=6")
    assert me.page.evaluate("comsViz.running()") is False
    me.page.evaluate("setInterval(() => window.ran ||= comsViz.running(), 1)")
    assert me.click("Lab", "tab").page.evaluate("window.ran") is True


def test_streamlit_keeps_no_bytes_of_an_upload(arrive, server):
    me = arrive().upload("photo", {"mine.jpg": encode(photo(82))})
    with urllib.request.urlopen(f"{server.url}/_stcore/metrics") as answer:
        metrics = answer.read().decode()
    assert "mine.jpg" in me.query["photo"]
    assert "cache_memory_bytes" in metrics
    assert not re.search(r'UploadedFileManager".*} [1-9]', metrics)


def test_a_dropped_folder_keeps_its_classes(arrive, tmp_path, clean_files):
    me, folder = arrive(""), write_folder(tmp_path / "set", clean_files)
    box = me.page.locator(".st-key-drop-zone").bounding_box()
    place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    data = {"items": [], "files": [str(folder)], "dragOperationsMask": 1}
    session = me.page.context.new_cdp_session(me.page)
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "data": data, **place})
    me.page.wait_for_url(re.compile("/(classes|inspect)"), timeout=60_000)
    assert "15 images in 3 classes" in me.wait().go("Inspect").text
