"""Random combinations of measure and design, against the peers and against other ways to ask the same.

All data is synthetic. For a longer search, set CONSISTENCY_SEEDS to the number of seeds.
"""

import os
from dataclasses import dataclass, replace
from functools import partial

import jiwer
import numpy as np
import polars as pl
import pytest
from peers import OF_CLASSES, OF_NUMBERS, OF_SCORES, SKLEARN
from pytest import approx
from scipy import stats

import tarazu

TRANSCRIPTS = {"wer": jiwer.process_words, "cer": jiwer.process_characters}
SCORED = ("marks", "ratings")
MEASURES = [*SKLEARN, *TRANSCRIPTS, *SCORED]
MODELS = ("a", "b", "c")
WORDS = ["one", "two", "three", "four", "five", "six"]

seeded = pytest.mark.parametrize("seed", range(int(os.environ.get("CONSISTENCY_SEEDS", len(MEASURES)))))


def _reference_and_model(measure, rng, n):
    """The reference, and a function from a skill to one model's outputs."""
    if measure in TRANSCRIPTS:
        said = [rng.choice(WORDS, rng.integers(1, 7)) for _ in range(n)]

        def heard(words, skill):
            kept = np.where(rng.random(len(words)) < skill, words, rng.choice(WORDS, len(words)))
            return " ".join([*kept, *rng.choice(WORDS, rng.binomial(1, 0.1))])

        return [" ".join(words) for words in said], lambda skill: [heard(words, skill) for words in said]
    if measure in OF_NUMBERS:
        y = rng.normal(50, 10, n)
        return y, lambda skill: y + rng.normal(0, 2 / skill, n)
    classes = 3 if measure in OF_CLASSES else 2
    y, digits = rng.integers(0, classes, n), rng.choice([1, 6])

    def labels(skill):
        return np.where(rng.random(n) < skill, y, rng.integers(0, classes, n))

    if measure in OF_SCORES:
        return y, lambda skill: (0.3 * labels(skill) + 0.7 * rng.random(n)).round(digits).clip(0.01, 0.99)
    if measure == "ratings":
        return y, lambda skill: 1.0 + 2 * y + rng.binomial(2, skill, n)
    return y, labels if measure != "marks" else lambda skill: (labels(skill) == y).astype(int)


@dataclass(frozen=True)
class Case:
    """A table with three models, a measure, and the options that say how the rows were sampled."""

    data: pl.DataFrame
    measure: str
    design: dict

    @classmethod
    def drawn(cls, seed, measure=None, differs=None, **fixed):
        """Each measure in turn. `fixed` overrules what is drawn of the design, and None leaves an option out.

        `differs` is the share of items on which each model has an output of its own.
        """
        rng, measure = np.random.default_rng(seed), measure or MEASURES[seed % len(MEASURES)]
        n = int(rng.integers(150, 320))
        y, model = _reference_and_model(measure, rng, n)
        # Models that differ on few items take other routes through the tests.
        shared, differs = np.array(model(0.6)), differs or rng.choice([0.04, 0.3, 1])
        columns = {
            "id": np.arange(n),
            "y": y,
            **{name: np.where(rng.random(n) < differs, model(rng.uniform(0.4, 0.8)), shared) for name in MODELS},
            "w": rng.lognormal(0, 0.7, n),
            "f": rng.integers(0, 4, n),
            "site": rng.integers(0, rng.choice([8, 30, 100]), n),
            "suite": rng.choice(["maths", "law"], n, p=[0.6, 0.4]),
            "level": rng.choice(["junior", "senior"], n),
            "g": rng.choice(["north", "south"], n),
        }
        possible = {"weight": "w", "frequency": "f", "cluster": "site", "task": "suite", "by": "g"}
        design = {option: column for option, column in possible.items() if rng.random() < 0.4} | fixed
        if design.get("task"):
            design["average"] = str(rng.choice(["tasks", "items"]))
        return cls(pl.DataFrame(columns), measure, {option: value for option, value in design.items() if value})

    def having(self, data=None, **design):
        return replace(self, data=self.data if data is None else data, design=self.design | design)

    def ask(self, verb, **options):
        measure = {"scored": True} if self.measure in SCORED else {"truth": "y", "metric": self.measure}
        return verb(self.data, **measure | self.design | options)

    def answers(self):
        """Of every verb."""
        return {
            "score": self.ask(tarazu.score, pred="a"),
            "compare": self.ask(tarazu.compare, a="a", b="b"),
            "rank": self.ask(tarazu.rank, model=MODELS),
            "audit": self.ask(tarazu.audit, pred="a", by="g"),
            "controlled audit": self.ask(tarazu.audit, pred="a", by="g", control="level"),
            "audit of two": self.ask(tarazu.audit, a="a", b="b", by="g"),
        }

    def peer(self, model, rows=None):
        rows = self.data if rows is None else rows
        if "task" in self.design and self.design["average"] == "tasks":
            return np.mean([self.pooled(model, task) for task in rows.partition_by("suite")])
        return self.pooled(model, rows)

    def pooled(self, model, rows):
        weights = np.ones(len(rows))
        for option in self.design.keys() & {"weight", "frequency"}:
            weights *= rows[self.design[option]].to_numpy()
        if self.measure in SCORED:
            return np.average(rows[model].to_numpy(), weights=weights)
        if self.measure in TRANSCRIPTS:
            aligned = map(TRANSCRIPTS[self.measure], rows["y"], rows[model])
            hits, changed, deleted, inserted = weights @ np.array(
                [(each.hits, each.substitutions, each.deletions, each.insertions) for each in aligned]
            )
            return (changed + deleted + inserted) / (hits + changed + deleted)
        return SKLEARN[self.measure](rows["y"], rows[model], sample_weight=weights)


def leaves(value, skip, path=""):
    if isinstance(value, dict):
        for key in value.keys() - skip:
            yield from leaves(value[key], skip, f"{path}.{key}")
    elif isinstance(value, list):
        for place, each in enumerate(value):
            yield from leaves(each, skip, f"{path}[{place}]")
    else:
        yield path, value


def assert_same(first, second, but=()):
    """Two sets of results agree in every field, but for those that say how they were asked for."""
    skip = {"settings", "rows", "notes", "message", *but}
    one, other = (
        dict(leaves({verb: result.to_dict() for verb, result in answers.items()}, skip)) for answers in (first, second)
    )
    differing = {
        path: (one.get(path), other.get(path))
        for path in sorted(one.keys() | other.keys())
        if one.get(path) != other.get(path) and one.get(path) != approx(other.get(path), rel=1e-6, abs=1e-9)
    }
    assert not differing, "\n".join(f"{path}: {pair}" for path, pair in list(differing.items())[:8])


def interval(estimate):
    return estimate.value, estimate.low, estimate.high


close = partial(approx, rel=1e-6, abs=1e-9)


@seeded
def test_every_verb_gives_the_peers_estimates(seed):
    case = Case.drawn(seed)
    answers, want = case.answers(), {model: case.peer(model) for model in MODELS}
    compared = answers["compare"]
    assert answers["score"].scores[0].value == close(want["a"])
    assert (compared.a.score.value, compared.difference.value) == close((want["a"], want["b"] - want["a"]))
    assert {model.name: model.score.value for model in answers["rank"].models} == close(want)
    assert (len(compared.slices), len(compared.tasks)) == (2 * ("by" in case.design), 2 * ("task" in case.design))
    for each in compared.slices:
        assert each.b.value == close(case.peer("b", case.data.filter(g=each.key[0])))
    for each in compared.tasks:
        assert each.b.value == close(case.pooled("b", case.data.filter(suite=each.name)))
    for each in answers["audit"].tables[0].groups:
        assert each.score.value == close(case.peer("a", case.data.filter(g=each.key[0])))


@seeded
def test_the_classical_tests_give_scipys_p(seed):
    plain = {"weight": None, "cluster": None, "task": None}
    marks, ratings = (Case.drawn(seed, measure, differs=1, **plain) for measure in SCORED)
    a, b = _with_repeated_rows(marks).data.select("a", "b").to_numpy().T
    assert marks.ask(tarazu.compare, a="a", b="b").p.value == close(
        stats.binomtest((b > a).sum(), (a != b).sum()).pvalue
    )
    a, b = _with_repeated_rows(ratings).data.select("a", "b").to_numpy().T
    result, want = ratings.ask(tarazu.compare, a="a", b="b", method="t"), stats.ttest_rel(b, a)
    assert (result.p.value, *interval(result.difference)[1:]) == close((want.pvalue, *want.confidence_interval()))


@seeded
def test_long_form_is_wide_form(seed):
    wide = Case.drawn(seed)
    others = [name for name in wide.data.columns if name not in MODELS]
    rows = wide.data.unpivot(MODELS, index=others, variable_name="system", value_name="output")
    long = wide.having(rows.sample(fraction=1, shuffle=True, seed=seed), id="id", model_column="system", pred="output")
    for verb, models in ((tarazu.compare, {"a": "a", "b": "b"}), (tarazu.rank, {"model": MODELS})):
        assert_same({"": wide.ask(verb, **models)}, {"": long.ask(verb, **models)})
    assert_same({"": wide.ask(tarazu.score, pred="a")}, {"": long.ask(tarazu.score, model="a")})
    assert_same(*({"": case.ask(tarazu.audit, a="a", b="b", by="g")} for case in (wide, long)))


def _with_repeated_rows(case):
    if "frequency" not in case.design:
        return case
    return case.having(case.data[np.repeat(np.arange(len(case.data)), case.data["f"])], frequency=None)


@seeded
def test_a_frequency_is_that_many_rows(seed):
    case = Case.drawn(seed, frequency="f")
    assert_same(case.answers(), _with_repeated_rows(case).answers())


@seeded
def test_rank_gives_each_pair_what_compare_does(seed):
    case = Case.drawn(seed)
    ranking = case.ask(tarazu.rank, model=MODELS, correction="none")
    scores = {model.name: model.score for model in ranking.models}
    assert len(ranking.pairs) == 3
    for pair in ranking.pairs:
        alone = case.ask(tarazu.compare, a=pair.a, b=pair.b)
        assert (pair.p.value, *interval(pair.difference)) == close((alone.p.value, *interval(alone.difference)))
        assert interval(scores[pair.b]) == close(interval(alone.b.score))
        assert pair.verdict == alone.verdict


@seeded
def test_an_audit_gives_each_group_what_score_does(seed):
    case = Case.drawn(seed, by="g")
    score, audit = (case.ask(verb, pred="a") for verb in (tarazu.score, tarazu.audit))
    assert interval(audit.overall.score) == close(interval(score.scores[0]))
    groups = {each.key: interval(each.score) for each in audit.tables[0].groups}
    assert groups == {each.key: close(interval(each.scores[0])) for each in score.slices}


@seeded
def test_an_audit_of_two_models_holds_their_comparison(seed):
    case = Case.drawn(seed, by=None)
    audit = case.ask(tarazu.audit, a="a", b="b", by="g")
    assert_same({"": audit.score}, {"": case.ask(tarazu.compare, a="a", b="b")}, but=("table",))


@seeded
def test_clusters_of_one_row_are_no_clusters(seed):
    case = Case.drawn(seed, cluster=None, frequency=None)
    assert_same(case.answers(), case.having(cluster="id").answers(), but=("clusters", "cluster_count"))


@seeded
def test_the_weights_unit_changes_nothing(seed):
    case = Case.drawn(seed, weight="w")
    scaled = case.having(case.data.with_columns(pl.col("w") * [1e-4, 7, 1e6][seed % 3]))
    assert_same(case.answers(), scaled.answers(), but=("exact",))


@seeded
def test_the_weights_unit_changes_nothing_with_a_judge(seed):
    case = Case.drawn(seed, SCORED[seed % 2], weight="w", gold=("gold_a", "gold_b"))
    rng, n = np.random.default_rng([seed, 1]), len(case.data)
    is_checked, agrees = pl.Series(rng.random(n) < 0.5), pl.Series(rng.random(n) < 0.8)
    gold = {f"gold_{model}": pl.when(is_checked).then(pl.when(agrees).then(model).otherwise("c")) for model in "ab"}
    data = case.data.with_columns(**gold)
    scaled = data.with_columns(pl.col("w") * [1e-4, 7, 1e6][seed % 3])
    assert_same(*({"": case.having(rows).ask(tarazu.compare, a="a", b="b")} for rows in (data, scaled)), but=("exact",))


@pytest.mark.parametrize(("measure", "design"), [("precision", {"task": "suite", "by": "g"}), ("f1", {"weight": "w"})])
def test_clusters_of_one_row_where_the_models_count_different_rows(measure, design):
    for seed in range(6):
        case = replace(Case.drawn(seed, measure), design=design)
        assert_same(case.answers(), case.having(cluster="id").answers(), but=("clusters", "cluster_count"))


@pytest.mark.parametrize("measure", ["mae", "rmse", "ratings"])
def test_one_models_outlier_widens_no_interval_of_the_others(measure):
    case = Case.drawn(0, measure)
    case = case.having(case.data.with_columns(b=pl.when(pl.col("id") < 5).then(1e4).otherwise("b")))
    alone, beside = case.ask(tarazu.score, pred="a").scores[0], case.ask(tarazu.compare, a="a", b="b").a.score
    assert interval(beside) == close(interval(alone))
    alone, beside = case.ask(tarazu.audit, pred="a", by="g"), case.ask(tarazu.audit, a="a", b="b", by="g").a
    for one, other in zip(alone.tables[0].groups, beside.tables[0].groups, strict=True):
        assert interval(other.score) == close(interval(one.score))
    case = case.having(case.data.with_columns(c=pl.when(pl.col("id") < 2).then("c").otherwise("a")))
    (pair,) = (each for each in case.ask(tarazu.rank, model=MODELS).pairs if "b" not in (each.a, each.b))
    assert interval(pair.difference) == close(interval(case.ask(tarazu.compare, a=pair.a, b=pair.b).difference))


@pytest.mark.parametrize("option", ["fold", "task"])
@pytest.mark.parametrize("lang", ["en", "fa"])
def test_a_part_that_leaves_the_total_undefined_is_named(option, lang):
    part = pl.format("part{}", pl.col("id") % 4)
    data = Case.drawn(0, "auc").data.with_columns(split=part)
    lacks_positives = (pl.col("split") == "part2") | ((pl.col("split") == "part3") & (pl.col("g") == "south"))
    case = Case(data.with_columns(y=pl.when(lacks_positives).then(0).otherwise("y")), "auc", {option: "split"})
    compared, ranking = case.ask(tarazu.compare, a="a", b="b", by="g"), case.ask(tarazu.rank, model=MODELS)
    for estimate in (compared.a.score, compared.difference, ranking.models[0].score, compared.slices[0].difference):
        assert estimate.undefined.message == "there is only one class where split is part2"
    assert compared.slices[1].b.undefined.details.names == ("part2", "part3")
    assert all("part2" in result.render(lang=lang).split("\n\n")[0] for result in (compared, ranking))


def test_an_audit_names_the_task_that_leaves_a_groups_figure_undefined():
    data = Case.drawn(0, "recall").data
    lacks_positives = (pl.col("suite") == "law") & (pl.col("g") == "south")
    case = Case(data.with_columns(y=pl.when(lacks_positives).then(0).otherwise("y")), "recall", {"task": "suite"})
    north, south = case.ask(tarazu.audit, pred="a", by="g").tables[0].groups
    assert north.score.undefined is None
    for estimate in (south.score, south.rates.tpr):
        assert estimate.undefined.message == "there are no actual positives where suite is law"
