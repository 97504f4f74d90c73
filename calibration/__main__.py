"""Print the calibration tables, in percent. The exit status is 1 if a required design misses."""

import argparse
import sys

from calibration import report
from calibration.families import FAMILIES


def main(words: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m calibration", description=__doc__)
    parser.add_argument("--family", action="append", choices=FAMILIES, help="run only this family; repeatable")
    parser.add_argument("--scale", type=float, default=1.0, help="multiply the number of draws")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(words)

    measured = {}
    for title, sources in (FAMILIES[name] for name in options.family or FAMILIES):
        family = measured[title] = []
        for design in (design for source in sources for design in source()):
            draws = max(20, round(design.draws * options.scale))
            family.append(report.Measured(design, draws, design.run(options.seed, draws)))
        print(f"### {title}\n\n{report.table(family)}\n", flush=True)
    print(f"### Worst of the required designs\n\n{report.summary(measured)}")
    missed = [each.design.name for family in measured.values() for each in family if each.fails]
    for name in missed:
        print(f"Missed: {name}", file=sys.stderr)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
