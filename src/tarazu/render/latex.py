"""LaTeX to \\input in a paper, or to take a table from. It has what the text report has."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from tarazu.render.view import Bullets, Folded, Grid, Heading, Opening, Paragraph, ReportBlock, Table, View
from tarazu.wording.messages import inert
from tarazu.wording.text import Span, Text

_ESCAPES = str.maketrans(
    {
        **{char: f"\\{char}" for char in "#$%&_{}"},
        # A bracket or a star would be read as part of the \\ or \item before it.
        **{char: f"{{{char}}}" for char in "[]*"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "−": "$-$",
        "×": r"$\times$",
        "÷": r"$\div$",
        "∞": r"$\infty$",
        "≥": r"$\geq$",
        "≤": r"$\leq$",
        "χ": r"$\chi$",
        "²": "$^2$",
    }
)
_T1_SYMBOLS = {"Ð": "DH", "ð": "dh", "Þ": "TH", "þ": "th", "Đ": "DJ", "đ": "dj", "Ŋ": "NG", "ŋ": "ng"}
_T1_SYMBOLS |= {"«": "guillemotleft", "»": "guillemotright", "„": "quotedblbase", "‚": "quotesinglbase"}
# pdfTeX's default font encoding lacks these. LaTeX knows T1 without a package.
_FROM_T1 = str.maketrans(
    {
        **{char: f"\\UseTextSymbol{{T1}}{{\\{name}}}" for char, name in _T1_SYMBOLS.items()},
        **{char: f"\\UseTextAccent{{T1}}{{\\k}}{{{base}}}" for char, base in zip("ĄąĘęĮįŲų", "AaEeIiUu", strict=True)},
    }
)
_BEYOND_PDFTEX = re.compile("[^\x00-\u017eȘșȚț–—‘’“”•…€]|[ĦħĸĿŀŉŦŧ]")
_LIGATURE = re.compile(r"([-',])(?=\1)")
_DIGEST_PART = re.compile("[0-9a-f]{16}")
_LONGEST_UNWRAPPED = 24
_ROWS_ON_A_PAGE = 40


def latex(view: View) -> str:
    packages = "booktabs, graphicx and xepersian" if view.is_rtl else "booktabs and graphicx"
    body = "\n\n".join(_Writer(view.is_rtl).blocks(view.blocks))
    body = body if view.is_rtl else unicodedata.normalize("NFC", body).translate(_FROM_T1)
    engine = ", and XeLaTeX with a font for the names" if _BEYOND_PDFTEX.search(body) and not view.is_rtl else ""
    return f"% Needs the packages {packages}{engine}.\n\n{body}\n"


class _Writer:
    def __init__(self, is_rtl: bool) -> None:
        self.is_rtl = is_rtl

    def inline(self, text: Text) -> str:
        return "".join(map(self.span, text))

    def span(self, span: Span) -> str:
        is_figure = span.kind in ("number", "aside")
        content = span.text.replace("-", "−") if is_figure else inert(span.text)
        content = _LIGATURE.sub(r"\1{}", content.translate(_ESCAPES))
        if span.kind == "code":
            content = _DIGEST_PART.sub(r"\g<0>\\allowbreak{}", f"\\texttt{{{content}}}")
        elif span.kind == "undefined":
            content = f"\\emph{{{content}}}"
        if self.is_rtl and is_figure:
            return f"\\LRE{{{content}}}"
        if self.is_rtl and span.kind in ("name", "code") and span.text.isascii():
            return f"\\lr{{{content}}}"
        return content

    def blocks(self, blocks: Sequence[ReportBlock]) -> Iterator[str]:
        return (part for block in blocks for part in self.block(block) if part)

    def block(self, block: ReportBlock) -> Iterator[str]:
        match block:
            case Opening():
                yield f"\\noindent\\textbf{{{self.inline(block.headline)}}}"
                yield self.bullets(block.details)
            case Heading():
                yield f"\\subsubsection*{{{self.inline(block.text)}}}"
            case Paragraph():
                yield self.inline(block.text)
            case Bullets():
                yield self.bullets(block.items)
            case Table():
                yield from self.tables(block)
            case Grid():
                yield from self.tables(block.table)
            case Folded(in_text=True):
                yield from self.blocks([Heading(block.title), *block.blocks])

    def bullets(self, items: Sequence[Text]) -> str:
        lines = [f"\\item {self.inline(item)}" for item in items]
        return "\n".join([r"\begin{itemize}", *lines, r"\end{itemize}"]) if lines else ""

    def tables(self, table: Table) -> Iterator[str]:
        """A tabular cannot cross a page, so a long table is several. One wider than the line shrinks to fit."""
        rows = table.texts()
        longest = [max(len(cell.plain()) for cell in cells) for cells in zip(table.titles(), *rows, strict=True)]
        columns = "".join(map(_alignment, table.holds_words(), longest))
        for start in range(0, len(rows), _ROWS_ON_A_PAGE):
            lines = [
                r"\begin{center}\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
                f"\\begin{{tabular}}{{{columns}}}",
                r"\toprule",
                self.row(table.titles()),
                r"\midrule",
                *map(self.row, rows[start : start + _ROWS_ON_A_PAGE]),
                r"\bottomrule",
                r"\end{tabular}}\end{center}",
            ]
            yield "\n".join(lines)

    def row(self, cells: Sequence[Text]) -> str:
        # The braces keep a name's opening parenthesis from being read as an option of the rule above it.
        return "{}" + " & ".join(map(self.inline, cells)) + r" \\"


def _alignment(holds_words: bool, longest: int) -> str:
    if not holds_words:
        return "r"
    return "l" if longest <= _LONGEST_UNWRAPPED else "p{14em}"
