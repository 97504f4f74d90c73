"""What each kind of result shows: a module named for the kind, whose `blocks` start with the opening."""

from importlib import import_module

from tarazu.render.view import Command, ReportBlock, View
from tarazu.results import Result
from tarazu.wording.words import Words


def view_of(result: Result, lang: str) -> View:
    say = Words(lang)
    blocks = blocks_of(result, say)
    if result.origin.command:
        blocks.append(Command(say("common.reproduce"), result.origin.command))
    return View(lang, say.script["right_to_left"], say(f"title.{result.kind}"), blocks)


def blocks_of(result: Result, say: Words) -> list[ReportBlock]:
    return list(import_module(f"{__name__}.{result.kind}").blocks(result, say))
