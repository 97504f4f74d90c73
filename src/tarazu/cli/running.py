"""Running a command: its output, its exit status, and a clean end whatever stops it."""

import contextlib
import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import Any, NoReturn

import tarazu
from tarazu import api
from tarazu.cli.arguments import VERBS, parse_counts, parse_keywords
from tarazu.common.files import require_writable
from tarazu.errors import OptionError, TarazuError
from tarazu.options.values import choice
from tarazu.render.formats import FORMATS, format_of
from tarazu.results import Result
from tarazu.wording.catalogue import LANGUAGES
from tarazu.wording.messages import Message, Option, Verbatim, inert, nearest

_EXIT_STATUS = {"pass": 0, "fail": 1, "inconclusive": 3}
_BAD_INPUT = 2
_SIGNAL_STATUS = 128  # plus the signal's number
_SECONDS_BEFORE_PROGRESS = 1.5


def main(words: Sequence[str]) -> int:
    lang = _language(words)
    try:
        return _run_command(words, lang)
    except TarazuError as error:
        _write_stderr(f"tarazu: {error.text(lang, in_shell=True)}")
        return _BAD_INPUT


def _language(words: Sequence[str]) -> str:
    """Found before the rest is parsed, so that it also serves for help and for mistakes in the command."""
    pairs = [*words, *map("=".join, pairwise(words))]
    return next((lang for lang in LANGUAGES if f"--lang={lang}" in pairs), "en")


def _run_command(words: Sequence[str], lang: str) -> int:
    verb = words[0] if words else ""
    if verb == "--version":
        _write_stdout(f"tarazu {tarazu.__version__}\n")
        return 0
    if not words or {"-h", "--help"} & set(words):
        from tarazu.cli import help

        _write_stdout(f"{help.verb_help(verb, lang) if verb in VERBS else help.overview(lang)}\n")
        return 0 if words else _BAD_INPUT
    if verb not in VERBS:
        raise OptionError("usage.unknown_verb", verb=verb, hint=nearest(verb, VERBS))
    keywords = parse_keywords(verb, words[1:])
    output, format = keywords.pop("output", None), keywords.pop("format", None)
    format = format and choice(*FORMATS).checked("format", format)
    paths = [*keywords.get("data", ()), *(keywords[name] for name in ("with_", "pilot") if name in keywords)]
    if output:
        format = format or format_of(output)
        require_writable(Path(output), paths)
        if Path(keywords.get("flips", "")).resolve() == Path(output).resolve():
            raise OptionError("usage.same_file")
    with _progress(paths, lang):
        result = _call_verb(verb, keywords)
    if output:
        result.save(output, format)
        _write_stderr(Message("usage.wrote", path=Verbatim(output)).text(lang))
    else:
        _write_stdout(result.render(format or "text"))
    return _EXIT_STATUS[getattr(result, "outcome", "pass")]


def _call_verb(verb: str, keywords: dict[str, Any]) -> Result:
    data, counts = keywords.pop("data", []), keywords.pop("counts", [])
    if data and counts:
        raise OptionError("usage.file_and_counts")
    if counts:
        return _from_counts(verb, counts, keywords)
    if (verb == "power") != (not data) or (verb == "check" and len(data) > 1):
        raise OptionError(
            "usage.no_file" if not data else "usage.stray_file", verb=Verbatim(verb), name=data and data[-1]
        )
    if data and hasattr(signal, "siginterrupt"):
        import_module("polars")  # which makes a read from a pipe deaf to Ctrl-C
        signal.siginterrupt(signal.SIGINT, True)
    arguments = {"power": [], "check": data}.get(verb, [data])
    result: Result = getattr(tarazu, verb)(*arguments, **keywords)
    return result


def _from_counts(verb: str, texts: Sequence[str], keywords: dict[str, Any]) -> Result:
    from tarazu.verbs.counts import GROUP_CELLS, PAIRED_CELLS

    for name in keywords.keys() - api.options_of(api.compare_counts if verb == "compare" else api.audit_counts):
        raise OptionError("usage.needs_rows", option=Option(name))
    tables: dict[str, Any] = parse_counts(texts, PAIRED_CELLS if verb == "compare" else GROUP_CELLS, verb)
    return api.compare_counts(**tables[""], **keywords) if verb == "compare" else api.audit_counts(tables, **keywords)


def _write_stdout(text: str) -> None:
    try:
        # CSV keeps the user's text as it is, which a terminal would obey.
        sys.stdout.write("\n".join(map(inert, text.split("\n"))) if sys.stdout.isatty() else text)
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except (OSError, AttributeError) as error:  # a stream that was closed from the start is None
        raise OptionError("usage.cannot_print", cause=getattr(error, "strerror", None) or "closed") from error


def _write_stderr(text: str) -> None:
    with contextlib.suppress(OSError, AttributeError):
        sys.stderr.write(f"{text}\n")
        sys.stderr.flush()


@contextlib.contextmanager
def _progress(paths: Sequence[str], lang: str) -> Iterator[None]:
    """In a terminal, say that a long read is under way."""
    names = Verbatim(", ".join(paths)[:60])
    timer = threading.Timer(
        _SECONDS_BEFORE_PROGRESS, lambda: _write_stderr(Message("usage.reading", paths=names).text(lang))
    )
    if paths and sys.stderr and sys.stderr.isatty():
        timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _terminate(number: int, frame: object) -> NoReturn:
    raise SystemExit(_SIGNAL_STATUS + number)


def run() -> NoReturn:
    """The entry point. It skips the interpreter's teardown, which takes longer than a small job."""
    if sys.stdout:  # buffered whatever PYTHONUNBUFFERED says, or a write that is cut short would pass in silence
        sys.stdout = os.fdopen(sys.stdout.fileno(), "w", closefd=False)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    # Idle BLAS threads and frequent garbage collection would add a tenth of a second to the imports.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)
    os.environ.setdefault("POLARS_CSV_CHUNK_SIZE", str(1 << 20))  # its default takes 300 MB more, and is no faster
    for name in {"SIGTERM", "SIGHUP"} & set(dir(signal)):  # unwinding removes the temporary files
        signal.signal(getattr(signal, name), _terminate)
    os._exit(_exit_status(sys.argv[1:]))


def _exit_status(words: Sequence[str]) -> int:
    """Status 1 means only that a check failed, so nothing may end the process with Python's own 1."""
    try:
        return main(words)
    except KeyboardInterrupt:
        return _SIGNAL_STATUS + signal.SIGINT
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else _BAD_INPUT
    except BrokenPipeError:
        return _BAD_INPUT
    except BaseException as error:  # a panic in the engine is no Exception
        _write_stderr(
            f"tarazu: {Message('usage.unexpected', cause=f'{type(error).__name__}: {error}').text(_language(words))}"
        )
        return _BAD_INPUT
