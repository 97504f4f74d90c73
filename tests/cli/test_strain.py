"""Full disks, forked processes and terminals."""

import os
import subprocess
import sys

import gallery
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs forks, terminals and limits on files")

COMMAND = [sys.executable, "-m", "tarazu"]
OPTIONS = ["--truth", "intent", "-a", "old", "-b", "new"]


def with_small_files(*words, **arguments):
    """A limit on a file's size cuts a write short, as a full disk does."""
    limited = ["sh", "-c", 'ulimit -f 1; exec "$@"', "sh", *COMMAND, *words]
    return subprocess.run(limited, stderr=subprocess.PIPE, text=True, **arguments)


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_report_that_is_cut_short_fails(tmp_path, unbuffered):
    with (tmp_path / "report").open("w") as report:
        environment = {**os.environ, "PYTHONUNBUFFERED": unbuffered}
        done = with_small_files("compare", gallery.CHATS, *OPTIONS, "--format", "json", stdout=report, env=environment)
    assert (done.returncode, "cannot be written" in done.stderr) == (2, True)


@pytest.mark.parametrize("writer", ["python", "polars"])
def test_a_full_temporary_folder_is_named(tmp_path, write, writer):
    marks = "".join(f"q{place},{place % 2},1\n" for place in range(2000))
    footed = ["compare", write("data.csv", f"id,a,b\n{marks}Total,1000,2000\n"), "--scored", "-a", "a", "-b", "b"]
    words = ["compare", "-", *OPTIONS] if writer == "python" else footed
    done = with_small_files(*words, input=gallery.CHATS.read_text(), env={**os.environ, "TMPDIR": str(tmp_path)})
    assert (done.returncode, f"folder '{tmp_path}' has no room" in done.stderr) == (2, True)


FORK = """
import os, sys, polars
if sys.argv[2] == "used":
    polars.read_csv(sys.argv[1])
if os.fork():
    sys.exit(os.wait()[1])
import tarazu, tarazu.items.forks
if sys.argv[2] == "used":
    tarazu.items.forks._SECONDS_TO_WAIT = 0.5
try:
    print(tarazu.score(sys.argv[1], truth="intent", pred="old").n)
except tarazu.TarazuError as error:
    print(error)
"""


@pytest.mark.parametrize(("polars", "printed"), [("unused", "826"), ("used", "was forked")])
def test_a_forked_child_answers_or_says_why_it_cannot(polars, printed):
    done = subprocess.run(
        [sys.executable, "-c", FORK, gallery.CHATS, polars], capture_output=True, text=True, timeout=60
    )
    assert printed in done.stdout


def test_csv_keeps_escape_characters_from_a_terminal_alone(write, run, monkeypatch):
    words = ["audit", write("data.csv", "p,g\n1,\x1b[2Jx\n0,\x9by\n"), "--pred", "p", "--by", "g", "--format", "csv"]
    assert "\x1b[2Jx" in run(*words).out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = run(*words).out
    assert "\\x1b[2Jx" in shown
    assert shown.replace("\n", "").isprintable()
