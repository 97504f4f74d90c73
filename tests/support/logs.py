"""What the tests of evaluation logs share."""

import json

import pytest


def scores(result):
    return pytest.approx({result.a.name: result.a.score.value, result.b.name: result.b.score.value})


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def notes(result, code):
    return [dict(note.details) for note in result.notes if note.code == code]
