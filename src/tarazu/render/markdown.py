"""GitHub-flavoured Markdown, fit for a comment on a pull request."""

import html
import re
from collections.abc import Iterator, Sequence

from tarazu.errors import inert
from tarazu.render.text import isolated
from tarazu.render.view import Block, Bullets, Command, Finding, Folded, Heading, Paragraph, Table, View, cell_of
from tarazu.wording.text import Span, Text

_MARKUP = re.compile(r"[\\`*\[\]|~$!]|(?<![^\W_])_|_(?![^\W_])|^[-+#=]|(?<=\d)[.)](?= |$)")
# GitHub finds mentions, references, emoji and links after it has undone the escapes.
_LINK = re.compile(r"[@#](?=\w)|:(?=[\w/])|(?<=www)\.", re.IGNORECASE)


def markdown(view: View) -> str:
    body = [f"## {_inline(view.title, view.is_rtl)}", *_blocks(view.blocks, view.is_rtl)]
    return "\n\n".join(['<div dir="rtl">', *body, "</div>"] if view.is_rtl else body) + "\n"


def _unlinked(name: str) -> str:
    return _LINK.sub("\\g<0>\u2060", inert(name))


def _inline(text: Text, is_rtl: bool) -> str:
    def content(span: Span) -> str:
        if span.kind == "name":
            return html.escape(_MARKUP.sub(r"\\\g<0>", _unlinked(span.text)), quote=False)
        return {"code": f"`{span.text}`", "undefined": f"*{span.text}*"}.get(span.kind, span.text)

    return "".join(isolated(span, content(span), is_rtl) for span in text)


def _blocks(blocks: Sequence[Block], is_rtl: bool) -> Iterator[str]:
    for block in blocks:
        match block:
            case Finding(text=text):
                yield f"**{_inline(text, is_rtl)}**"
            case Heading(text=text):
                yield f"### {_inline(text, is_rtl)}"
            case Paragraph(text=text):
                yield _inline(text, is_rtl)
            case Bullets(items=items) if items:
                yield "\n".join(f"- {_inline(item, is_rtl)}" for item in items)
            case Table(columns=columns, rows=rows):
                lines = [
                    [_inline(column.title, is_rtl) for column in columns],
                    ["---" if not at or column.is_text or is_rtl else "---:" for at, column in enumerate(columns)],
                    *([_inline(cell_of(cell).text, is_rtl) for cell in row.cells] for row in rows),
                ]
                yield "\n".join(f"| {' | '.join(line)} |" for line in lines)
            case Command(title=title, line=line):
                yield f"### {_inline(title, is_rtl)}\n\n    {inert(line)}"
            case Folded(title=title, blocks=inner):
                summary = "".join(
                    isolated(span, html.escape(_unlinked(span.text)), is_rtl) for span in title
                )  # HTML, where backslashes would show
                yield from (f"<details><summary>{summary}</summary>", *_blocks(inner, is_rtl), "</details>")
