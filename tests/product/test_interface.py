"""What editors and help() show, and what a run costs in scans and imports."""

import doctest
import inspect
import re
from itertools import combinations

import jedi
import polars as pl
import pytest
from conftest import ROOT
from synthetic import predictions

import tarazu
from tarazu import api, metrics
from tarazu.options.declared import DECLARED

VERBS = [
    tarazu.score,
    tarazu.compare,
    tarazu.rank,
    tarazu.audit,
    tarazu.power,
    tarazu.compare_counts,
    tarazu.audit_counts,
]
STAND_INS = [
    each
    for name, each in vars(metrics).items()
    if inspect.isfunction(each) and each.__module__ == metrics.__name__ and name[0] != "_"
]


@pytest.mark.parametrize("function", [*VERBS, tarazu.check, *STAND_INS], ids=lambda each: each.__name__)
def test_each_public_function_has_an_example_that_runs(function, monkeypatch):
    monkeypatch.chdir(ROOT)
    example = doctest.DocTestParser().get_doctest(function.__doc__, vars(metrics).copy(), function.__name__, None, 0)
    failed, tried = doctest.DocTestRunner().run(example)
    assert (failed, tried > 0) == (0, True)


@pytest.mark.parametrize("verb", VERBS, ids=lambda each: each.__name__)
def test_an_editor_sees_each_keyword_with_its_type(verb):
    project = jedi.Project(ROOT / "src")
    script = jedi.Script(
        f"import tarazu\ntarazu.{verb.__name__}(", project=project, environment=jedi.InterpreterEnvironment()
    )
    (signature,) = script.get_signatures()
    typed = [each.name for each in signature.params if ":" in each.to_string()]
    assert typed == list(inspect.signature(verb).parameters)


def test_signatures_and_declarations_agree():
    defaults = [each for verb in VERBS for each in inspect.unwrap(verb).__kwdefaults__.items()]
    assert {name for name, _ in defaults} == DECLARED.keys()
    assert not [name for name, default in defaults if default not in (None, DECLARED[name].default)]
    assert all(name in tarazu.compare.__doc__ for name in api.options_of(tarazu.compare))


def test_an_error_spells_an_option_as_its_caller_does(run):
    with pytest.raises(tarazu.OptionError, match="min_size= must be"):
        tarazu.audit(pred=[1], by=["x"], min_size=-1)
    assert "--min-size must be" in run("audit", "--counts", "A=1,1,1,1", "--min-size", "-1").err
    with pytest.raises(tarazu.OptionError, match="scored=True"):
        tarazu.compare(a=[1], b=[0])


@pytest.fixture
def scans(tmp_path, monkeypatch):
    """For each query that is run, how often it reads a CSV file past its first rows."""
    monkeypatch.chdir(tmp_path)
    counts = []

    def counted(execute):
        def count_and_execute(query, *given, **options):
            counts.append(len(re.findall(r"Csv SCAN .*\n.* COLUMNS(?!\s*SLICE)", query.explain())))
            return execute(query, *given, **options)

        return count_and_execute

    for name in ("collect", "collect_batches", "sink_ipc"):
        monkeypatch.setattr(pl.LazyFrame, name, counted(getattr(pl.LazyFrame, name)))
    return counts


@pytest.mark.parametrize(
    "words",
    [
        "compare --truth y -a a -b b",
        "compare --truth y -a a -b b --metric macro-f1 --cluster c --by g --each-class",
        "compare --truth y -a a -b b --weight w --task g --flips flips.csv",
        "compare --scored -a w -b s --by g",
        "compare --truth y -a w -b s --metric auc --cluster c",
        "audit --truth y --pred s --threshold median --by g --weight w",
        "audit --truth y --pred s --by g --sweep --calibration --control b",
        "audit --truth y -a a -b b --by g --by c --metric f1",
    ],
)
@pytest.mark.parametrize("rows", [300, 30_000])
def test_a_csv_is_parsed_at_most_twice(words, rows, run, scans):
    data = pl.DataFrame(predictions(0, rows, clusters=10))
    data.with_columns(s=pl.col("y") + pl.col("w").reverse()).write_csv("rows.csv")
    verb, *options = words.split()
    assert run(verb, "rows.csv", *options).status == 0
    assert (rows > 300) <= sum(scans) <= 2  # a look at the first rows is all that a short file needs


@pytest.mark.parametrize(
    "words",
    [
        "score --truth y --pred a --metric accuracy --metric macro-f1 --metric f1 --metric mae --metric wer",
        "score --truth y --pred s --threshold 0.5 --metric f1 --metric accuracy --by g",
        "score --truth y --pred a --id id --metric accuracy --metric mcc",
        "compare --truth y -a a -b b --metric f1 --each-class --flips flips.csv",
    ],
)
def test_a_csv_is_parsed_once_for_all_its_measures(words, run, scans):
    data = pl.DataFrame(predictions(0, 30_000)).with_row_index("id")
    data.with_columns(s=pl.col("y") / 2 + pl.col("w").reverse() / 100).write_csv("rows.csv")
    verb, *options = words.split()
    assert run(verb, "rows.csv", *options).status == 0
    assert sum(scans) == 1


@pytest.mark.parametrize("rows", [300, 30_000])
@pytest.mark.parametrize(
    ("names", "options"),
    [
        (["mae", "accuracy", "macro-f1", "f1", "wer"], {"pred": "a"}),
        (["f1", "accuracy"], {"pred": "s", "threshold": 0.5}),
        (["auc", "rmse"], {"pred": "s"}),
    ],
)
def test_measures_that_share_a_reading_score_as_they_do_alone(names, options, rows, tmp_path):
    data = pl.DataFrame(predictions(0, rows))
    data.with_columns(s=pl.col("y") / 2 + pl.col("w").reverse() / 100).write_csv(path := tmp_path / "rows.csv")

    def scores(*metric):
        found = tarazu.score(path, truth="y", metric=metric, **options).scores
        return [figure for each in found for figure in (each.value, each.low, each.high)]

    assert scores(*names) == pytest.approx([figure for name in names for figure in scores(name)])


def _with_mixed_marks(data):
    """Only in the middle, where a look at the ends misses it."""
    is_middle = pl.int_range(pl.len()) == len(data) // 2
    return data.with_columns(pl.when(is_middle).then(pl.lit("0,5")).otherwise(name).alias(name) for name in "sw")


def _with_footer(data):
    total = {"id": "Total", "s": str(data["s"].str.replace(",", ".").cast(float).sum())}
    return pl.concat([data, pl.DataFrame([total])], how="diagonal")


DOUBTS = {
    "a column that may name models": lambda data: data.with_columns(model="g"),
    "mixed decimal marks": _with_mixed_marks,
    "columns that stand twice": lambda data: data.with_columns(Y="y", G="g").rename({"Y": "y ", "G": "g "}),
    "a footer": _with_footer,
}


@pytest.mark.parametrize(
    "words",
    [
        "audit --truth y --pred s --threshold 0.5 --by g --weight w",
        "compare --scored -a w -b s --by g",
        "compare --truth y -a a -b b --metric f1 --weight w --each-class --flips flips.csv",
        "compare --truth y -a a -b b --metric macro-f1 --lists set --weight w --flips flips.csv",
    ],
)
@pytest.mark.parametrize("doubts", [*combinations(DOUBTS, 2), tuple(DOUBTS)], ids=", ".join)
def test_doubts_about_a_csv_share_its_second_scan(words, doubts, run, scans):
    data = pl.DataFrame(predictions(0, 20_000)).select("y", "a", "b", "g", w=pl.col("w") / 100).with_row_index("id")
    data = data.with_columns(s=pl.col("y") / 2 + pl.col("w").reverse()).cast(pl.String)
    for doubt in doubts:
        data = DOUBTS[doubt](data)
    data.write_csv("rows.csv", separator="\t")
    verb, *options = words.split()
    assert run(verb, "rows.csv", *options).status == 0
    assert 1 <= sum(scans) <= 2
