import json

import pytest

from coms_viz.locations import SERVED_VARIABLE
from tests.pictures import write_folder


@pytest.fixture
def serve(tmp_path, monkeypatch):
    def serve(files):
        monkeypatch.setenv(
            SERVED_VARIABLE, json.dumps([str(write_folder(tmp_path / "served", files))])
        )

    return serve


@pytest.fixture
def small(serve, clean_files):
    serve(clean_files)
