"""Finding files, and writing them: whole or not at all, never over an input, and never with a formula in a cell."""

import glob
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from tarazu.errors import OptionError, quoted

if TYPE_CHECKING:
    import polars as pl

PathLike: TypeAlias = str | os.PathLike[str]


def files_at(source: PathLike) -> list[Path]:
    """The files that a path, folder or glob stands for, without hidden ones and markers such as _SUCCESS."""
    path = Path(source).expanduser()
    if path.exists() and not path.is_dir():
        return [path]
    matches = [path] if path.exists() else map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
    return sorted(
        file
        for match in matches
        for file in (match.rglob("*") if match.is_dir() else [match])
        if file.is_file() and not any(part[0] in "._" for part in file.relative_to(match).parts)
    )


def require_writable(path: Path, inputs: Iterable[str]) -> None:
    if path.is_dir() or not path.parent.is_dir():
        problem = "is a folder" if path.is_dir() else "is in a folder that does not exist"
        raise OptionError(f"Cannot write {quoted(path, 200)}: it {problem}.")
    if path.exists() and any(path.samefile(file) for source in inputs for file in files_at(source)):
        raise OptionError(f"{quoted(path, 200)} is an input, and would be overwritten. Choose another name.")


@contextmanager
def replacing(path: Path, inputs: Iterable[str]) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` once it is complete."""
    require_writable(path, inputs)
    target = path.resolve()
    draft = target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        if path.exists() and not path.is_file():  # a device or a pipe cannot be replaced
            yield path
            return
        draft.touch(mode=target.stat().st_mode if target.exists() else 0o666)
        yield draft
        draft.replace(target)
    except OSError as error:
        raise OptionError(f"Cannot write {quoted(path, 200)}: {error.strerror or error}.") from error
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
