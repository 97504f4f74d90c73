"""--help: the simple case first, and then the other options by what they are for."""

import textwrap
from collections.abc import Iterator
from typing import Any, get_args

from tarazu.cli.arguments import VERBS, options_of
from tarazu.options.declared import DECLARED, HelpSection
from tarazu.options.values import ValueType
from tarazu.wording.catalogue import entries
from tarazu.wording.messages import filled, flag

_WIDTH, _INDENT = 80, 26
_SHELL_ONLY = {"main": ("counts",), "output": ("format", "output")}
_EXAMPLES = {
    "compare": """
  tarazu compare eval.csv --truth label -a old -b new
  tarazu compare old.csv new.csv --id id --pred intent --truth label
  tarazu compare logs/old logs/new""",
    "audit": """
  tarazu audit loans.csv --truth repaid --pred approved --by region --by sex
  tarazu audit hiring.csv --pred score --threshold median --by sex --impact
  tarazu audit speech.csv --truth said --pred heard --metric wer --by accent""",
    "score": """
  tarazu score eval.csv --truth label --pred intent
  tarazu score eval.csv --truth y --pred chance --metric auc --metric brier
  tarazu score run.eval""",
    "rank": """
  tarazu rank board.csv --scored --id task --ignore repo
  tarazu rank eval.csv --truth label --model 'bert-*'
  tarazu rank logs/*.eval""",
    "power": """
  tarazu power --difference 0.02 --disagreement 0.10
  tarazu power --n 500 --disagreement 0.15
  tarazu power --difference 0.02 --pilot result.json""",
    "check": """
  tarazu check plan.toml
  tarazu check plan.toml -o report.md""",
}


def overview(lang: str) -> str:
    words = entries(lang, "help/command")
    verbs = "\n".join(f"  {verb:9}{words['question'][verb]}" for verb in VERBS)
    examples = "\n".join(_EXAMPLES[verb].splitlines()[1] for verb in VERBS)
    parts = (
        f"{words['usage']} tarazu VERB [{words['options']}]",
        words["about"],
        f"{words['verbs']}\n{verbs}",
        f"{words['examples']}\n{examples}",
        textwrap.fill(words["more"], _WIDTH),
    )
    return "\n\n".join(parts)


def verb_help(verb: str, lang: str) -> str:
    words, kinds = entries(lang, "help/command"), options_of(verb)
    takes = {"power": "", "check": "PLAN "}.get(verb, "DATA... ")
    parts = [
        f"{words['usage']} tarazu {verb} {takes}[{words['options']}]\n{words['question'][verb]}",
        f"{words['examples']}{_EXAMPLES[verb]}",
    ]
    for section in get_args(HelpSection):
        declared = (name for name, each in DECLARED.items() if each.section == section)
        names = [name for name in (*declared, *_SHELL_ONLY.get(section, ())) if name in kinds]
        if lines := [line for name in names for line in _option_lines(name, kinds[name], verb, lang)]:
            parts.append("\n".join([words["section"][section], *lines]))
    if "metric" in kinds:
        from tarazu.measures import offered

        listed = textwrap.fill(
            ", ".join(sorted(offered())), _WIDTH, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False
        )
        parts.append(f"{words['section']['measures']}\n{listed}")
    return "\n\n".join(parts)


def _option_lines(name: str, kind: ValueType[Any], verb: str, lang: str) -> Iterator[str]:
    helps, words = entries(lang, "help/options"), entries(lang, "help/command")
    sentences = [filled(helps.get(f"{name} in {verb}", helps[name]), lang, True)]
    if kind.repeatable and name not in ("metric", "counts"):
        sentences.append(words["repeatable"])
    if name in DECLARED and DECLARED[name].default:
        sentences.append(words["default"].format(value=DECLARED[name].default))
    usage = f"  {'-o' if name == 'output' else flag(name)} {kind.metavar or ''}"
    lines = textwrap.wrap(" ".join(sentences), _WIDTH - _INDENT, break_on_hyphens=False)
    yield usage.rstrip() if len(usage) >= _INDENT - 1 else f"{usage:{_INDENT}}{lines.pop(0)}"
    yield from (" " * _INDENT + line for line in lines)
