import shutil
import socket
import subprocess
import time
from collections import namedtuple
from contextlib import contextmanager

import pytest

from coms_viz import InputError
from coms_viz.cli import serving as audiences
from coms_viz.locations import APP_ROOT
from tests.browser.visitor import Visitor
from tests.pictures import encode, photo, unavailable
from tests.servers import serving


@contextmanager
def nginx(folder, port, app_url):
    """With the very block that the docs give."""
    if not (program := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")):
        unavailable("nginx is not installed.")
    block = (
        (APP_ROOT / "docs" / "serving.md").read_text("utf-8").split("```nginx")[1].split("```")[0]
    )
    scratch = "".join(
        f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    block = block.replace("http://127.0.0.1:8501", app_url)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid nginx.pid; events {{}}"
        f" http {{ access_log off; {scratch} server {{ listen 127.0.0.1:{port}; {block} }} }}"
    )
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            while not (folder / "nginx.pid").exists():
                assert process.poll() is None
                time.sleep(0.02)
            yield
        finally:
            process.terminate()


def test_behind_nginx_with_another_name_and_a_path_prefix(browser, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    public = f"http://class.localhost:{port}"  # browsers take every such name for loopback
    command = ["coms_viz", "app", "--proxy", f"{public}/coms", "--port"]
    with serving(command, tmp_path) as server, nginx(tmp_path, port, server.url):
        me = Visitor(browser, public).open("coms/")
        me.upload("photo", {"a.jpg": encode(photo(1)), "b.jpg": encode(photo(82))})
        assert me.read("normal", "chart.data.length") > 0
        assert (
            me.cards("photo-batch").locator("img").first.evaluate("image => image.naturalWidth") > 0
        )
        assert me.go("Learn").page.url.startswith(f"{public}/coms/learn")
        me.page.context.close()
    assert me.outside == []
    assert f"Visitors open {public}/coms/" in server.log.read_text("utf-8")


def test_serving_offers_the_machine_s_own_addresses_and_accepts_no_other_name(monkeypatch):
    Entry, Status = namedtuple("Entry", "family address"), namedtuple("Status", "isup")
    cards = {"lo": "127.0.0.1", "bridge": "172.17.0.1", "wifi": "192.168.1.20", "cable": "10.0.0.2"}
    monkeypatch.setattr(
        "psutil.net_if_addrs", lambda: {n: [Entry(socket.AF_INET, a)] for n, a in cards.items()}
    )
    monkeypatch.setattr("psutil.net_if_stats", lambda: {n: Status(n != "cable") for n in cards})
    monkeypatch.setattr(socket, "gethostname", lambda: "Desk")
    audience = audiences.on_network(8600)
    assert audience.urls == ["http://192.168.1.20:8600", "http://172.17.0.1:8600"]
    allowed = {value for name, value in audience.options if name == "server.allowedHosts"}
    assert allowed == {"localhost", "127.0.0.1", "192.168.1.20", "172.17.0.1", "desk", "desk.local"}
    del cards["bridge"], cards["wifi"]
    with pytest.raises(InputError, match="no network"):
        audiences.on_network(None)
