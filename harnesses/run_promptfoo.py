"""promptfoo on providers that look their answers up."""

import json
import os
import subprocess
import sys
from pathlib import Path

from harnesses.cases import MODELS, case, is_right, save

PROVIDER = """module.exports = class {
  constructor(options) { this.config = options.config; }
  id() { return this.config.name; }
  async callApi(prompt, context) {
    const answer = this.config.answers[context.vars.n];
    return answer ? { output: answer } : { error: "a synthetic outage" };
  }
};
"""
GRADER = """module.exports = class {
  id() { return "grader"; }
  async callApi() { return { error: "a synthetic outage" }; }
};
"""
SIZE = 16
SAYS_YES = {"type": "equals", "value": "yes"}


def require_no_network():
    """A namespace without a network has no route but, at most, to itself."""
    ipv4 = Path("/proc/net/route").read_text().splitlines()[1:]
    ipv6 = Path("/proc/net/ipv6_route")
    routes = [*ipv4, *(ipv6.read_text().splitlines() if ipv6.exists() else ())]
    if any("lo" not in route.split() for route in routes):
        sys.exit("promptfoo reports usage even with telemetry off. Run this through `make harnesses`.")


def evaluate(name, assertions, *flags, answered=SIZE):
    """The sums that promptfoo reports for the old and the new provider."""
    providers = []
    for model in MODELS:
        answers = ["yes" if is_right(model, n) else "no" for n in range(answered)]
        providers.append({"id": "file://provider.js", "label": model, "config": {"name": model, "answers": answers}})
    tests = [{"vars": {"n": n}, "assert": assertions} for n in range(SIZE)]
    Path(f"{name}.config.json").write_text(
        json.dumps({"prompts": ["Is {{n}} ok?"], "providers": providers, "tests": tests})
    )
    command = ["promptfoo", "eval", "-c", f"{name}.config.json", "--no-cache", "--no-table", *flags]
    outputs = ["-o", f"{name}.json", f"{name}.jsonl", f"{name}.csv"]
    quiet = {
        "PROMPTFOO_DISABLE_TELEMETRY": "1",
        "PROMPTFOO_DISABLE_UPDATE": "1",
        "PROMPTFOO_FAILED_TEST_EXIT_CODE": "0",
    }
    subprocess.run([*command, *outputs], env=os.environ | quiet, check=True)
    return [prompt["metrics"] for prompt in json.loads(Path(f"{name}.json").read_text())["results"]["prompts"]]


def pass_rates(sums):
    return [each["testPassCount"] / (each["testPassCount"] + each["testFailCount"]) for each in sums]


def cases():
    named = [{**SAYS_YES, "metric": "id"}, {"type": "javascript", "value": "output.length / 4", "metric": "score"}]
    sums = evaluate("repeats", named, "--repeat", "3")
    yield case("repeats", ["repeats.json"], pass_rates(sums))
    yield case("repeats in JSON Lines", ["repeats.jsonl"], pass_rates(sums))
    yield case("the CSV export", ["repeats.csv"], stop="JSON")
    yield case("a test's score", ["repeats.json"], [each["score"] / (3 * SIZE) for each in sums], pred="test.score")
    for name, pred in {"id": "id", "score": "namedScores.score"}.items():
        means = [each["namedScores"][name] / each["namedScoresCount"][name] for each in sums]
        yield case(f"a named score called {name}", ["repeats.json"], means, pred=pred)
    sums = evaluate("outage", [SAYS_YES], answered=SIZE - 1)
    yield case("an outage is missing", ["outage.json"], stop="missing=")
    yield case("an outage is dropped", ["outage.json"], pass_rates(sums), missing="drop")
    evaluate("grader", [{"type": "llm-rubric", "value": "Agrees", "provider": "file://grader.js"}])
    yield case("a failed grader is missing", ["grader.json"], stop="missing=")


if __name__ == "__main__":
    require_no_network()
    Path("provider.js").write_text(PROVIDER)
    Path("grader.js").write_text(GRADER)
    save(list(cases()))
