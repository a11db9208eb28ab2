"""Python and SymPy allow names, such as Greek letters, that a formula does not."""

import re


def spelt(name: str) -> str:
    is_plain = re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) and name not in ("pi", "inf")
    return name if is_plain else f"name__{name.encode().hex()}"


def unspelt(text: str) -> str:
    """With the user's own names again."""
    return re.sub(
        r"\bname__((?:[0-9a-f]{2})+)\b",
        lambda found: bytes.fromhex(found[1]).decode(errors="replace"),
        text,
    )
