"""Finding files, and writing them: whole or not at all, never over an input, and never with a formula in a cell."""

import glob
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from tarazu.errors import OptionError

if TYPE_CHECKING:
    import polars as pl

PathLike: TypeAlias = str | os.PathLike[str]
_STANDARD_INPUT = 0


def files_at(source: PathLike, hidden: bool = False) -> list[Path]:
    """The files that a path, folder or glob stands for. Hidden ones, and markers such as _SUCCESS, only if asked."""
    path = Path(source).expanduser()
    if path.exists() and not path.is_dir():
        return [path]
    matches = [path] if path.exists() else map(Path, glob.glob(str(path), recursive=True))
    return sorted(
        {
            file
            for match in matches
            for file in (match.rglob("*") if match.is_dir() else [match])
            if file.is_file() and (hidden or not _is_hidden(file.relative_to(match)))
        }
    )


def _is_hidden(path: Path) -> bool:
    """A folder named key=value is a partition, whatever its key starts with."""
    names = [path.name, *(folder for folder in path.parent.parts if "=" not in folder)]
    return any(name.startswith((".", "_")) for name in names)


def require_writable(path: Path, inputs: Iterable[str]) -> None:
    with _writing(path):
        if path.is_dir():
            raise OptionError("files.output_is_folder", path=path)
        if not path.parent.is_dir():
            raise OptionError("files.output_has_no_folder", path=path)
        if path.is_file() and any(_is_read_from(path, source) for source in inputs):
            raise OptionError("files.output_is_input", path=path)


def _is_read_from(path: Path, source: str) -> bool:
    if source != "-":
        return any(path.samefile(file) for file in files_at(source))
    try:
        return os.path.samestat(path.stat(), os.fstat(_STANDARD_INPUT))
    except OSError:  # it is closed
        return False


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OptionError("files.cannot_write", path=path, cause=error.strerror or str(error)) from error


@contextmanager
def replacing(path: Path, inputs: Iterable[str]) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` once it is complete."""
    require_writable(path, inputs)
    with _writing(path):
        if path.exists() and not path.is_file():  # a device or a pipe cannot be replaced
            yield path
            return
        target = path.resolve()
        draft = target.with_name(f".{os.urandom(8).hex()}.part")
        try:
            draft.touch(mode=target.stat().st_mode if target.exists() else 0o666)
            yield draft
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def without_formulas(frame: "pl.DataFrame") -> "pl.DataFrame":
    """Put an apostrophe before each cell and name that a spreadsheet would run. Plain numbers stay numbers."""
    import polars as pl

    def guarded(text: pl.Expr) -> pl.Expr:
        runs = text.str.contains(r"^\s*[=+\-@]|^[\t\r]") & text.cast(pl.Float64, strict=False).is_null()
        return pl.when(runs).then(pl.lit("'") + text).otherwise(text)

    names = pl.DataFrame({"name": frame.columns}).select(guarded(pl.col("name"))).to_series()
    cells = frame.select(
        (guarded(pl.nth(index)) if dtype == pl.String else pl.nth(index)).alias(str(index))
        for index, dtype in enumerate(frame.dtypes)
    )
    return cells.rename(dict(zip(cells.columns, names, strict=True)))
