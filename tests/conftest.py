from pathlib import Path
from typing import NamedTuple

import pytest
import spark_cluster

from tarazu.cli import main

ROOT = Path(__file__).parent.parent


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(capsys, monkeypatch):
    """Run the command in this process, in an 80-column terminal."""
    monkeypatch.setenv("COLUMNS", "80")

    def run(*words):
        return Ran(main([str(word) for word in words]), *capsys.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    """Write a scratch file, and give its path."""

    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture(scope="session")
def public_data():
    """Public data sets that may not be redistributed, from a folder beside the checkout."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not here")
    return folder


@pytest.fixture
def workbook(tmp_path):
    """Write an Excel workbook from the rows of each sheet, and give its path."""
    import xlsxwriter

    def workbook(top=0, left=0, **sheets):
        with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for place, row in enumerate(rows):
                    sheet.write_row(top + place, left, row)
        return tmp_path / "book.xlsx"

    return workbook


@pytest.fixture(scope="session")
def spark_sessions(tmp_path_factory):
    with spark_cluster.sessions(tmp_path_factory.mktemp("warehouse")) as sessions:
        yield sessions


@pytest.fixture
def spark(request, spark_sessions, monkeypatch):
    """Through Connect, unless a test gives this fixture the parameter "classic"."""
    kind = getattr(request, "param", "connect")
    if kind == "connect":
        monkeypatch.setenv(spark_cluster.IS_CONNECT, "1")
    return spark_sessions[kind]
