"""Inspect: a .json log, or a .eval zip with a header and one entry for each sample and epoch."""

import json
import struct
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

from tarazu.common.log import Log
from tarazu.common.notes import note
from tarazu.common.table import Table
from tarazu.errors import InputError, quoted
from tarazu.read.logs.samples import fingerprint, log_table, require_small, scalars, well_formed

Record = dict[str, Any]
_GRADES = {"C": 1, "I": 0, "P": 0.5, "N": 0}
_ZSTANDARD = 93
_HEADERS = ("header.json", "_journal/start.json")  # a run that has not ended has only the second


def is_log(record: Record) -> bool:
    return isinstance(record.get("eval"), dict) and "model" in record["eval"]


def read_archive(path: Path, name: str) -> Table | None:
    """The log in a zip file, if it is one."""
    import zstandard

    try:
        with zipfile.ZipFile(path) as archive, path.open("rb") as raw:
            entries = {entry.filename: entry for entry in archive.infolist()}  # a rewritten entry replaces its twin
            header = next((entries[each] for each in _HEADERS if each in entries), None)
            if header is None:
                return None
            require_small(max(entry.file_size for entry in entries.values()), name)
            require_small(sum(entry.file_size for entry in entries.values()), name, times=16)
            samples = (entry for each, entry in entries.items() if each.startswith("samples/") and not entry.is_dir())
            return read_log(_entry(archive, raw, header), (_entry(archive, raw, each) for each in samples), name)
    except (zipfile.BadZipFile, zlib.error, zstandard.ZstdError, json.JSONDecodeError, EOFError) as error:
        raise InputError(f"{quoted(name, 200)} is a damaged log: {quoted(error, 200)}. Copy it again.") from error


def _entry(archive: zipfile.ZipFile, raw: BinaryIO, entry: zipfile.ZipInfo) -> Any:
    """No more is read than the size that the entry declares."""
    if entry.compress_type != _ZSTANDARD:
        with archive.open(entry) as content:
            return json.loads(content.read(entry.file_size))
    import zstandard

    # zipfile cannot read Zstandard before Python 3.14, and then stops at the first of Inspect's frames.
    raw.seek(entry.header_offset + 26)
    raw.seek(sum(struct.unpack("<HH", raw.read(4))), 1)  # past the entry's name and extra field
    frames = zstandard.ZstdDecompressor().stream_reader(raw.read(entry.compress_size), read_across_frames=True)
    return json.loads(frames.read(entry.file_size))


@well_formed("Inspect")
def read_log(header: Record, samples: Iterable[Record], name: str) -> Table:
    run, status = header["eval"], header.get("status", "started")
    rows: list[Record] = []
    scores: dict[str, None] = {}
    for sample in samples:
        values = {} if sample.get("error") else _scores(sample)
        scores |= dict.fromkeys(values)
        rows.append(
            {
                "id": str(sample["id"]),
                "epoch": sample.get("epoch", 1),
                "fingerprint": _fingerprint(sample),
                **scalars("metadata", sample.get("metadata")),
                **values,
            }
        )
    ran = {row["id"] for row in rows}
    has_repeats = len(ran) < len(rows)
    if status != "success":  # what never ran is missing, even if the other model never ran it either
        rows += [
            {"id": str(each)} for each in (run.get("dataset") or {}).get("sample_ids") or () if str(each) not in ran
        ]
    notes = () if status == "success" else (note("unfinished_log", model=run["model"], status=status),)
    rows = [{"model": run["model"], "task": run.get("task"), **row} for row in rows]
    return log_table(rows, name, Log("Inspect", tuple(scores), has_repeats=has_repeats, notes=notes))


def _scores(sample: Record) -> Record:
    values: Record = {}
    for scorer, score in (sample.get("scores") or {}).items():
        value = score.get("value")
        parts = {f"{scorer}.{key}": part for key, part in value.items()} if isinstance(value, dict) else {scorer: value}
        values |= {key: _GRADES.get(str(part), part) for key, part in parts.items() if not isinstance(part, list)}
    return values


def _fingerprint(sample: Record) -> str:
    """The input's words and the target. Messages carry ids that change from run to run, so those are left out."""
    attachments = sample.get("attachments") or {}

    def words(content: Any) -> list[Any]:
        if isinstance(content, list):
            return [word for part in content for word in words(part)]
        if isinstance(content, dict):
            return words(content.get("content") or content.get("text") or [])
        return [attachments.get(content.removeprefix("attachment://"), content)] if isinstance(content, str) else []

    return fingerprint([words(sample.get("input")), words(sample.get("target"))])
