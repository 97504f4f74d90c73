"""Writes the synthetic example files beside this script. No row describes a real person or a real model."""

from pathlib import Path

import numpy as np
import polars as pl

HERE = Path(__file__).parent
INTENTS = np.array(["billing", "delivery", "refund", "account", "complaint"])


def chats(rng):
    """Turns of support conversations. Hard conversations are hard for every model, in part."""
    turns = rng.integers(4, 17, 80)
    conversation = np.repeat(np.arange(80), turns)
    n = len(conversation)
    language = rng.choice(["English", "Persian"], 80)[conversation]
    truth = rng.choice(5, n, p=[0.3, 0.3, 0.2, 0.12, 0.08])
    difficulty = rng.normal(0, 0.6, 80)[conversation] + rng.normal(0, 1, n)

    def model(skill, persian=0.0):
        luck = rng.normal(0, 0.3, 80)[conversation] + rng.normal(0, 0.6, n)
        right = skill + persian * (language == "Persian") + luck > difficulty
        return INTENTS[np.where(right, truth, (truth + rng.integers(1, 5, n)) % 5)]

    return {
        "id": np.arange(1, n + 1),
        "conversation_id": [f"c{number + 1:02}" for number in conversation],
        "language": language,
        "intent": INTENTS[truth],
        "keywords": model(0.3),
        "old": model(1.2, persian=-0.5),
        "new": model(1.25, persian=0.1),
        "large": model(1.4),
    }


def loans(rng):
    """Applications with known outcomes. The old score marks the south down, and the new one does so less."""
    n = 3000
    region = rng.choice(["North", "South", "East", "Islands"], n, p=[0.42, 0.33, 0.242, 0.008])
    merit = rng.normal(0.35 - 0.15 * (region == "South"), 1)
    noise = rng.normal(0, 0.6, n)

    def score(markdown):
        return 1 / (1 + np.exp(-(merit + noise + rng.normal(0, 0.2, n) - markdown * (region == "South"))))

    old, new = score(0.6), score(0.05)
    return {
        "id": np.arange(1, n + 1),
        "region": region,
        "sex": rng.choice(["F", "M"], n),
        "repaid": np.where(merit + rng.normal(0, 0.6, n) > 0, "yes", "no"),
        "score": old.round(2),
        "approved": np.where(old.round(2) >= 0.5, "yes", "no"),
        "approved_new": np.where(new >= 0.5, "yes", "no"),
    }


if __name__ == "__main__":
    for make in (chats, loans):
        pl.DataFrame(make(np.random.default_rng(7))).write_csv(HERE / f"{make.__name__}.csv")
