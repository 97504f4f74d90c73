"""Print the calibration tables, in percent. † marks a design that the methods were chosen on.

The exit status is 1 if a design misses a rule by more than simulation error, unless the docs state that limit.
"""

import argparse
import sys

import numpy as np

from calibration import fixed, report
from calibration.families import FAMILIES


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m calibration", description=__doc__)
    parser.add_argument("--family", action="append", choices=[*FAMILIES, "fixed"], help="run only this; repeatable")
    parser.add_argument("--named", default="", help="run only the designs with this in their names")
    parser.add_argument("--tuning", action="store_true", help="run only the designs to choose methods on, with seed 0")
    parser.add_argument("--scale", type=float, default=1.0, help="multiply the number of draws")
    parser.add_argument("--seed", type=int, default=1)
    return parser


@np.errstate(all="ignore")  # a resample in which a measure is undefined gives NaN
def main(words: list[str] | None = None) -> int:
    options = _parser().parse_args(words)
    chosen, seed = options.family or [*FAMILIES, "fixed"], 0 if options.tuning else options.seed
    found = {}
    for title, designs in (FAMILIES[name] for name in chosen if name in FAMILIES):
        wanted = (each for each in designs() if options.named in each.name and (each.tuned or not options.tuning))
        found[title] = [design.run(seed, max(20, round(design.draws * options.scale))) for design in wanted]
        print(f"### {title}\n\n{report.table(found[title])}\n", flush=True)
    missed = [finding.design.name for family in found.values() for finding in family if finding.misses]
    if "fixed" in chosen:
        checks = list(fixed.checks())
        print(f"### Fixed data\n\n{report.markdown(['Question', 'Answer'], [each[:2] for each in checks])}\n")
        missed += [check.question for check in checks if not check.is_met]
    if not options.tuning:
        print(f"### Worst of the designs that no choice rested on\n\n{report.summary(found)}")
    for name in missed:
        print(f"Missed: {name}", file=sys.stderr)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
