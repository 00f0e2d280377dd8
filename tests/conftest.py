import os
import secrets

import pytest
from hypothesis import HealthCheck, settings

from tests import pictures

settings.register_profile(
    "quick",
    max_examples=30,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def shared_cache(tmp_path_factory):
    os.environ["COMS_VIZ_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["COMS_VIZ_DATA"] = str(tmp_path_factory.mktemp("data"))


@pytest.fixture(autouse=True)
def data_folder(shared_cache, tmp_path_factory, monkeypatch):
    """Tests share their pictures, and so would find each other's reviews."""
    folder = tmp_path_factory.getbasetemp() / "data" / secrets.token_hex(8)
    monkeypatch.setenv("COMS_VIZ_DATA", str(folder))
    return folder


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache, for one test alone."""
    monkeypatch.setenv("COMS_VIZ_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def clean_files():
    return pictures.small_dataset()


@pytest.fixture
def folder(tmp_path, clean_files):
    return pictures.write_folder(tmp_path / "set", clean_files)


@pytest.fixture(scope="session")
def scenes():
    """The sample photos' dense signatures."""
    return pictures.load_corpus(pictures.SAMPLE_SCENES)
