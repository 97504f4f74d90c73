"""Which columns, files or rows are the models, and what each is called."""

from collections import Counter
from fnmatch import fnmatchcase
from pathlib import Path

from tarazu.common.spelling import column_key
from tarazu.common.table import Table
from tarazu.counts import MOST_MODELS
from tarazu.errors import InputError, LimitError, OptionError, examples, nearest, quoted
from tarazu.options import AuditOptions, DecisionOptions, RankOptions, RowOptions, Values, listed


def name_after(table: Table) -> str:
    name = Path(table.name).name.removesuffix(".gz")
    return name.rpartition(".")[0] or name if not table.in_memory else table.name


def unique_names(names: list[str], paths: list[str]) -> list[str]:
    """Where names collide, the paths tell the models apart; where those do too, a number."""
    uses, twins, models_at = Counter(names), Counter(zip(names, paths, strict=True)), Counter(paths)
    longer = [
        name if uses[name] == twins[name, path] else path if models_at[path] == 1 else f"{path}: {name}"
        for name, path in zip(names, paths, strict=True)
    ]
    uses = Counter(longer)
    return [name if uses[name] == 1 else f"{name} ({place + 1})" for place, name in enumerate(longer)]


def require_few(count: int, source: str) -> None:
    if count > MOST_MODELS:
        raise LimitError(f"{source} gives more than {MOST_MODELS:,} models, which is the limit. Is it an id?")


def choose(names: list[str], paths: list[str], options: RowOptions) -> list[int]:
    """The places, among the models there are, of those that the options ask for."""
    if isinstance(options, RankOptions):
        return ranked(names, options)
    assert isinstance(options, DecisionOptions)
    asked = [None if name is None else _place(str(name), names, paths) for name in (options.a, options.b)]
    rest = [place for place in range(len(names)) if place not in asked]
    if isinstance(options, AuditOptions) and len(names) == 1:
        return [0]
    if None in asked and len(names) != 2:
        raise OptionError(
            f"A comparison takes two models, and there {'is' if len(names) == 1 else 'are'} {len(names)}: "
            f"{examples(names, 12)}.\n"
            + ("Add the other model's file." if len(names) == 1 else "Choose two with -a and -b, or use tarazu rank.")
        )
    return [rest.pop(0) if place is None else place for place in asked]


def _place(name: str, names: list[str], paths: list[str]) -> int:
    for candidates, wanted in ((names, name), (paths, name), (list(map(column_key, names)), column_key(name))):
        if candidates.count(wanted) == 1:
            return candidates.index(wanted)
    matching = [place for place, each in enumerate(names) if fnmatchcase(column_key(each), column_key(name))]
    if len(matching) == 1:
        return matching[0]
    raise InputError(
        f"There is no single model {quoted(name)}.{nearest(name, names)}\nThe models: {examples(names, 30)}."
    )


def ranked(names: list[str], options: RankOptions, taken: frozenset[int] = frozenset()) -> list[int]:
    """The names that --model and --ignore leave. `taken` are columns with another role."""
    keys = list(map(column_key, names))

    def matching(patterns: Values, flag: str) -> set[int]:
        found: set[int] = set()
        for pattern in listed(patterns):
            key, glob = column_key(pattern), pattern.casefold()
            places = [at for at, name in enumerate(names) if name == pattern]
            places = places or [
                at for at, name in enumerate(names) if keys[at] == key or fnmatchcase(name.casefold(), glob)
            ]
            if not places:
                raise InputError(f"{flag} {quoted(pattern)} matches nothing.{nearest(pattern, names)}")
            found.update(places)
        return found

    wanted = matching(options.model, "--model") or {place for place, name in enumerate(names) if name}
    chosen = sorted(wanted - matching(options.ignore, "--ignore") - taken)
    require_few(len(chosen), "The table")
    if len(chosen) < 2:
        raise InputError(
            f"A ranking needs at least two models, and this leaves {examples(names[at] for at in chosen) or 'none'}. "
            "If one column names the model on each row, give it as --model-column."
        )
    return chosen
