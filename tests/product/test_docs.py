"""The examples in the docs run, and print what the docs say."""

import doctest
import re
import shlex

import gallery
import pytest
from conftest import ROOT

from tarazu import measures
from tarazu.options.declared import DECLARED
from tarazu.wording.messages import flag

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@pytest.fixture(autouse=True)
def beside_the_examples(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)


@pages_with("console")
def test_shell_examples(page, run):
    """The output starts as shown. Three dots stand for what is left out."""
    for example in "".join(blocks(page, "console")).replace("\\\n", " ").split("$ tarazu ")[1:]:
        command, _, shown = example.partition("\n")
        ran = run(*shlex.split(command))
        assert ran.status == (2 if shown.startswith("tarazu:") else 0), ran.err
        pattern = ".*".join(re.escape(part.strip()) for part in shown.split("...\n"))
        assert re.match(pattern, ran.out or ran.err, re.DOTALL), f"tarazu {command}\n{ran.out}{ran.err}"


@pages_with("pycon")
def test_python_examples(page):
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page.name, None, 0)
    assert doctest.DocTestRunner().run(examples) == (0, len(examples.examples))


def test_the_reference_lists_every_option():
    listed = set(re.findall(r"`(--?[a-z-]+)", (ROOT / "docs/reference.md").read_text(encoding="utf-8")))
    assert set(map(flag, DECLARED)) <= listed


def test_the_guide_lists_every_measure():
    assert set(measures.offered()) <= set(re.findall(r"`(.+?)`", (ROOT / "docs/measures.md").read_text("utf-8")))


def test_the_plan_in_the_guide_is_the_bundled_one():
    assert blocks(ROOT / "docs/check.md", "toml") == [(ROOT / "examples/plan.toml").read_text()]


def test_links_lead_somewhere():
    links = [
        (page, link) for page in PAGES for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    ]
    assert links
    assert not [link for page, link in links if not (page.parent / link).exists()]


def test_every_finding_in_the_gallery_has_its_code_listed():
    listed = set(re.findall(r"`(\w+)`", (ROOT / "docs/findings.md").read_text()))
    found = {each.code for name in gallery.RECIPES for each in gallery.result(name).findings if each.subject != "note"}
    assert len(found) > 30
    assert found - listed == set()
