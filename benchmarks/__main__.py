"""Prints Markdown tables.

python -m benchmarks              everything: about 20 minutes, and 5 GB of scratch files
python -m benchmarks NAME...      some jobs, or the parts named itself, growth and sweep
"""

import compileall
import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import tarazu
from benchmarks import data, measure
from benchmarks.calls import JOBS
from benchmarks.measure import duration
from benchmarks.scripts import AUDIT, COMMANDS, COMPARE, SCRIPTS, TARAZU


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*titles):
    print()
    row(*titles)
    row(*["---"] * len(titles))


def cost(side):
    return f"{duration(side.seconds)}, {side.megabytes:,.0f} MB"


def beside(job, ours, theirs):
    np.testing.assert_allclose(ours.answer, theirs.answer, rtol=1e-6, atol=1e-300, err_msg=job.work)
    ratio = theirs.seconds / ours.seconds
    shown = f"{ratio:,.0f}×" if ratio >= 10 else f"{ratio:.1f}×"
    row(
        job.work,
        job.peer,
        cost(theirs),
        cost(ours),
        f"**{shown}**",
        f"{job.target:,}×" + ", missed" * (ratio < job.target),
    )


def in_fresh_process(name, side):
    output = subprocess.run([sys.executable, "-m", "benchmarks.calls", name, side], stdout=subprocess.PIPE, check=True)
    return measure.Measured(*json.loads(output.stdout))


def peers(names, folder):
    header("Work", "Peer", "The peer", "tarazu", "Ratio", "Target")
    for name, job in JOBS.items():
        if name in names and job.theirs:
            beside(job, in_fresh_process(name, "ours"), in_fresh_process(name, "theirs"))
    for name, script in SCRIPTS.items():
        if name in names:
            beside(script, *script.sides(folder))
    alone = [name for name, job in JOBS.items() if name in names and not job.theirs]
    if alone:
        header("Work without a peer", "tarazu")
    for name in alone:
        row(JOBS[name].work, cost(in_fresh_process(name, "ours")))


def itself(folder):
    """What a harder input or question costs, as a multiple of an easier one's time."""
    header("Work", "tarazu", "Against", "tarazu", "Ratio", "At most")
    for work, harder, against, easier, limit in (
        ("`tarazu compare`, 1M Persian answers", "persian", "ASCII answers", "ascii", 5),
        ("`tarazu compare`, 3M rows: macro F1, clusters and slices", "elaborate", "accuracy", "plain", 5),
        ("`audit`, 10M rows in 1M clusters", "audit-clusters", "`compare`", "clusters", 3),
        ("`audit` with `sweep`, 1M rows", "thresholds", "one threshold", "decisions", 10),
    ):
        hard, easy = (
            COMMANDS[name](folder) if name in COMMANDS else in_fresh_process(name, "ours") for name in (harder, easier)
        )
        ratio = hard.seconds / easy.seconds
        row(work, cost(hard), against, cost(easy), f"**{ratio:.1f}×**", f"{limit}×" + ", missed" * (ratio > limit))


def growth(folder):
    header("`tarazu audit`", "10M rows", "100M rows", "Time", "Memory")
    found = {"CSV": [], "Parquet": []}
    for n in (10**7, 10**8):
        pl.scan_csv(data.write_csv(folder / "rows.csv", n)).sink_parquet(folder / "rows.parquet")
        for kind, sides in found.items():
            sides.append(measure.process([TARAZU, *AUDIT, folder / f"rows.{kind.lower()}", "--format", "json"]))
            assert sides[-1].answer["rows"]["used"] == n
    for kind, (small, large) in found.items():
        row(
            kind,
            cost(small),
            cost(large),
            f"{large.seconds / small.seconds:.1f}×",
            f"{large.megabytes / small.megabytes:.2f}×",
        )


def sweep(folder):
    """Every verb that reads rows, by size, kind of label and source."""
    verbs = {
        "compare": (COMPARE, {"a": "a", "b": "b"}),
        "audit": (AUDIT, {"pred": "a", "by": "g"}),
        "rank": (["rank", "--truth", "y", "--model", "[abm]"], {"model": "[abm]"}),
    }
    header("Verb", "Rows", "Labels", "pandas", "Polars", "CSV", "Parquet", "Shell, CSV", "Shell, Parquet")
    for n in (20, 10**4, 10**7):
        for labels, frame in (("integer", data.rows(n)), ("text", data.with_text_labels(data.rows(n)))):
            frame = frame.with_columns(m=pl.col("a").reverse())
            files = folder / "rows.csv", folder / "rows.parquet"
            frame.write_csv(files[0])
            frame.write_parquet(files[1])
            for name, (words, options) in verbs.items():
                verb = getattr(tarazu, name)
                calls = [partial(verb, each, truth="y", **options) for each in (frame.to_pandas(), frame, *files)]
                found = [measure.call(each, patience=0.5) for each in calls]
                assert all(each.answer == found[0].answer for each in found)
                found += [measure.process([TARAZU, *words, file], read=bytes, patience=0.5) for file in files]
                row(f"`{name}`", f"{n:,}", labels, *(duration(each.seconds) for each in found))


def main(names):
    known = [*JOBS, *SCRIPTS, "itself", "growth", "sweep"]
    if not set(names) <= set(known):
        sys.exit(f"{__doc__}\nNames: {', '.join(known)}")
    names = names or known
    compileall.compile_dir(Path(tarazu.__file__).parent, quiet=1)  # as pip has done for the peers
    with tempfile.TemporaryDirectory() as scratch:
        if set(names) - {"itself", "growth", "sweep"}:
            peers(names, Path(scratch))
        for part in (itself, growth, sweep):
            if part.__name__ in names:
                part(Path(scratch))


main(sys.argv[1:])
