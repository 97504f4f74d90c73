"""Two models on a synthetic suite of 60 tasks and 15,000 items, logged as lm-evaluation-harness logs MMLU."""

import hashlib
import json
import random
from pathlib import Path
from statistics import fmean

from tarazu import compare

TASKS, ITEMS = 60, 250
DATE = "2026-01-01T00-00-00.000000"
SKILLS = {"old": 0.6, "new": 0.62}


def make(folder):
    """Write a folder of logs for each model, and give their paths."""
    return [_write_run(Path(folder) / model, skill) for model, skill in SKILLS.items()]


def ours(folders):
    return compare(folders).n


def theirs(folders):
    """Parse every file, and keep nothing."""
    lines = 0
    for folder in folders:
        json.loads((folder / f"results_{DATE}.json").read_bytes())
        for path in folder.glob("samples_*"):
            with path.open(encoding="utf-8") as file:
                lines += sum("doc_id" in json.loads(line) for line in file)
    return lines // len(folders)


def _write_run(folder, skill):
    folder.mkdir(parents=True, exist_ok=True)
    rng, totals = random.Random(skill), {}
    for task in (f"subject_{number}" for number in range(TASKS)):
        samples = [_sample(task, item, rng.random() < skill, rng) for item in range(ITEMS)]
        (folder / f"samples_{task}_{DATE}.jsonl").write_text("".join(json.dumps(each) + "\n" for each in samples))
        totals[task] = fmean(sample["acc"] for sample in samples)
    results = {
        "results": {name: {"acc,none": total} for name, total in {**totals, "suite": fmean(totals.values())}.items()},
        "group_subtasks": {"suite": list(totals)},
        "n-samples": {task: {"original": ITEMS, "effective": ITEMS} for task in totals},
        "model_name": folder.name,
    }
    (folder / f"results_{DATE}.json").write_text(json.dumps(results, indent=2))
    return folder


def _sample(task, item, is_right, rng):
    """No worked examples come before the question: longer prompts would only slow the parsing that both sides do."""
    question = f"Which of these statements about case {item} of {task} is best supported by the evidence given?"
    choices = [f"The statement numbered {number} in case {item}" for number in range(4)]
    doc = {"question": question, "subject": task, "choices": choices, "answer": item % 4}
    prompt = "\n".join([question, *choices, "Answer:"])
    chosen = (item if is_right else item + 1) % 4
    responses = [[str(-rng.random() - (0 if at == chosen else 2)), str(at == chosen)] for at in range(4)]
    digest = hashlib.sha256(prompt.encode()).hexdigest()
    return {
        "doc_id": item,
        "doc": doc,
        "target": str(item % 4),
        "arguments": {f"gen_args_{at}": {"arg_0": prompt, "arg_1": f" {letter}"} for at, letter in enumerate("ABCD")},
        "resps": [[response] for response in responses],
        "filtered_resps": responses,
        "filter": "none",
        "metrics": ["acc"],
        **dict.fromkeys(["doc_hash", "prompt_hash", "target_hash"], digest),
        "acc": float(is_right),
    }
