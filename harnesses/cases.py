"""What the scripts share. They run in the harnesses' own environment, and leave their cases in cases.json."""

import json
import random
from pathlib import Path

SKILLS = {"old": 0.5, "new": 0.75}
MODELS = list(SKILLS)


def is_right(model, *question):
    return random.Random(repr((model, *question))).random() < SKILLS[model]


def case(name, paths, totals=None, stop=None, **options):
    """tarazu must give the harness's `totals` for the old and the new model, or `stop` with these words."""
    return {"name": name, "paths": paths, "totals": totals, "stop": stop, "options": options}


def save(cases):
    Path("cases.json").write_text(json.dumps(cases, indent=2))
