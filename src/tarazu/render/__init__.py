"""One view of each result, and then each format. Every format's module loads only when it is asked for."""

import json
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from tarazu.common.files import replacing, without_formulas
from tarazu.kinds import choice
from tarazu.options import FORMATS, Options, format_of
from tarazu.results import Result

if TYPE_CHECKING:
    import polars as pl

    from tarazu.render.view import View

_FILE_WIDTH = 80


def render(result: Result, format: str, lang: str, width: int | None = None) -> str:
    match choice(*FORMATS).checked("--format", format):
        case "json":
            return (
                json.dumps(result.to_dict(), allow_nan=False, ensure_ascii=False, indent=2).translate(_escapes()) + "\n"
            )
        case "csv":
            return without_formulas(to_frame(result)).write_csv()
        case "html":
            from tarazu.render.html import page

            return page(_view(result, lang))
        case "markdown":
            from tarazu.render.markdown import markdown

            return markdown(_view(result, lang))
    from tarazu.render.text import text

    return text(_view(result, lang), width or max(40, shutil.get_terminal_size().columns))


def save(result: Result, path: Path, format: str | None, lang: str) -> None:
    content = render(result, format or format_of(path), lang, _FILE_WIDTH)
    with replacing(path, result.origin.inputs) as draft:
        draft.write_text(content, encoding="utf-8", errors="backslashreplace", newline="")


def for_notebook(result: Result) -> str:
    from tarazu.render.html import fragment

    return fragment(_view(result, result.origin.lang))


def to_frame(result: Result) -> "pl.DataFrame":
    from tarazu.render.tidy import tidy

    return tidy(result)


def _view(result: Result, lang: str) -> "View":
    from tarazu.render.views import view_of

    return view_of(result, Options(lang=lang).lang)  # type: ignore[arg-type]


def _escapes() -> dict[int, str]:
    """Controls that JSON allows as they are, but that a terminal would obey."""
    return {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A))}
