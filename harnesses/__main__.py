"""Run each harness, and check that tarazu reproduces its totals: make harnesses, or python -m harnesses [NAME…]"""

import json
import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

import tarazu

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "harnesses"
SCRIPTS = {"lm-eval": "run_lm_eval", "inspect": "run_inspect", "promptfoo": "run_promptfoo"}

# promptfoo reports usage even with telemetry off, so every harness runs in a namespace that has no network.
OFFLINE = ["unshare", "--net", "--map-root-user"]


def require_isolation():
    if not shutil.which(OFFLINE[0]) or subprocess.run([*OFFLINE, "true"]).returncode:
        sys.exit(f"The harnesses run only with the network cut off, and `{' '.join(OFFLINE)}` does not work here.")


def cases_of(harness):
    """Run the harness afresh in a folder of its own."""
    folder = BUILD / "logs" / harness
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    environment = {
        "PATH": os.pathsep.join([str(BUILD / "node_modules" / ".bin"), os.environ["PATH"]]),
        "HOME": str(folder / ".home"),
        "PYTHONPATH": str(ROOT),
    }
    command = [*OFFLINE, BUILD / "venv" / "bin" / "python", "-m", f"harnesses.{SCRIPTS[harness]}"]
    with (folder / "output.txt").open("w") as output:
        if subprocess.run(command, cwd=folder, env=environment, stdout=output, stderr=output).returncode:
            sys.exit(f"{harness} did not run. See {output.name}")
    cases = json.loads((folder / "cases.json").read_text())
    return [{**case, "paths": [folder / path for path in case["paths"]]} for case in cases]


def our_totals(case):
    paths, options = case["paths"], case["options"]
    result = tarazu.compare(paths, a="*old", b="*new", **options)
    totals = [result.a.score.value, result.b.score.value]
    if len(paths) == 2:
        totals += [tarazu.score(path, **options).scores[0].value for path in paths]
    return totals


def fault_in(case):
    try:
        ours = our_totals(case)
    except tarazu.TarazuError as error:
        return None if case["stop"] and case["stop"] in str(error) else f"stopped: {error}"
    if case["stop"]:
        return f"gave {ours} and should have stopped"
    theirs = case["totals"] * (len(ours) // 2)
    agree = all(math.isclose(one, other, rel_tol=1e-6, abs_tol=1e-9) for one, other in zip(ours, theirs, strict=True))
    return None if agree else f"gave {ours}, and the harness {case['totals']}"


def main(names):
    require_isolation()
    faults = 0
    for harness in names or SCRIPTS:
        for case in cases_of(harness):
            fault = fault_in(case)
            faults += fault is not None
            print(f"{'FAIL' if fault else 'ok':4}  {harness:9}  {case['name']}  {fault or ''}".rstrip(), flush=True)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
