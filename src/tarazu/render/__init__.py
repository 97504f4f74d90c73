"""One view of each result, and then each format. Every format's module loads only when it is asked for."""

import json
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from tarazu.common.files import replacing, without_formulas
from tarazu.errors import OptionError
from tarazu.render.formats import FORMATS, format_of
from tarazu.wording.catalogue import LANGUAGES
from tarazu.wording.messages import examples
from tarazu.wording.words import Words

if TYPE_CHECKING:
    import polars as pl

    from tarazu.render.view import View
    from tarazu.results import Finding, Result

_FILE_WIDTH, _LEAST_WIDTH = 80, 40
# JSON allows these as they are, but a terminal would obey them.
_CONTROLS = (*range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A))


def in_english(finding: "Finding") -> str:
    from tarazu.render.views.findings import worded

    return worded(finding, Words("en")).plain()


class Report:
    """A result in a language: by default, the one in which it was asked for."""

    def __init__(self, result: "Result", lang: str | None = None) -> None:
        self.result, self.lang = result, lang or result.origin.lang
        if self.lang not in LANGUAGES:
            raise OptionError("reports.unknown_language", given=str(lang), known=examples(LANGUAGES))

    def render(self, format: str, width: int | None = None) -> str:
        if format == "json":
            document = json.dumps(self.result.to_dict(), allow_nan=False, ensure_ascii=False, indent=2)
            return document.translate({code: f"\\u{code:04x}" for code in _CONTROLS}) + "\n"
        if format == "csv":
            return without_formulas(self.frame(wide=False)).write_csv()
        if format == "text":
            from tarazu.render.text import text

            return text(self._view(), width or max(_LEAST_WIDTH, shutil.get_terminal_size().columns))
        return self._document(format)

    def _document(self, format: str) -> str:
        match format:
            case "html":
                from tarazu.render.html import page as write
            case "markdown":
                from tarazu.render.markdown import markdown as write
            case "latex":
                from tarazu.render.latex import latex as write
            case "svg":
                from tarazu.render.svg import picture as write
            case _:
                raise OptionError("reports.unknown_format", given=str(format), known=examples(FORMATS, len(FORMATS)))
        return write(self._view())

    def save(self, path: Path, format: str | None) -> None:
        content = self.render(format or format_of(path), _FILE_WIDTH)
        with replacing(path, self.result.origin.inputs) as draft:
            draft.write_text(content, encoding="utf-8", errors="backslashreplace", newline="")

    def for_notebook(self) -> str:
        from tarazu.render.html import fragment

        return fragment(self._view())

    def frame(self, wide: bool) -> "pl.DataFrame":
        if wide:
            from tarazu.render.wide import wide_frame

            return wide_frame(self.result)
        from tarazu.render.tidy import tidy

        return tidy(self.result)

    def _view(self) -> "View":
        from tarazu.render.views import view_of

        return view_of(self.result, self.lang)
