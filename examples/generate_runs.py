"""Write runs/: synthetic logs of two imaginary models on three tasks, in lm-evaluation-harness's format."""

import json
import random
from pathlib import Path
from statistics import fmean

RUNS = Path(__file__).parent / "runs"
DATE = "2026-01-01T00-00-00.000000"
SIZES = {"add": 120, "subtract": 80, "multiply": 60}
QUESTIONS = {
    "add": lambda x, y: (f"{x} + {y} =", x + y),
    "subtract": lambda x, y: (f"{x} - {y} =", x - y),
    "multiply": lambda x, y: (f"{x} * {y} =", x * y),
}
SKILLS = {
    "base": {"add": 0.85, "subtract": 0.75, "multiply": 0.35},
    "tuned": {"add": 0.86, "subtract": 0.76, "multiply": 0.70},
}


def sample(model, task, item):
    shared, own = random.Random(f"{task} {item}"), random.Random(f"{model} {task} {item}")
    question, answer = QUESTIONS[task](shared.randint(11, 99), shared.randint(11, 99))
    is_right = shared.random() + own.gauss(0, 0.08) < SKILLS[model][task]
    reply = str(answer if is_right else answer + own.choice([-10, -1, 1, 10]))
    return {
        "doc_id": item,
        "doc": {"question": question, "answer": answer},
        "resps": [[reply]],
        "filter": "none",
        "metrics": ["exact_match"],
        "exact_match": float(is_right),
    }


def write_run(model):
    folder = RUNS / model
    folder.mkdir(parents=True, exist_ok=True)
    totals = {}
    for task, size in SIZES.items():
        samples = [sample(model, task, item) for item in range(size)]
        (folder / f"samples_{task}_{DATE}.jsonl").write_text("".join(json.dumps(each) + "\n" for each in samples))
        totals[task] = fmean(each["exact_match"] for each in samples)
    totals["arithmetic"] = fmean(totals.values())
    results = {
        "results": {name: {"exact_match,none": total} for name, total in totals.items()},
        "group_subtasks": {"arithmetic": list(SIZES)},
        "n-samples": {task: {"original": size, "effective": size} for task, size in SIZES.items()},
        "model_name": model,
    }
    (folder / f"results_{DATE}.json").write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    for each in SKILLS:
        write_run(each)
