"""Files are written whole or not at all, and never over an input."""

import os
from pathlib import Path

import pytest

from tarazu import OptionError
from tarazu.common import files
from tarazu.common.files import replacing, require_writable


def test_the_file_behind_standard_input_is_an_input(write, monkeypatch):
    data, other = write("data.csv", "a\n"), write("other.csv", "a\n")
    with data.open() as redirected:
        monkeypatch.setattr(files, "_STANDARD_INPUT", redirected.fileno())
        require_writable(other, ["-"])
        with pytest.raises(OptionError, match="is an input"):
            require_writable(data, ["-"])


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_link_to_an_input_is_an_input(write, tmp_path, link):
    link(write("parts/data.parquet", ""), tmp_path / "report.html")
    with pytest.raises(OptionError, match="is an input"):
        require_writable(tmp_path / "report.html", [str(tmp_path / "parts")])


@pytest.mark.parametrize(("error", "raised"), [(SystemExit, SystemExit), (OSError("disk full"), OptionError)])
def test_an_interrupted_write_leaves_the_old_file_and_no_draft(write, tmp_path, error, raised):
    report = write("report.md", "old")
    with pytest.raises(raised), replacing(report, []) as draft:
        draft.write_text("new")
        raise error
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("report.md", "old")]


def test_a_name_that_the_system_refuses(tmp_path):
    with pytest.raises(OptionError, match="Cannot write"), replacing(Path(tmp_path, "x" * 300), []) as draft:
        draft.write_text("new")
