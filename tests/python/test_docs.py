import runpy
import subprocess
from pathlib import Path

import pytest

SNIPPETS = runpy.run_path(str(Path(__file__).parents[1] / "docs/snippets.py"))


def runnable(page):
    return [block for block in SNIPPETS["blocks"](page) if block[0] in ("sh", "python")]


@pytest.mark.parametrize("page", [*filter(runnable, SNIPPETS["PAGES"])], ids=lambda page: page.name)
def test_a_pages_blocks_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, text in runnable(page):
        if language == "python":
            exec(text, names)
        else:
            done = subprocess.run(
                ["bash", "-euo", "pipefail", "-c", text], capture_output=True, text=True
            )
            assert done.returncode == 0, f"{text}\n{done.stderr}"
    for large in tmp_path.glob("*.npy"):
        large.unlink()
