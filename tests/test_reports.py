"""Every result in every format and language."""

import csv
import io
import json
import pickle
import re
import subprocess
import sys
import unicodedata

import gallery
import jsonschema
import pytest
from conftest import ROOT
from markdown_it import MarkdownIt

import tarazu
from tarazu.schemas import plan_schema, result_schema
from tarazu.wording.catalogue import report_sections as catalogue

EVERY = pytest.mark.parametrize("name", gallery.RECIPES)
HOSTILE = pytest.mark.parametrize("name", ["hostile_groups", "hostile_models"])
LANGS = pytest.mark.parametrize("lang", ["en", "fa"])


@pytest.fixture(autouse=True)
def eighty_columns(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


def flat(text):
    return " ".join(text.split())


@EVERY
@LANGS
def test_text_fits_eighty_columns_and_holds_no_control_codes(name, lang):
    lines = gallery.result(name).render("text", lang).splitlines()
    assert max(sum(unicodedata.category(char) not in ("Cf", "Mn") for char in line) for line in lines) <= 80
    assert not re.search("[\x00-\x1f\u202e]|nan|None", "".join(lines))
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


def test_a_stored_result_of_schema_1_still_opens():
    stored = ROOT / "tests/reference/comparison_schema_1.json"
    jsonschema.validate(json.loads(stored.read_text()), result_schema())
    assert tarazu.power(difference=0.05, pilot=stored).disagreement == 150 / 826


@EVERY
def test_csv_has_one_row_for_each_measure(name):
    frame = gallery.result(name).to_frame()
    rows = list(csv.DictReader(io.StringIO(gallery.result(name).render("csv"))))
    assert len(rows) == len(frame)
    numbers = frame.filter(~frame["measure"].str.contains("notes"))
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


def test_the_catalogues_have_the_same_entries_and_blanks():
    def blanks(lang):
        return {
            (section, key): set(
                re.findall(r"\{(\w+)\}|`(--[\w-]+)", " ".join(entry) if isinstance(entry, list) else str(entry))
            )
            for section, entries in catalogue(lang).items()
            for key, entry in entries.items()
        }

    assert blanks("fa") == blanks("en")


def test_every_word_that_the_code_asks_for_is_in_the_catalogue():
    source = "\n".join(path.read_text() for path in (ROOT / "src").rglob("*.py"))
    asked = set(re.findall(r'(?:say|self)\(\s*"(\w+)\.(\w+)"', source)) | {
        ("note", code) for code in re.findall(r'\bnote\(\s*"(\w+)"', source)
    }
    assert len(asked) > 100
    assert not {(section, key) for section, key in asked if key not in catalogue("en")[section]}


def test_a_comparison_keeps_effect_sample_and_evidence_apart():
    text = flat(str(gallery.result("inconclusive")))
    parts = [
        "Inconclusive:",
        "Effect",
        "+30.0 [-2.1, +56.8] 3/10",
        "11/20",
        "17/20",
        "Sample size",
        "Evidence",
        "Exact McNemar",
        "9/128",
    ]
    parts += ["level of 0.05", "2·(1 + 8)/256 = 9/128", "is not “equal”", "not the chance", "taken as independent"]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)


def test_an_audit_says_what_it_cannot_show():
    text = flat(str(gallery.result("audit")))
    for part in (
        "not a certificate of fairness",
        "taken as correct",
        "can disagree",
        "favourable outcome",
        "TP/(TP+FN)",
    ):
        assert part in text
    assert "undefined" in str(gallery.result("undefined"))


def test_rounding_never_hides_which_side_of_a_limit_a_number_is_on():
    counts = {"a": {"tp": 99_996, "fp": 0, "fn": 4, "tn": 0}, "b": {"tp": 79_990, "fp": 0, "fn": 20_010, "tn": 0}}
    text = str(tarazu.audit_counts(counts, impact=True))
    assert "99.996%" in text
    assert "0.7999" in text


def test_persian_uses_its_own_digits_and_isolates_what_reads_left_to_right():
    text = gallery.result("inconclusive").render("text", "fa")
    assert "\u2066۹/۱۲۸\u2069" in text
    assert "\u2066[-۲٫۱; +۵۶٫۸]\u2069" in text
    assert not re.search("[0-9]", text)


@pytest.mark.parametrize("ending", ["txt", "json", "md", "HTML", "csv"])
def test_save_takes_the_format_from_the_name(tmp_path, ending):
    result = gallery.result("inconclusive")
    result.save(tmp_path / f"report.{ending}")
    format = {"txt": "text", "md": "markdown"}.get(ending, ending.lower())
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
    assert not {"tarazu.render.html", "scipy.stats", "scipy.optimize", "pandas", "pyarrow", "rich", "fastexcel"} & set(
        loaded
    )
