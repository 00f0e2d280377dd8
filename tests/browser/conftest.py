import pytest

from tests.browser.visitor import Visitor
from tests.pictures import unavailable
from tests.servers import chromium, find_chromium, serving


@pytest.fixture(scope="session")
def browser():
    if not find_chromium():
        unavailable("Chromium is not on PATH.")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    with serving(["coms_viz", "app", "--port"], tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def arrive(browser, server):
    """Opens a browser with no history. No visitor may meet an error or reach outside."""
    visitors = []

    def arrive(path="", **options):
        visitors.append(Visitor(browser, server.url, **options))
        return visitors[-1] if path is None else visitors[-1].open(path)

    yield arrive
    for visitor in visitors:
        visitor.page.context.close()
        assert visitor.errors == []
        assert visitor.outside == []
    assert "Traceback" not in server.log.read_text()
