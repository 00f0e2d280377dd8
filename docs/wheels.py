"""Check that every dependency has wheels for every laptop: python -m docs.wheels

It needs `pip install uv`, and asks the package index; nothing is installed.
"""

import os
import subprocess
import sys
from pathlib import Path

PLATFORMS = ("x86_64-pc-windows-msvc", "aarch64-apple-darwin", "x86_64-manylinux_2_28")
PYTHON = Path(".python-version").read_text().strip()


def pins(platform, *options):
    command = [sys.executable, "-m", "uv", "pip", "compile", "requirements.txt", "--quiet"]
    command += ["--no-header", "--no-annotate", "--python", sys.executable, *options]
    command += ["--python-platform", platform, "--python-version", PYTHON]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}  # the oldest for ONNX Runtime
    return subprocess.run(command, capture_output=True, text=True, env=environment)


if __name__ == "__main__":
    faults = 0
    for platform in PLATFORMS:
        wheels = pins(platform, "--only-binary", ":all:")
        # pip takes the newest release, and builds it from source if it has no wheel.
        built = set(pins(platform).stdout.split()) - set(wheels.stdout.split())
        fault = wheels.stderr.strip() if wheels.returncode else ", ".join(sorted(built))
        print(f"{platform}, Python {PYTHON}: {'no wheel for ' + fault if fault else 'fine'}")
        faults += bool(fault)
    sys.exit(faults > 0)
