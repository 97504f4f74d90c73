"""Every result in every format and language."""

import csv
import io
import json
import pickle
import re
import shutil
import subprocess
import sys
import unicodedata
from functools import cache
from xml.etree import ElementTree

import gallery
import jsonschema
import pytest
from conftest import ROOT
from markdown_it import MarkdownIt

import tarazu
from tarazu.schemas import plan_schema, result_schema

EVERY = pytest.mark.parametrize("name", gallery.RECIPES)
HOSTILE = pytest.mark.parametrize("name", ["hostile_groups", "hostile_models"])
LANGS = pytest.mark.parametrize("lang", ["en", "fa"])


@pytest.fixture(autouse=True)
def eighty_columns(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


@cache
def unruly(kind):
    return gallery.KINDS[kind](gallery.UNRULY)


def flat(text):
    return " ".join(text.split())


@EVERY
@LANGS
def test_text_fits_eighty_columns_and_holds_no_control_codes(name, lang):
    lines = gallery.result(name).render("text", lang).splitlines()
    assert max(sum(unicodedata.category(char) not in ("Cf", "Mn") for char in line) for line in lines) <= 80
    assert not re.search("[\x00-\x1f\u202e]|\\bnan\\b|None", "".join(lines))
    assert all(line.count("\u2069") == line.count("\u2066") + line.count("\u2068") for line in lines)


@EVERY
def test_json_is_strict_and_follows_the_published_schema(name):
    result = gallery.result(name)
    document = json.loads(result.render("json"), parse_constant=pytest.fail)
    jsonschema.validate(document, json.loads((ROOT / "docs/schemas/result.schema.json").read_text()))
    assert document == result.to_dict() == json.loads(result.render("json", "fa"))


@EVERY
def test_results_can_be_pickled(name):
    result = gallery.result(name)
    assert pickle.loads(pickle.dumps(result)).render("html") == result.render("html")


def test_the_schema_refuses_a_wrong_result():
    document = gallery.result("comparison").to_dict()
    document["difference"]["exact"] = 0.3
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(document, result_schema())


@pytest.mark.parametrize(("title", "schema"), [("result", result_schema), ("plan", plan_schema)])
def test_the_published_schemas_are_current(title, schema):
    assert json.loads((ROOT / f"docs/schemas/{title}.schema.json").read_text()) == schema(), "run make schemas"


@EVERY
def test_csv_has_one_row_for_each_measure(name):
    frame = gallery.result(name).to_frame()
    rows = list(csv.DictReader(io.StringIO(gallery.result(name).render("csv"))))
    assert len(rows) == len(frame)
    numbers = frame.filter(~frame["measure"].str.contains("notes|findings"))
    assert not numbers.select(frame.columns[: frame.columns.index("measure") + 1]).is_duplicated().any()
    assert not [cell for row in rows for cell in row.values() if re.match(r"[=+@]|-\D", cell)]


def test_csv_values():
    frame = tarazu.audit_counts(
        {"A": {"tp": 4, "fp": 2, "fn": 1, "tn": 3}, "B": {"tp": 0, "fp": 1, "fn": 0, "tn": 3}}
    ).to_frame()
    a, b = frame.filter(measure="rates.tpr").select("group", "value", "numerator", "denominator", "undefined").rows()
    assert (a, b) == (("A", 0.8, "4", "5", None), ("B", None, None, None, "there are no actual positives"))


@HOSTILE
@LANGS
def test_names_stay_text_in_markdown(name, lang):
    page = MarkdownIt("commonmark").enable("table").render(gallery.result(name).render("markdown", lang))
    assert "&lt;script&gt;alert(1)" in page
    assert not re.search("<script|<a |<h1|<code>c<|@team|http://", page)
    assert re.search(r"<td[^>]*>\u2068?a\|b", page)


@LANGS
@pytest.mark.parametrize("kind", gallery.KINDS)
def test_names_stay_text_in_every_sentence_and_picture(kind, lang):
    result = unruly(kind)
    for format in ("text", "markdown", "html", "latex", "svg"):
        assert not re.search("[\x00-\x09\x0b-\x1f\u202e]", result.render(format, lang))
    assert "<script" not in result.render("html", lang)
    assert "<script" not in MarkdownIt("commonmark").enable("table").render(result.render("markdown", lang))
    tags = {node.tag.rpartition("}")[2] for node in ElementTree.fromstring(result.render("svg", lang)).iter()}
    assert {"circle", "text"} <= tags <= {"svg", "title", "style", "rect", "text", "line", "circle", "g"}
    assert not re.search(r"\\input|\^\^|(?<!\\)(%.|\$x)", result.render("latex", lang).partition("\n")[2])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(tmp_path):
    results = [*map(unruly, gallery.KINDS), *map(gallery.result, ["comparison", "huge", "underflow", "audit", "crowd"])]
    letters = [chr(code) for code in range(0xA1, 0x17F) if chr(code) not in "ĦħĸĿŀŉŦŧ"]
    cells = {"tp": 4, "fp": 2, "fn": 1, "tn": 3}
    results.append(tarazu.audit_counts(dict.fromkeys(["Śląskie", "„Iași“ €", " ".join(letters)], cells)))
    assert "XeLaTeX" not in results[-1].render("latex")
    assert "XeLaTeX" in tarazu.audit_counts(dict.fromkeys(["Huế", "Hanoi"], cells)).render("latex")
    body = "".join(result.render("latex") for result in results)
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{preamble}\n{body}\\end{{document}}")
    ran = subprocess.run(["pdflatex", "-halt-on-error", "-draftmode", "paper"], cwd=tmp_path, capture_output=True)
    assert ran.returncode == 0, ran.stdout[-1000:]


@EVERY
def test_the_wide_frame_has_one_row_for_each_thing(name):
    frame = gallery.result(name).to_frame(wide=True)
    keys = [
        column for column in ("rule", "subject", "class", "model", "by", "group", "part", "name") if column in frame
    ]
    assert len(frame) or name == "no_group"
    assert not frame.select(keys or frame.columns).is_duplicated().any()


def test_wide_values():
    cells = {"A": {"tp": 4, "fp": 2, "fn": 1, "tn": 3}, "B": {"tp": 0, "fp": 1, "fn": 0, "tn": 3}}
    a, b = tarazu.audit_counts(cells).to_frame(wide=True).select("group", "n", "tp", "tpr", "tpr_low").rows()
    assert (a, b) == (("A", 10, 4, 0.8, pytest.approx(0.2835821)), ("B", 4, 0, None, None))  # R's binom.test
    slices = tarazu.compare(a=[1, 0, 0], b=[1, 1, 0], by=["x", "x", "y"], scored=True).to_frame(wide=True)
    assert slices.select("part", "name", "n", "b").rows()[1:] == [("slice", "x", 2, 1.0), ("slice", "y", 1, 0.0)]


@pytest.mark.parametrize("kind", gallery.KINDS)
def test_the_tidy_frame_has_every_figure_of_the_json(kind):
    def figures(node):
        if isinstance(node, dict):
            skipped = ("settings", "notes", "subject", "advice", "undefined", "threshold", "exact", "ratios")
            skipped += ("findings", "scope", "stratum_ratios")
            node = [value for key, value in node.items() if key not in skipped]
        if isinstance(node, list):
            return {figure for each in node for figure in figures(each)}
        return {node} if isinstance(node, float) and node else set()

    result = gallery.result(kind)
    frame = result.to_frame()
    assert figures(result.to_dict()) <= {*frame["value"], *frame["low"], *frame["high"]}


def test_a_comparison_keeps_effect_sample_and_evidence_apart():
    text = flat(str(gallery.result("inconclusive")))
    parts = ["Inconclusive:", "Effect", "+30.0 [-2.1, +56.8]", "11 of 20", "17 of 20", "Sample size", "Evidence"]
    parts += ["Exact McNemar", "9/128", "level of 0.05", "2 × (1 + 8)/256 = 9/128", "is not “equal”", "not the chance"]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)


def test_an_audit_says_what_it_cannot_show():
    text = flat(str(gallery.result("audit")))
    for part in ("not a certificate of fairness", "taken as correct", "good outcome", "TP/(TP+FN)"):
        assert part in text
    assert "undefined" in str(gallery.result("undefined"))


def test_every_established_pair_is_shown():
    groups = {f"g{at}": {"tp": 900 * at, "fp": 0, "fn": 10_000 - 900 * at, "tn": 0} for at in range(1, 11)}
    result = tarazu.audit_counts(groups, explain=True)
    first_grid = result.render("html").split('<div class="grid"')[1].split("</div>")[0]
    assert first_grid.count("▲") == 45
    assert re.search(r"1 g10 +2–10\n", str(result))


def test_an_unknown_format_or_language_is_refused():
    result = gallery.result("inconclusive")
    for call in (lambda: result.render("pdf"), lambda: result.render(lang="de"), lambda: result.save("report.pdf")):
        with pytest.raises(tarazu.OptionError, match="one of"):
            call()


def test_persian_gives_a_measures_english_name_once():
    assert gallery.result("wer").render("text", "fa").count("word error rate") == 1
    assert flat(gallery.result("groups").render("text", "fa")).count("false positive rate") == 1


def test_rounding_never_hides_which_side_of_a_limit_a_number_is_on():
    counts = {"a": {"tp": 99_996, "fp": 0, "fn": 4, "tn": 0}, "b": {"tp": 79_990, "fp": 0, "fn": 20_010, "tn": 0}}
    text = str(tarazu.audit_counts(counts, impact=True))
    assert "99.996%" in text
    assert "0.7999" in text


def test_persian_uses_its_own_digits_and_isolates_what_reads_left_to_right():
    text = gallery.result("inconclusive").render("text", "fa")
    assert "\u2066۹÷۱۲۸\u2069" in text
    assert "\u2066[-۲٫۱; +۵۶٫۸]\u2069" in text
    assert not re.search("[0-9]", text)


@pytest.mark.parametrize("ending", ["txt", "json", "md", "HTML", "csv", "tex", "svg"])
def test_save_takes_the_format_from_the_name(tmp_path, ending):
    result = gallery.result("inconclusive")
    result.save(tmp_path / f"report.{ending}")
    format = {"txt": "text", "md": "markdown", "tex": "latex"}.get(ending, ending.lower())
    assert [path.read_text() for path in tmp_path.iterdir()] == [result.render(format)]


def test_save_never_writes_over_an_input(write, tmp_path):
    data = write("eval.csv", "a,b\n1,0\n")
    (tmp_path / "alias.csv").symlink_to(data)
    with pytest.raises(tarazu.OptionError, match="is an input"):
        tarazu.compare(data, a="a", b="b", scored=True).save(tmp_path / "alias.csv")
    assert data.read_text() == "a,b\n1,0\n"


def test_a_failed_write_leaves_the_old_file_alone(write, tmp_path, monkeypatch):
    def half_written(path, text, **_):
        path.write_bytes(text[:9].encode())
        raise OSError(28, "No space left on device")

    old = write("report.md", "old")
    monkeypatch.setattr(type(old), "write_text", half_written)
    with pytest.raises(tarazu.OptionError, match="No space"):
        gallery.result("inconclusive").save(old)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_the_text_path_imports_nothing_slow_that_it_does_not_need():
    script = (
        "import sys, tarazu; str(tarazu.compare(sys.argv[1], truth='intent', a='old', b='new')); print(*sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", script, gallery.CHATS], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "tarazu.render.text" in loaded
    assert not {
        "tarazu.render.html",
        "tarazu.render.views.audit",
        "scipy.stats",
        "scipy.optimize",
        "pandas",
        "pyarrow",
        "rich",
        "fastexcel",
    } & set(loaded)
