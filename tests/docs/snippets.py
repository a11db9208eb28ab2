"""Finds the docs' fenced blocks. As a program, it writes those in C++ as one source file."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    """Each block's language and text."""
    return re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


def cpp_program():
    """Each block is a function of its own, with its includes and types in front of it."""
    outer = re.compile(r"^#include [^\n]*\n|^struct .*?^};\n", re.MULTILINE | re.DOTALL)
    texts = [text for page in PAGES for language, text in blocks(page) if language == "cpp"]
    parts = ["#include <drape/drape.hpp>\n#include <random>\n"]
    for i, text in enumerate(texts):
        parts += [*outer.findall(text), f"void block_{i}() {{\n{outer.sub('', text)}}}\n"]
    calls = "".join(f"  block_{i}();\n" for i in range(len(texts)))
    return "".join(parts) + f"int main() {{\n{calls}}}\n"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(cpp_program())
