"""Runs clang-tidy on every C and C++ file of a build, and so on the headers that they include.

The second argument is the wheel's build, which adds the Python bindings.
It cannot parse the CUDA toolkit, so it sees the kernels through their tests on the host.
"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def flags_of(command: str) -> list[str]:
    words = shlex.split(command)
    flags = [word for word in words[1 : words.index("-o")] if not word.startswith("-W")]
    # A template is then checked where it is used, which spares most of the standard library.
    return [*flags, "-fdelayed-template-parsing"]


def check(file: str, flags: list[str]) -> str:
    done = subprocess.run(
        ["clang-tidy-14", "--quiet", file, "--", *flags], capture_output=True, text=True
    )
    return done.stdout + done.stderr if done.returncode else ""


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    # The tests build the examples against an installed drape.
    lists = [*build.glob("installed/*/compile_commands.json"), build / "compile_commands.json"]
    entries = [entry for path in lists for entry in json.loads(path.read_text())]
    bindings = json.loads((Path(sys.argv[2]) / "compile_commands.json").read_text())
    entries += [entry for entry in bindings if "/src/python/" in entry["file"]]
    files = {
        e["file"]: flags_of(e["command"]) for e in entries if e["file"].endswith((".c", ".cpp"))
    }
    for name in ("jobs.c", "tables.c"):
        files[f"tests/interfaces/{name}"] = ["-std=c99", f"-I{build}/include"]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        complaints = "".join(pool.map(check, files, files.values()))
    print(complaints or f"clang-tidy: {len(files)} files are clean")
    return 1 if complaints else 0


if __name__ == "__main__":
    sys.exit(main())
