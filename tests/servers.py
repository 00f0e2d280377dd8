"""A real server and a real browser, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
_IDLE = """() => document.querySelector('h1')
  && document.querySelector('[data-testid=stApp]').dataset.testScriptState === 'notRunning'
  && !document.querySelector('[data-testid=stProgress], [data-testid=stSkeleton]')
  && !document.querySelector(':is(.coms-gallery, .coms-queue)[aria-busy=true], .st-key-refresh')
  && !document.querySelector('[class*=st-key-chart-]:not(:has(.coms-chart))')
  && !window.comsViz?.drawing"""


@dataclass
class Server:
    url: str
    process: subprocess.Popen
    log: Path
    cache: Path


@contextmanager
def serving(command, folder, **environment):
    """`command` is a module and its arguments, ending with the option that takes a port.

    By default it serves as to a classroom, so that each new browser has a review of its own.
    """
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    log, cache = folder / "server.log", folder / "cache"
    environment = (
        os.environ
        | {"COMS_VIZ_CACHE": str(cache), "COMS_VIZ_DATA": str(folder / "data")}
        | {"STREAMLIT_SERVER_HEADLESS": "true", "COMS_VIZ_VISITORS": "1"}
        | environment
    )
    with log.open("w") as output:
        process = subprocess.Popen(
            [sys.executable, "-m", *command, str(port)],
            cwd=folder,
            env=environment,
            stdout=output,
            stderr=output,
        )
    try:
        while "started on" not in log.read_text():
            assert process.poll() is None, log.read_text()
            time.sleep(0.01)
        yield Server(f"http://127.0.0.1:{port}", process, log, Path(environment["COMS_VIZ_CACHE"]))
    finally:
        process.terminate()
        process.wait(30)


def find_chromium():
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=_QUIET)
        yield browser
        browser.close()


def new_visitor(browser, **options):
    return browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options)


def settle(page, pause=200):
    """Wait until the script, its jobs and the charts are all done, twice running."""
    for _ in range(2):
        page.wait_for_timeout(pause)
        page.wait_for_function(_IDLE, timeout=300_000)
