import os
import subprocess
import sys
from pathlib import Path

import pytest

os.environ["MPLBACKEND"] = "agg"
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


@pytest.fixture
def program(tmp_path):
    """The raw samples of the program that the package installed."""

    def run(*words):
        command = [
            Path(sys.executable).parent / "drape",
            "sample",
            *map(str, words),
            "--format",
            "raw",
        ]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout

    return run
