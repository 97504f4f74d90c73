"""The catalogues against each other, and against the code that asks for their words."""

import ast
import re
import tomllib
from collections import Counter
from functools import cache

import pytest
from conftest import ROOT

SOURCE = ROOT / "src/tarazu"
OTHER_LANGUAGES = ["fa"]
ERRORS = {"Message", "OptionError", "InputError", "LimitError", "TarazuError"}


def read(lang):
    """Each entry under the key that code asks for it by. An error's key starts with errors/."""
    folder = SOURCE / "wording" / lang
    for path in sorted(folder.rglob("*.toml")):
        content, place = tomllib.loads(path.read_text()), path.relative_to(folder).with_suffix("").as_posix()
        sections = content if path.parent == folder else {place.removeprefix("reports/"): content}
        for section, entries in sections.items():
            yield from flattened(section, entries)


def flattened(key, entry):
    if isinstance(entry, dict):
        for name, inner in entry.items():
            yield from flattened(f"{key}.{name}", inner)
    else:
        yield key, entry


@cache
def catalogue(lang):
    return dict(read(lang))


def blanks(entry):
    """Its blanks and the options that it names."""
    text = " ".join(entry) if isinstance(entry, list) else str(entry)
    return set(re.findall(r"\{\w+\}|(?<=`)--?[a-z][\w-]*", text))


@cache
def nodes():
    return [node for path in SOURCE.rglob("*.py") for node in ast.walk(ast.parse(path.read_text()))]


def literals(node):
    """The strings that an argument can be, as far as they are written in it."""
    if isinstance(node, ast.IfExp):
        return [*literals(node.body), *literals(node.orelse)]
    return [node.value] if isinstance(node, ast.Constant) and isinstance(node.value, str) else []


def requests():
    """Each key that a call names outright, with the call."""
    for call in nodes():
        if isinstance(call, ast.Call) and call.args:
            name = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
            prefix = "errors/" if name in ERRORS else {"note": "note.", "say": "", "self": ""}.get(name)
            if prefix is not None:
                yield from ((prefix + key, call) for key in literals(call.args[0]))


@cache
def written():
    """Every string and name in the source, and a pattern for each f-string that starts as a key does."""
    strings = {node.value for node in nodes() if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    names = {getattr(node, field, None) for node in nodes() for field in ("id", "attr", "arg", "name")}
    patterns = [
        "".join(re.escape(part.value) if isinstance(part, ast.Constant) else "(.*)" for part in node.values)
        for node in nodes()
        if isinstance(node, ast.JoinedStr) and node.values and re.fullmatch(r"[\w/]+[._][\w.]*", first_part(node))
    ]
    return strings, strings | names, [re.compile(pattern) for pattern in patterns]


def first_part(node):
    return "".join(literals(node.values[0]))


def is_used(key):
    """By its key or, where a key is put together, by the part that varies being written somewhere."""
    strings, words, patterns = written()
    if key.startswith("help/"):  # by the name of a verb or an option, or as "OPTION in VERB"
        return set(key.rpartition(".")[2].split(" in ")) <= words
    spellings = {key, key.removeprefix("errors/"), key.removeprefix("note."), key.removeprefix("script.")}
    spellings.add(key.removeprefix("errors/common."))
    matches = [match for each in spellings for pattern in patterns if (match := pattern.fullmatch(each))]
    return bool(spellings & strings) or any(set(match.groups()) <= words | {""} for match in matches)


@pytest.mark.parametrize("lang", OTHER_LANGUAGES)
def test_every_language_has_the_same_entries(lang):
    assert sorted(catalogue(lang).keys() ^ catalogue("en").keys()) == []


@pytest.mark.parametrize("lang", OTHER_LANGUAGES)
def test_every_language_has_the_same_blanks_and_options(lang):
    english = catalogue("en")
    differing = {key: blanks(entry) ^ blanks(english[key]) for key, entry in catalogue(lang).items() if key in english}
    assert {key: each for key, each in differing.items() if each} == {}


@pytest.mark.parametrize("lang", ["en", *OTHER_LANGUAGES])
def test_no_entry_is_hidden_by_another(lang):
    assert [key for key, count in Counter(key for key, _ in read(lang)).items() if count > 1] == []


def test_every_message_that_the_code_asks_for_is_in_the_catalogue():
    asked = {key for key, _ in requests()}
    assert len(asked) > 300
    assert sorted(asked - catalogue("en").keys()) == []


def test_every_call_fills_its_blanks():
    unfilled = {}
    for key, call in requests():
        given, entry = {keyword.arg for keyword in call.keywords}, catalogue("en").get(key, "")
        needed = {blank.strip("{}") for blank in blanks(entry) if blank.startswith("{")}
        if isinstance(entry, list):
            needed.add("count")
        if None not in given and needed - given:
            unfilled[key] = needed - given
    assert unfilled == {}


@pytest.mark.parametrize("lang", ["en", *OTHER_LANGUAGES])
@pytest.mark.parametrize("verb", ["score", "compare", "rank", "audit", "power", "check"])
def test_every_option_has_its_help(run, verb, lang):
    ran = run(verb, "--help", "--lang", lang)
    assert (ran.status, bool(re.search("[آ-ی]", ran.out))) == (0, lang == "fa")


def test_every_entry_is_used():
    assert [key for key in catalogue("en") if not is_used(key)] == []


@pytest.mark.parametrize(
    "key", ["audit.never_said", "note.never_said", "errors/files.never_said", "help/options.never_said"]
)
def test_an_unused_entry_would_be_noticed(key):
    assert not is_used(key)


@pytest.mark.parametrize(
    "old_term",
    [
        "فاصلهٔ اطمینان",
        "فاصله‌های اطمینان",
        "شکاف",
        "نادرست",
        "نمره",
        "ردیف",
        "تکلیف‌ها",
        "برنامه",
        r"\bالف\b",
        "·",
        "[يك]",
    ],
)
def test_persian_keeps_to_one_terminology(old_term):
    assert [
        key for key, entry in catalogue("fa").items() if re.search(old_term, str(entry).replace("\\u200c", "‌"))
    ] == []


def test_persian_is_not_left_in_english():
    english = catalogue("en")
    copied = [key for key, entry in catalogue("fa").items() if entry == english.get(key)]
    assert [key for key in copied if re.search("[a-z]{3}", re.sub(r"\{\w+\}|`[^`]*`", "", str(english[key])))] == []
