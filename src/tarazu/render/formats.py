"""The formats of a report, and the endings of their files."""

import os

from tarazu.errors import OptionError
from tarazu.wording.messages import examples

FORMATS = {
    "text": (".txt",),
    "json": (".json",),
    "markdown": (".md", ".markdown"),
    "html": (".html", ".htm"),
    "csv": (".csv",),
    "latex": (".tex",),
    "svg": (".svg",),
}


def format_of(path: str | os.PathLike[str]) -> str:
    for name, endings in FORMATS.items():
        if os.fspath(path).lower().endswith(endings):
            return name
    usual = examples((endings[0] for endings in FORMATS.values()), len(FORMATS))
    raise OptionError("reports.unknown_ending", path=path, endings=usual)
