import os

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
