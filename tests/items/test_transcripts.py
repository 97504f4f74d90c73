"""What the cells of transcripts mean, against jiwer. All data is synthetic."""

import random
from fractions import Fraction

import jiwer
import polars as pl
import pytest

import tarazu
from tarazu import InputError, OptionError

WORDS = ["open", "the", "door", "don't", "dont", "کارت", "من", "کجاست"]


def rate(truth, said, metric="wer", **options):
    return tarazu.score(truth=truth, pred=said, metric=metric, **options).scores[0].exact


def spoken(seed, size=80):
    draw = random.Random(seed)
    return [draw.choices(WORDS, k=draw.randint(0, 5)) for _ in range(size)]


def plain(utterances):
    return [" ".join(words) for words in utterances]


def punctuated(utterances, seed):
    draw = random.Random(seed)
    forms = ["{}", "{},", "{}.", "«{}»", "{}؟", "{}،", '"{}"', "'{}'", "({})", "{} —", "{}…", "¿{}?!"]
    return [
        " ".join(draw.choice(forms).format(word.replace("'", draw.choice("'’"))) for word in each)
        for each in utterances
    ]


@pytest.mark.parametrize("metric", ["wer", "cer"])
@pytest.mark.parametrize("seed", range(3))
def test_silence_punctuation_and_lists_against_jiwer(metric, seed):
    truth, said = spoken(seed), spoken(seed + 100)
    peer = getattr(jiwer, metric)
    expected = pytest.approx(peer(plain(truth), plain(said)))
    assert float(rate(plain(truth), plain(said), metric)) == expected
    assert float(rate([each or None for each in plain(truth)], said, metric)) == expected
    assert (
        float(rate(list(map(str, truth)), [[{"word": word, "end": 1} for word in each] for each in said], metric))
        == expected
    )
    marked = punctuated(truth, seed), punctuated(said, seed)
    assert float(rate(*marked, metric)) == expected
    assert float(rate(*marked, metric, labels="exact")) == pytest.approx(peer(*marked))


@pytest.mark.parametrize(
    ("truth", "said", "edits"),
    [
        ("well known rock'n'roll", "Well-known: rock’n’roll!", 0),
        ("سلام کارت", "سلام،کارت", 0),
        ("1000 of them", "1,000 of them", 0),
        ("你好世界", "你好，世界。", 0),
        ("we're here", "were here", 1),
        ("35 percent", "3.5 percent", 1),
        ("50", "50%", 1),
    ],
)
def test_marks_that_mean_something_stay(truth, said, edits):
    assert rate([truth], [said]) * len(truth.split()) == edits


def test_characters_in_a_list_are_the_text():
    assert rate([list("open it")], ["open at"], "cer") == Fraction(1, 7)


def test_only_an_item_that_no_table_has_lacks_a_reference(write):
    key = write("key.csv", "id,y\n1,open it\n2,\n")
    said = write("said.csv", "id,p\n1,open it\n2,thanks\n3,no reference\n")
    result = tarazu.score(said, with_=key, id="id", truth="y", pred="p", metric="wer")
    assert (result.scores[0].exact, dict(result.rows.left_out)) == (Fraction(1, 2), {"missing_reference": 1})
    assert [note.details["count"] for note in result.notes if note.code == "silences"] == [1]


def test_silence_in_paired_files_and_in_an_audit():
    a = {"id": [1, 2, 3], "y": ["open it", None, "Shut it"], "p": ["open it", "", "shut it"], "g": list("xxz")}
    b = a | {"y": ["open it", None, "shut it"], "p": ["open it", "thank you", "shut it"]}
    options = {"id": "id", "truth": "y", "pred": "p", "metric": "wer"}
    assert tarazu.compare([pl.DataFrame(a), pl.DataFrame(b)], **options).difference.exact == Fraction(1, 2)
    assert [each.score.value for each in tarazu.audit(b, by="g", **options).tables[0].groups] == [1, 0]


def test_a_reference_that_na_names_is_missing():
    assert rate(["open it", "[unintelligible]"], ["open it", "what"], na="[unintelligible]") == 0


@pytest.mark.parametrize("labels", [None, "exact"])
@pytest.mark.parametrize("form", ["spk1-00{id} {text}", "{id}\t{text}", "{text} (a_00{id})", "utt{id}"])
def test_ids_left_in_transcripts_stop(form, labels):
    lines = [form.format(id=place, text=text) for place, text in enumerate(plain(spoken(0, 8)))]
    with pytest.raises(InputError, match="hold its id"):
        rate(lines, lines[::-1], labels=labels)
    assert rate(lines, lines, labels="fold") == 0


def test_ids_on_one_side_stop():
    with pytest.raises(InputError, match="hold its id"):
        rate(["open it"] * 6, [f"1089-134686-000{place} open it" for place in range(6)])


def test_numbers_that_were_spoken_are_no_ids():
    plates = [f"AB-{place}7" for place in range(6)]
    assert rate(plates, [*plates[:5], "AB-58"], "cer") == Fraction(1, 30)
    assert rate(["12 main street", "7 park lane"], ["12 main street", "11 park lane"]) == Fraction(1, 6)
    assert rate(["2 beers", "2 teas", "3 waters"], ["2 beers", "2 teas", "3 waters"]) == 0


def test_segments_are_joined_and_alternatives_stop():
    assert rate(["open the door call me back"], [["open the door", "call me back"]]) == 0
    with pytest.raises(InputError, match="several transcripts"):
        rate(["open the door"], [["open the door", "open a door"]])
    with pytest.raises(InputError, match="list of words"):
        rate(["open"], [[["open", 0.5]]])
    with pytest.raises(OptionError, match="does not go with transcripts"):
        rate([["open", "shut"]], ["open"], lists="any")


def test_found_speakers_are_the_clusters_of_every_measure():
    """The report says once that the rows are clustered."""
    said = [f"open the {'door' if row < 10 else 'gate'}" for row in range(60)]
    data = {"y": ["open the door"] * 60, "p": said, "speaker": [row // 10 for row in range(60)]}
    found = tarazu.score(data, truth="y", pred="p", metric=["wer", "accuracy"])
    assert found.scores[1] == tarazu.score(data, truth="y", pred="p", cluster="speaker").scores[0]
