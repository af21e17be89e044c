"""Which files a C or C++ file includes."""

import re
from functools import cache
from pathlib import Path

from support.runner import ROOT

PUBLIC_HEADERS = ROOT / "engine/api/include"
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


@cache
def names_in(path: Path) -> list[str]:
    """Every include of a file, as it is written."""
    return INCLUDE.findall(path.read_text())


@cache
def included_by(path: Path) -> list[Path]:
    """The project's files that a file includes directly."""
    candidates = (folder / name for name in names_in(path) for folder in (ROOT, PUBLIC_HEADERS, path.parent))
    return [candidate.resolve() for candidate in candidates if candidate.is_file()]
