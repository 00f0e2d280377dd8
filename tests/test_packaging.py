import re
import shutil
import subprocess
import sys
import zipfile

import pytest

import coms_viz
from coms_viz.locations import APP_ROOT
from tests.pictures import imported
from tests.servers import serving

PYTHON = (APP_ROOT / ".python-version").read_text().strip()


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    builder = imported("hatchling.builders.wheel").WheelBuilder(str(APP_ROOT))
    (path,) = builder.build(directory=str(tmp_path_factory.mktemp("dist")), versions=["standard"])
    return zipfile.ZipFile(path)


def test_the_wheel_holds_the_whole_app_and_nothing_outside_its_package(wheel):
    names = set(wheel.namelist())
    needed = [
        "_app/app.py",
        "_app/.streamlit/config.toml",
        "_app/pages/learn.py",
        "_app/sample_data/CREDITS.md",
        "ui/web/chart.js",
        "py.typed",
        "__init__.pyi",
        "features/bases/dense.npz",
    ]
    assert names >= {f"coms_viz/{name}" for name in needed}
    assert all(name.startswith("coms_viz") for name in names)


@pytest.mark.parametrize("start", ["wheel", "streamlit"])
def test_however_started_it_listens_on_loopback_alone(wheel, tmp_path, start):
    wheel.extractall(tmp_path / "site")
    command = (
        ["coms_viz", "app", "--port"]
        if start == "wheel"
        else ["streamlit", "run", APP_ROOT / "app.py", "--server.port"]
    )
    with serving(command, tmp_path, PYTHONPATH=str(tmp_path / "site")) as server:
        assert re.search(r"started on 127\.0\.0\.1:", server.log.read_text())


def test_a_foreign_origin_makes_no_lookup(monkeypatch):
    from streamlit import net_util
    from streamlit.web.server.server_util import is_url_from_allowed_origins

    from coms_viz.ui.internals import stay_offline

    monkeypatch.setattr(net_util, "get_internal_ip", lambda: None)
    monkeypatch.setattr(net_util, "get_external_ip", lambda: pytest.fail("It asked a web service."))
    stay_offline()
    assert not is_url_from_allowed_origins("http://elsewhere.example")


def imported_by(code):
    probe = f"{code}; import sys; print(*sys.modules)"
    return set(
        subprocess.run(
            [sys.executable, "-c", probe], capture_output=True, text=True, check=True
        ).stdout.split()
    )


def test_the_core_needs_no_interface_and_nothing_imports_torch():
    modules = imported_by("from coms_viz import *")
    assert not modules & {"streamlit", "plotly", "torch", "transformers"}


def test_numpy_is_not_loaded_before_its_threads_can_be_set_to_sleep():
    assert "numpy" not in imported_by("import coms_viz.cli, coms_viz.ui.shell")


def test_the_home_page_starts_without_the_slow_imports():
    modules = imported_by(
        "import coms_viz.ui.inputs.sidebar, coms_viz.ui.sections.image, coms_viz.ui.sections.fit,"
        " coms_viz.ui.inputs.photos"
    )
    assert not modules & {"sklearn", "scipy.stats", "pandas", "pyvinecopulib", "torch"}


def test_the_documented_examples_run_and_cover_the_public_api(tmp_path, monkeypatch):
    page = (APP_ROOT / "docs" / "api.md").read_text("utf-8")
    shutil.copytree(APP_ROOT / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    subprocess.run(
        [
            sys.executable,
            "-m",
            "coms_viz",
            "signatures",
            "sample_data/scenes",
            "-o",
            "signatures.npz",
        ],
        check=True,
    )
    names = {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, names)
    assert min(names["scores"].mean(), names["results"]["coms"].accuracy) > 0.6
    assert not [name for name in coms_viz.__all__ if f"`{name}" not in page]


def test_an_old_python_gets_a_plain_message():
    probe = "import sys; sys.version_info = (3, 13, 0); import coms_viz"
    ended = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True)
    assert ended.stderr.startswith(f"coms-viz needs Python {PYTHON}.")


@pytest.mark.skipif(sys.platform == "win32", reason="The README has a line for PowerShell.")
def test_make_names_the_python_it_needs_and_leaves_no_environment(tmp_path):
    for name in ("Makefile", ".python-version", "pyproject.toml", "requirements.txt"):
        shutil.copy(APP_ROOT / name, tmp_path)
    command = ["make", "run", "PYTHON=echo Python 3.9.6"]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ended.stderr.startswith(f"coms-viz needs Python {PYTHON},")
    assert not (tmp_path / ".venv").exists()
