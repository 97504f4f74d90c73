"""Which columns, files or rows are the models, and what each is called."""

from collections import Counter
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from tarazu.common.limits import MOST_MODELS
from tarazu.common.spelling import column_key
from tarazu.common.table import InputTable
from tarazu.errors import InputError, LimitError, OptionError
from tarazu.items import names as column_names
from tarazu.items.columns import NamedColumn
from tarazu.items.roles import Models, Roles
from tarazu.wording.messages import Option, examples, nearest


def name_after(table: InputTable) -> str:
    if table.in_memory:
        return table.name
    name = Path(table.name).name.removesuffix(".gz")
    return name.rpartition(".")[0] or name


def unique_names(names: Sequence[str], paths: Sequence[str]) -> list[str]:
    """Where names collide, the paths tell the models apart; where those do too, a number."""
    uses, twins, models_at = Counter(names), Counter(zip(names, paths, strict=True)), Counter(paths)

    def with_path(name: str, path: str) -> str:
        if uses[name] == twins[name, path]:
            return name
        return path if models_at[path] == 1 else f"{path}: {name}"

    longer = list(map(with_path, names, paths))
    still = Counter(longer)
    return [name if still[name] == 1 else f"{name} ({place + 1})" for place, name in enumerate(longer)]


def wide_outputs(table: InputTable, roles: Roles, taken: Collection[int]) -> list[NamedColumn]:
    """The models' columns in a table that has one for each. Those that are `taken` have another role."""
    wanted, columns = roles.models, examples(table.columns, 12)
    if wanted.count == "many":
        if roles.pred is not None:
            raise OptionError("roles.pred_in_wide_ranking")
        # A column may appear twice, and is then one model, or none if it has another role.
        names = dict.fromkeys(table.columns[place] for place in _ranked_columns(table.columns, wanted, taken))
        return [NamedColumn(name, "model") for name in names if table.find(name) not in taken]
    if wanted.count == "two" or (wanted.count == "one or two" and wanted.a is not None):
        if wanted.a is None or wanted.b is None or roles.pred is not None:
            raise OptionError("roles.need_a_and_b", columns=columns)
        return [NamedColumn(wanted.a, "a"), NamedColumn(wanted.b, "b")]
    named = [name for name in (roles.pred, wanted.a, *wanted.chosen) if name is not None]
    if len(named) != 1:
        raise OptionError("roles.need_pred", columns=columns)
    return [NamedColumn(named[0], "pred")]


def _ranked_columns(columns: Sequence[str], wanted: Models, taken: Collection[int]) -> list[int]:
    if wanted.chosen:
        return _ranked(columns, wanted, taken)
    design = (
        column_names.suggests_cluster,
        column_names.suggests_speaker,
        column_names.suggests_folds,
        column_names.suggests_runs,
    )
    no_models = {place for place, name in enumerate(columns) if any(suggests(name) for suggests in design)}
    return _ranked(columns, wanted, {*taken, *no_models})


def choose(names: Sequence[str], paths: Sequence[str], wanted: Models) -> list[int]:
    """The places, among the models there are, of those that are wanted."""
    if wanted.count == "many":
        return _ranked(names, wanted, ())
    asked = [None if name is None else _place(name, names, paths) for name in (wanted.a, wanted.b)]
    if wanted.count == "one":
        places = {_place(name, names, paths) for name in (wanted.a, *wanted.chosen) if name is not None}
        if len(places or names) != 1:
            raise OptionError("roles.one_model", count=len(names), models=examples(names, 12))
        return list(places) or [0]
    if wanted.count == "one or two" and (len(names) == 1 or wanted.chosen):
        return [_place(name, names, paths) for name in wanted.chosen[:2]] or [0]
    if None in asked and len(names) != 2:
        raise OptionError("roles.two_models", count=len(names), models=examples(names, 12))
    rest = [place for place in range(len(names)) if place not in asked]
    return [rest.pop(0) if place is None else place for place in asked]


def _place(name: str, names: Sequence[str], paths: Sequence[str]) -> int:
    keys = [column_key(each) for each in names]
    for candidates, wanted in ((names, name), (paths, name), (keys, column_key(name))):
        if candidates.count(wanted) == 1:
            return candidates.index(wanted)
    matching = [place for place, key in enumerate(keys) if fnmatchcase(key, column_key(name))]
    if len(matching) != 1:
        raise InputError("roles.no_model", name=name, nearest=nearest(name, names), models=examples(names, 30))
    return matching[0]


def _ranked(names: Sequence[str], wanted: Models, taken: Collection[int]) -> list[int]:
    """The names that --model and --ignore leave."""
    chosen = _matching(wanted.chosen, names, "model") or {place for place, name in enumerate(names) if name}
    places = sorted(chosen - _matching(wanted.ignored, names, "ignore") - set(taken))
    if len(places) > MOST_MODELS:
        raise LimitError("limits.models", most=MOST_MODELS)
    if len(places) < 2:
        raise InputError("roles.too_few_to_rank", columns=examples(names, 12))
    return places


def _matching(patterns: Sequence[str], names: Sequence[str], option: str) -> set[int]:
    found: set[int] = set()
    for pattern in patterns:
        key, glob = column_key(pattern), pattern.casefold()
        places = [at for at, name in enumerate(names) if name == pattern] or [
            at for at, name in enumerate(names) if column_key(name) == key or fnmatchcase(name.casefold(), glob)
        ]
        if not places:
            raise InputError("roles.no_match", option=Option(option), pattern=pattern, nearest=nearest(pattern, names))
        found.update(places)
    return found
