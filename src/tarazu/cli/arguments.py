"""From a command's words to a call's keywords."""

import argparse
import re
from collections.abc import Sequence
from typing import Any, NoReturn

from tarazu import api
from tarazu.errors import OptionError
from tarazu.options.declared import DECLARED
from tarazu.options.values import PATH, ValueType, choice, with_ascii_punctuation
from tarazu.render.formats import FORMATS
from tarazu.wording.messages import Message, Option, Verbatim, flag, nearest

VERBS = ("compare", "audit", "score", "rank", "power", "check")
_COUNTS_METAVAR = {"compare": "BOTH,A,B,NEITHER", "audit": "GROUP=TP,FP,FN,TN"}
_NO_VALUE = "\0"


def options_of(verb: str) -> dict[str, ValueType[Any]]:
    """The verb's keywords, and the options that only the shell has."""
    names = ["lang"] if verb == "check" else api.options_of(getattr(api, verb))
    kinds = {name: declaration.kind for name, declaration in DECLARED.items() if name in names}
    if verb in _COUNTS_METAVAR:
        kinds["counts"] = ValueType(str, Message("options.value"), {}, _COUNTS_METAVAR[verb], repeatable=True)
    return kinds | {"format": choice(*FORMATS), "output": PATH}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise OptionError("usage.malformed", problem=message, verb=Verbatim(self.prog))


def parse_keywords(verb: str, words: Sequence[str]) -> dict[str, Any]:
    kinds = options_of(verb)
    parser = _Parser(prog=verb, argument_default=argparse.SUPPRESS, allow_abbrev=False, add_help=False)
    parser.add_argument("data", nargs="*")
    for name, kind in kinds.items():
        flags = ["-o", flag(name)] if name == "output" else [flag(name)]
        if kind.metavar:
            parser.add_argument(*flags, dest=name, action="append", nargs="?", const=_NO_VALUE)
        else:
            parser.add_argument(*flags, dest=name, action="store_true")
    namespace, unknown = parser.parse_known_intermixed_args(_with_negatives_attached(words))
    if unknown:
        hint = nearest(unknown[0].partition("=")[0], map(flag, kinds))
        raise OptionError("usage.unknown_option", verb=Verbatim(verb), option=unknown[0], hint=hint)
    return {
        name: _value(name, given, kinds[name]) if name in kinds else given for name, given in vars(namespace).items()
    }


def _with_negatives_attached(words: Sequence[str]) -> list[str]:
    """argparse takes -1e-3 and -1,2 for options."""
    attached: list[str] = []
    for word in words:
        awaits_value = attached and attached[-1].startswith("--") and "=" not in attached[-1]
        attached.append(f"{attached.pop()}={word}" if awaits_value and re.match(r"-[\d.]", word) else word)
    return attached


def _value(name: str, given: Any, kind: ValueType[Any]) -> Any:
    if not kind.metavar:
        return given
    if _NO_VALUE in given:
        raise OptionError("usage.no_value", option=Option(name))
    if kind.metavar != PATH.metavar:  # under an ASCII locale, UTF-8 names arrive as surrogates
        given = [text.encode(errors="surrogateescape").decode(errors="replace") for text in given]
    if kind.repeatable:
        return given
    if len(set(given)) > 1:
        raise OptionError("usage.twice", option=Option(name))
    return given[0]


def parse_counts(texts: Sequence[str], cells: Sequence[str], verb: str) -> dict[str, dict[str, str]]:
    """Each text is a group's name and =, if the verb has groups, and then four counts: in order, or by name."""
    named = "|".join(cells)
    by_name = re.compile(
        rf"(?:(?P<group>.*?)=)?(?P<counts>(?:{named})\s*=[^=]*(?:,\s*(?:{named})\s*=[^=]*){{3}})", re.DOTALL
    )
    found = {}
    for text in texts:
        group, _, counts = text.rpartition("=")
        values = with_ascii_punctuation(counts).split(",")
        table = dict(zip(cells, values, strict=False))
        if match := by_name.fullmatch(text.replace("،", ",")):
            group, values = match["group"] or "", match["counts"].split(",")
            table = {name.strip(): count for name, _, count in (each.partition("=") for each in values)}
        if len(values) != len(cells) or set(table) != set(cells) or group in found or bool(group) != (verb == "audit"):
            raise OptionError("usage.counts", form=Verbatim(_COUNTS_METAVAR[verb]), names=Verbatim(", ".join(cells)))
        found[group] = table
    return found
