"""Check that every dependency has wheels for every laptop: python -m docs.wheels

It needs `pip install uv`, and asks the package index; nothing is installed.
"""

import itertools
import os
import subprocess
import sys

PLATFORMS = ("x86_64-pc-windows-msvc", "aarch64-apple-darwin", "x86_64-manylinux_2_28")
PYTHONS = ("3.11", "3.12", "3.13", "3.14")


def pins(platform, python, *options):
    command = [sys.executable, "-m", "uv", "pip", "compile", "requirements.txt", "--quiet"]
    command += ["--no-header", "--no-annotate", "--python", sys.executable, *options]
    command += ["--python-platform", platform, "--python-version", python]
    # ONNX Runtime has no wheel for Python 3.14 on macOS 13.
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0" if python == "3.14" else "13.0"}
    return subprocess.run(command, capture_output=True, text=True, env=environment)


if __name__ == "__main__":
    faults = 0
    for platform, python in itertools.product(PLATFORMS, PYTHONS):
        wheels = pins(platform, python, "--only-binary", ":all:")
        # pip takes the newest release, and builds it from source if it has no wheel.
        built = set(pins(platform, python).stdout.split()) - set(wheels.stdout.split())
        fault = wheels.stderr.strip() if wheels.returncode else ", ".join(sorted(built))
        print(f"{platform}, Python {python}: {'no wheel for ' + fault if fault else 'fine'}")
        faults += bool(fault)
    sys.exit(faults > 0)
