"""The `tarazu` command. Its options are those of the Python calls."""

import argparse
import contextlib
import gc
import os
import re
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import tarazu
from tarazu import options as verbs
from tarazu.common.files import require_writable
from tarazu.errors import OptionError, TarazuError, inert, nearest, quoted
from tarazu.options import FORMATS, declared, flag, format_of, refuse

_STATUS = {"pass": 0, "fail": 1, "inconclusive": 3}
_BAD_INPUT, _INTERRUPTED = 2, 130
_SECONDS_BEFORE_PROGRESS = 1.5


class _Verb(NamedTuple):
    options: type[verbs.Options]
    question: str
    examples: str


_VERBS = {
    "compare": _Verb(
        verbs.CompareOptions,
        "Is model B better than model A on the same items?",
        """
  tarazu compare eval.csv --truth label -a old -b new --cluster conversation_id
  tarazu compare old.csv new.csv --id id --pred intent --truth label
  tarazu compare runs.jsonl --model-column model --id id --pred passed \\
      --scored -a old -b new
  tarazu compare old.eval new.eval
  tarazu compare --counts 10,1,7,2""",
    ),
    "audit": _Verb(
        verbs.AuditOptions,
        "Does the model treat groups differently?",
        """
  tarazu audit loans.csv --truth repaid --pred approved --by region --by sex
  tarazu audit hiring.csv --pred score --threshold median --by sex --impact
  tarazu audit eval.csv --truth y -a old -b new --by sex
  tarazu audit --counts A=40,20,10,30 --counts B=16,32,4,48""",
    ),
    "rank": _Verb(
        verbs.RankOptions,
        "Of many models, which can be told apart?",
        """
  tarazu rank board.csv --scored --id task --ignore repo
  tarazu rank eval.csv --truth label --model 'bert-*'
  tarazu rank logs/*.eval""",
    ),
    "power": _Verb(
        verbs.PowerOptions,
        "How many items do I need, and what could they detect?",
        """
  tarazu power --difference 0.02 --disagreement 0.10
  tarazu power --n 500 --disagreement 0.15
  tarazu power --difference 0.02 --pilot result.json""",
    ),
    "check": _Verb(
        verbs.Options,
        "Do the results meet the rules written down beforehand?",
        """
  tarazu check plan.toml
  tarazu check plan.toml -o report.md""",
    ),
}
_COUNTS = {
    "compare": ("BOTH,A,B,NEITHER", "In place of data: both right, only A right, only B right, both wrong."),
    "audit": ("GROUP=TP,FP,FN,TN", "In place of data: one group's counts. Repeatable."),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise OptionError(f"{message[0].upper()}{message[1:]}.\nSee {self.prog} --help.")


def _parser(name: str) -> _Parser:
    verb = _VERBS[name]
    parser = _Parser(
        prog=f"tarazu {name}",
        usage=f"%(prog)s {'' if name == 'power' else 'PLAN ' if name == 'check' else 'DATA... '}[options]",
        description=verb.question,
        epilog=f"examples:{verb.examples}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    if name == "check":
        parser.add_argument("plan", metavar="PLAN", help="A TOML file of rules.")
    elif name != "power":
        parser.add_argument(
            "data", nargs="*", metavar="DATA", help="A table or log, or one for each model; - is standard input."
        )
    for option, declaration in declared(verb.options).items():
        kind, words = declaration.metadata["kind"], declaration.metadata["help"]
        words += " Repeatable." * kind.repeatable + (f" Default: {declaration.default}." if declaration.default else "")
        how = {"action": "append", "metavar": kind.metavar} if kind.metavar else {"action": "store_true"}
        parser.add_argument(flag(option), dest=option, help=words, **how)
    if name in _COUNTS:
        parser.add_argument("--counts", action="append", metavar=_COUNTS[name][0], help=_COUNTS[name][1])
    parser.add_argument("--format", choices=FORMATS, metavar="|".join(FORMATS), help="Default: text, or as -o ends.")
    parser.add_argument("-o", "--output", type=Path, metavar="PATH", help="Write the report to a file.")
    return parser


def _overview() -> str:
    listed = "\n".join(f"  {name:9}{verb.question}" for name, verb in _VERBS.items())
    first = "\n".join(verb.examples.splitlines()[1] for verb in _VERBS.values())
    return (
        f"usage: tarazu VERB [options]\n\nExact model comparison and fairness audits.\n\nverbs:\n{listed}\n\n"
        f"examples:\n{first}\n\nSee tarazu VERB --help. Exit status: 0 a result or a passed check, 1 a failed\n"
        "check, 2 bad input, 3 an inconclusive check."
    )


def _arguments(name: str, words: Sequence[str]) -> dict[str, Any]:
    parser, known = _parser(name), declared(_VERBS[name].options)
    glued: list[str] = []
    for word in words:  # argparse takes -1e-3 and -1,2 for options
        is_value = glued and glued[-1].startswith("--") and "=" not in glued[-1] and re.match(r"-[\d.]", word)
        glued.append(f"{glued.pop()}={word}" if is_value else word)
    namespace, unknown = parser.parse_known_intermixed_args(glued)
    if unknown:
        hint = nearest(unknown[0].partition("=")[0], [*map(flag, known), "--format", "--counts"])
        raise OptionError(f"{name} does not take {quoted(unknown[0])}.{hint} See tarazu {name} --help.")
    arguments = vars(namespace)
    for option in arguments.keys() & known.keys():
        values, kind = arguments[option], known[option].metadata["kind"]
        if kind.metavar and kind.metavar != "FILE":  # under an ASCII locale, UTF-8 names arrive as surrogates
            values = [value.encode(errors="surrogateescape").decode(errors="replace") for value in values]
        is_single = kind.metavar and not kind.repeatable
        refuse(is_single and len(set(values)) > 1, f"{flag(option)} is given twice. It takes one value.")
        arguments[option] = values[0] if is_single else values
    return arguments


def _call(name: str, arguments: dict[str, Any]) -> "tarazu.results.Result":
    data, counts = arguments.pop("data", []), arguments.pop("counts", [])
    refuse(data and counts, "Give a file or --counts, not both.")
    refuse(
        name in ("compare", "audit", "rank") and not data + counts, f"Name a file to read. See tarazu {name} --help."
    )
    verb = getattr(tarazu, name)
    if hasattr(signal, "siginterrupt"):  # importing Polars has made a read from a pipe deaf to Ctrl-C
        signal.siginterrupt(signal.SIGINT, True)
    if not counts:
        result: tarazu.results.Result = verb(*([data] if data else []), **arguments)
        return result
    for option in arguments.keys() - declared(verbs.PairOptions if name == "compare" else verbs.GroupOptions).keys():
        raise OptionError(f"{flag(option)} needs the rows themselves. Give a file in place of --counts.")
    groups = [text.rpartition("=") for text in counts]
    cells = {group: numbers.replace("،", ",").split(",") for group, _, numbers in groups}
    well_formed = len(cells) == len(groups) and all(len(each) == 4 for each in cells.values())
    refuse(
        not well_formed or ("" in cells) != (name == "compare"),
        f"Write --counts {_COUNTS[name][0]}, once for each table.",
    )
    if name == "compare":
        return tarazu.compare_counts(*cells[""], **arguments)
    return tarazu.audit_counts(
        {group: dict(zip(("tp", "fp", "fn", "tn"), each, strict=True)) for group, each in cells.items()}, **arguments
    )


@contextlib.contextmanager
def _progress(paths: Sequence[str]) -> Iterator[None]:
    """In a terminal, show that a long read is under way."""
    with contextlib.ExitStack() as display:

        def show() -> None:
            from rich.console import Console
            from rich.filesize import decimal
            from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

            columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
            progress = display.enter_context(Progress(*columns, console=Console(stderr=True), transient=True))
            size = sum(Path(path).stat().st_size for path in paths if Path(path).is_file())
            progress.add_task(
                f"Reading {inert(', '.join(paths))[:50]}" + f" ({decimal(size)})" * bool(size), total=None
            )

        timer = threading.Timer(_SECONDS_BEFORE_PROGRESS, show)
        if paths and sys.stderr.isatty():
            timer.start()
        try:
            yield
        finally:
            timer.cancel()
            if timer.is_alive():
                timer.join()


def main(words: Sequence[str]) -> int:
    if not words or words[0] in ("-h", "--help", "--version"):
        print(f"tarazu {tarazu.__version__}" if "--version" in words else _overview())
        return 0 if words else _BAD_INPUT
    try:
        name = words[0]
        refuse(name not in _VERBS, f"There is no verb {quoted(name)}.{nearest(name, _VERBS)} See tarazu --help.")
        arguments = _arguments(name, words[1:])
        output, format = arguments.pop("output", None), arguments.pop("format", None)
        paths = [
            *arguments.get("data", ()),
            *(arguments[key] for key in ("plan", "with_", "pilot") if key in arguments),
        ]
        if output:
            format = format or format_of(output)
            require_writable(output, paths)
            refuse(Path(arguments.get("flips", "")).resolve() == output.resolve(), "-o and --flips name the same file.")
        with _progress(paths):
            result = _call(name, arguments)
        if output:
            result.save(output, format)
            print(f"Wrote {inert(str(output))}", file=sys.stderr)
        else:
            sys.stdout.write(result.render(format or "text"))
    except TarazuError as error:
        print(f"tarazu: {error.text(in_shell=True)}", file=sys.stderr)
        return _BAD_INPUT
    return _STATUS[getattr(result, "outcome", "pass")]


def run() -> NoReturn:
    """The entry point. It skips the interpreter's teardown, which takes longer than a small job."""
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    # Idle BLAS threads and frequent garbage collection would add a tenth of a second to the imports.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)
    try:
        status = main(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = _INTERRUPTED
    except BrokenPipeError:
        status = 141
    sys.stderr.flush()
    os._exit(status)
