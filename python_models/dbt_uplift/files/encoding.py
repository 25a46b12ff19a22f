"""A text file in UTF-8, however it was saved."""

import shutil
from io import StringIO
from itertools import filterfalse, islice
from pathlib import Path

import chardet

from dbt_uplift.files.columns import UnreadableFile

# What spreadsheets save. With every encoding to choose from, French is often taken for another.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
ENCODINGS += ["cp1252", "cp1250", "cp1251", "cp1254", "cp932", "cp949", "gb18030"]


def in_utf8(path: Path, scratch: Path) -> Path:
    # chardet weighs only its first 16 kB, and plain ASCII pulls it towards English.
    with path.open(encoding="latin-1", newline="") as file:
        blocks = iter(lambda: file.read(1 << 16) + file.readline(), "")  # faster than lines
        lines = (line for block in blocks if not block.isascii() for line in StringIO(block, ""))
        telling = [*file.readlines(16), *islice(filterfalse(str.isascii, lines), 1000)]
    sample = "".join(telling).encode("latin-1")
    encoding = chardet.detect(sample, include_encodings=ENCODINGS, compat_names=False)["encoding"]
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
