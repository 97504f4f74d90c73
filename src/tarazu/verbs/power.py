"""How many items do I need, and what could they detect?"""

import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from tarazu.analyze.findings.power import of_power
from tarazu.analyze.paired import USUAL_POWER, Level
from tarazu.analyze.power import Assumptions, plan_study
from tarazu.errors import InputError
from tarazu.options.conflicts import require_compatible
from tarazu.options.declared import Options
from tarazu.results import Power, Result
from tarazu.verbs.origin import origin_of


@np.errstate(all="ignore")
def answer(options: Options) -> Power:
    require_compatible(options)
    pilot, level = options.pilot, Level(options.alpha, options.alternative)
    given = Assumptions(options.disagreement, options.design_effect, options.cluster_size)
    is_power_sought = options.n is not None and options.difference is not None
    settings = options.settings(power=None if is_power_sought else options.power or USUAL_POWER)
    try:
        if isinstance(pilot, str | os.PathLike):
            pilot = json.loads(Path(pilot).read_bytes())
        stored = pilot.to_dict() if isinstance(pilot, Result) else pilot
        result = plan_study(settings, level, given, stored)
    except (OSError, json.JSONDecodeError, UnicodeError, LookupError, AttributeError, TypeError) as error:
        raise InputError("analysis.pilot_unreadable", cause=str(error)) from error
    return replace(result, findings=tuple(of_power(result)), origin=origin_of(options))
