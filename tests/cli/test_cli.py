"""The command."""

import contextlib
import json
import os
import shlex
import signal
import subprocess
import sys
import time

import gallery
import pytest

import tarazu

COMMAND = [sys.executable, "-m", "tarazu"]
COMPARE = ["compare", str(gallery.CHATS), "--truth", "intent", "-a", "old", "-b", "new"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")


def test_the_shell_gives_what_python_gives(run):
    ran = run(*COMPARE, "--by", "language", "--alpha", "0.1", "--format", "json")
    want = tarazu.compare(gallery.CHATS, truth="intent", a="old", b="new", by="language", alpha=0.1)
    assert (ran.status, json.loads(ran.out), ran.err) == (0, want.to_dict(), "")


@pytest.mark.parametrize("name", ["comparison", "inconclusive", "audit", "ranking", "power", "check"])
def test_the_command_in_a_report_reproduces_it(run, name):
    result = gallery.result(name)
    assert json.loads(run(*shlex.split(result.origin.command)[1:], "--format", "json").out) == result.to_dict()


def test_an_audit_of_counts(run):
    ran = run("audit", "--counts", "A=40,20,10,30", "--counts", "B=16,32,4,48", "--format", "json")
    assert json.loads(ran.out)["tables"][0]["gaps"]["demographic_parity"]["exact"] == "3/25"


@pytest.mark.parametrize("verb", ["compare", "audit", "score", "rank", "power", "check"])
def test_help_has_examples_and_fits_the_terminal(run, verb):
    ran = run(verb, "--help")
    assert (ran.status, f"examples:\n  tarazu {verb} " in ran.out) == (0, True)
    assert max(map(len, [*ran.out.splitlines(), *run("--help").out.splitlines()])) <= 80


@pytest.mark.parametrize(("verb", "needed"), [("compare", "--truth --scored -a -b"), ("audit", "--truth --pred --by")])
def test_the_first_screen_of_help_is_enough_for_the_simple_case(run, verb, needed):
    described = {line.split()[0] for line in run(verb, "--help").out.splitlines()[:24] if line}
    assert set(needed.split()) <= described


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["compre"], "Did you mean 'compare'"),
        (["compare"], "Name a file"),
        ([*COMPARE, "--clustr", "x"], "Did you mean '--cluster'"),
        ([*COMPARE, "-a", "large"], "given twice"),
        ([*COMPARE, "--margin"], "needs a value"),
        ([*COMPARE, "--lang", "de"], "'en', 'fa'"),
        ([*COMPARE, "-o", "report.pdf"], "does not tell the format"),
        ([*COMPARE, "-o", "absent/report.md"], "does not exist"),
        ([*COMPARE, "-o", str(gallery.CHATS)], "is an input"),
        ([*COMPARE, "--counts", "1,2,3,4"], "not both"),
        (["compare", "--counts", "1,2,3"], "BOTH,A,B,NEITHER"),
        (["compare", "--counts", "-1,2,3,4"], "negative"),
        (["compare", "--counts", "1,2,3,4", "--cluster", "c"], "--cluster needs the rows"),
    ],
)
def test_bad_usage(run, words, message):
    ran = run(*words)
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err


def test_output_to_a_file_leaves_standard_output_empty(run, tmp_path):
    assert run(*COMPARE, "-o", tmp_path / "report.html", "--lang", "fa").out == ""
    assert 'dir="rtl"' in (tmp_path / "report.html").read_text()


def test_persian_under_an_ascii_locale(write):
    data = write("eval.csv", "مرجع,a,b\nبله,بله,خیر\n")
    ascii_locale = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    words = ["compare", data, "--truth", "مرجع", "-a", "a", "-b", "b", "--lang", "fa"]
    done = subprocess.run([*COMMAND, *words], env=ascii_locale, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    assert "نتیجه قطعی نیست" in done.stdout


@posix_only
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_long_read_shows_progress_and_a_signal_leaves_nothing(tmp_path, stop):
    terminal, device = os.openpty()
    words = ["audit", "-", "--pred", "p", "--by", "g", "-o", tmp_path / "report.json"]
    environment = {**os.environ, "TMPDIR": str(tmp_path), "TERM": "xterm"}
    with subprocess.Popen([*COMMAND, *words], stdin=subprocess.PIPE, stderr=device, env=environment) as process:
        os.close(device)
        shown = b""
        while b"Reading" not in shown:
            shown += os.read(terminal, 1024)
        while not list(tmp_path.iterdir()):  # until the pipe is being spooled
            time.sleep(0.05)
        process.send_signal(stop)
        assert process.wait(30) == 128 + stop
    with contextlib.suppress(OSError):  # nothing more was written
        shown += os.read(terminal, 65536)
    assert b"Traceback" not in shown
    assert list(tmp_path.iterdir()) == []
    os.close(terminal)


@pytest.mark.parametrize(
    "words",
    [
        ["compare", "--counts", "only_b_right=7, both_right=10,only_a_right=1,both_wrong=2", "--alpha", "0.1"],
        ["compare", "--counts", "۱۰،۱،۷،۲", "--alpha", "۰٫۱"],
    ],
)
def test_counts_by_name_and_in_persian(run, words):
    assert json.loads(run(*words, "--format", "json").out) == tarazu.compare_counts(10, 1, 7, 2, alpha=0.1).to_dict()


def test_a_groups_counts_by_name(run):
    ran = run("audit", "--counts", "x=1=tn=30,fp=20,fn=10,tp=40", "--counts", "tp=16,32,4,48", "--format", "json")
    groups = json.loads(ran.out)["tables"][0]["groups"]
    assert [(*group["key"], group["counts"]["tp"]) for group in groups] == [("x=1", 40), ("tp", 16)]


def test_errors_and_help_follow_the_language(run):
    assert "ستون" in run(*COMPARE, "--cluster", "absent", "--lang", "fa").err
    assert "گزینه" in run("compare", "--lang=fa", "--clustr", "x").err
    assert "ستون مرجع" in run("compare", "--help", "--lang", "fa").out


@posix_only
@pytest.mark.parametrize("redirection", [">&-", ">/dev/full"])
def test_a_report_that_cannot_be_printed_is_status_2(redirection):
    line = f"{shlex.join([*COMMAND, 'compare', '--counts', '1,2,3,4'])} {redirection}"
    done = subprocess.run(line, shell=True, capture_output=True, text=True)
    assert (done.returncode, "cannot be written" in done.stderr, "Traceback" in done.stderr) == (2, True, False)
