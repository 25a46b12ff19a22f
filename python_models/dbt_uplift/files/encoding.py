"""A text file in UTF-8, however it was saved."""

import re
import shutil
from itertools import filterfalse, islice
from pathlib import Path

import chardet

from dbt_uplift.files.columns import UnreadableFile

# What spreadsheets save. With every encoding to choose from, French is often taken for another.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
ENCODINGS += ["cp1252", "cp1250", "cp1251", "cp1254", "cp932", "cp949", "gb18030"]
# £ and ñ score as well as the Ł and ń that share their bytes, but far more files are Western.
LEAD: dict[str | None, float] = {"cp1252": 0.005}


def in_utf8(path: Path, scratch: Path) -> Path:
    guesses = chardet.detect_all(
        _telling_bytes(path), ignore_threshold=True, include_encodings=ENCODINGS, compat_names=False
    )
    encoding = max(guesses, key=lambda g: g["confidence"] + LEAD.get(g["encoding"], 0))["encoding"]
    if encoding is None:
        raise UnreadableFile("is not text. Save it as CSV in UTF-8.")
    if encoding == "utf-8":
        return path
    converted = scratch / "utf8.csv"
    with (
        path.open(encoding=encoding, newline="") as source,
        converted.open("w", encoding="utf-8", newline="") as target,
    ):
        shutil.copyfileobj(source, target)
    return converted


def _telling_bytes(path: Path) -> bytes:
    """Each cell once that is not plain ASCII: digits and repeats would drown the few letters."""
    with path.open("rb") as file:
        blocks = iter(lambda: file.read(1 << 16) + file.readline(1 << 16), b"")
        head = next(blocks, b"")
        rows = b"".join([head, *islice(filterfalse(bytes.isascii, blocks), 20)])
    cells = dict.fromkeys(filterfalse(bytes.isascii, re.split(rb'[,;\t"\r\n]', rows)))
    return head[:4096] if b"\0" in head else b" ".join(cells)
