"""What the readers need to know of a run, and the scratch files that last as long as it does."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Source:
    """Where the rows are."""

    tables: tuple[Any, ...]  # paths, or tables in memory
    names: tuple[str, ...] | None = None  # the user's names for the tables' models
    side: Any = None  # --with


@dataclass
class ReadRequest:
    """How to read them."""

    wanted: tuple[str, ...]  # the names that the options mention; they tell a header from a title
    sheet: str | None = None
    filter: str | None = None
    score: str | None = None  # --pred, which chooses among a log's scores
    encoding: str | None = None
    has_header: bool = True
    footers: str | None = None
    splits_lines: bool = False  # without a header, column 1 may be a line's first word and column 2 the rest
    lenient: bool = False  # the slow way, once the fast one has balked
    spooled: dict[str, Path] = field(default_factory=dict)  # pipes can be read only once
    _folder: tempfile.TemporaryDirectory[str] | None = None

    def scratch_file(self) -> Path:
        self._folder = self._folder or tempfile.TemporaryDirectory(prefix="tarazu-", ignore_cleanup_errors=True)
        with tempfile.NamedTemporaryFile(dir=self._folder.name, delete=False) as file:
            return Path(file.name)

    def close(self) -> None:
        if self._folder:
            self._folder.cleanup()
