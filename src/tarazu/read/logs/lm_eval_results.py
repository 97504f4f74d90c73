"""The results file that lm-evaluation-harness writes beside its samples: totals, groups and each metric's settings."""

from collections.abc import Iterator
from functools import cached_property

from tarazu.common.log import GroupTotal
from tarazu.read.documents import JsonObject
from tarazu.read.logs.samples import count, number


def is_results(record: object) -> bool:
    return (
        isinstance(record, dict)
        and isinstance(record.get("results"), dict)
        and not {"n-shot", "configs", "versions", "n-samples"}.isdisjoint(record)
    )


class Results:
    """Empty where the file is gone. A key is METRIC,FILTER."""

    def __init__(self, record: JsonObject, fallback_model: str) -> None:
        self._record = record
        self._groups: dict[str, tuple[GroupTotal, ...]] = {}
        self.model = str(record.get("model_name") or fallback_model)
        self.totals: dict[str, JsonObject] = record.get("results") or {}
        self.sizes = {task: count(size["effective"]) for task, size in (record.get("n-samples") or {}).items()}

    def total(self, task: str, key: str) -> float | None:
        return number(self.totals.get(task, {}).get(key))

    def metrics(self, task: str) -> dict[str, JsonObject]:
        """The settings of a task's metrics, the primary one first."""
        config = (self._record.get("configs") or {}).get(task) or {}
        directions = (self._record.get("higher_is_better") or {}).get(task) or {}
        listed = {str(each["metric"]): each for each in config.get("metric_list") or ()}
        return {
            name: {"higher_is_better": directions.get(name), **listed.get(name, {})} for name in listed | directions
        }

    def groups(self, key: str) -> tuple[GroupTotal, ...]:
        if key not in self._groups:
            self._groups[key] = tuple(self._groups_with(key))
        return self._groups[key]

    def _groups_with(self, key: str) -> Iterator[GroupTotal]:
        for name in self._members:
            total = self.total(name, key)
            values = {task: value for task in self._leaves(name) if (value := self.total(task, key)) is not None}
            if total is not None and values:
                sizes = {task: self.sizes[task] for task in values if task in self.sizes}
                yield GroupTotal(self.model, name, total, values, sizes)

    @cached_property
    def _members(self) -> dict[str, list[str]]:
        if listed := self._record.get("group_subtasks"):
            return {name: members for name, members in listed.items() if members}
        groups = self.totals.keys() - self.sizes.keys()
        return {groups.pop(): list(self.sizes)} if len(groups) == 1 else {}

    def _leaves(self, name: str, above: tuple[str, ...] = ()) -> Iterator[str]:
        if name in above or name not in self._members:
            yield name
            return
        for member in self._members[name]:
            yield from self._leaves(member, (*above, name))
