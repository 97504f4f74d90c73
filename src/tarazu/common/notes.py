"""Remarks that travel with a result as codes and details, so that each language can word them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from tarazu.wording.words import in_english

Key = tuple[str, ...]
"""What names a slice or a group: its value in each of the columns that split the rows."""


class Record(Mapping[str, Any]):
    """A read-only mapping whose keys are also attributes."""

    __slots__ = ("_items",)

    def __init__(self, items: Mapping[str, Any]) -> None:
        self._items = dict(items)

    def __getitem__(self, name: str) -> Any:
        return self._items[name]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._items:
            raise AttributeError(name)
        return self._items[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __hash__(self) -> int:
        return hash(frozenset(self._items.items()))

    def __repr__(self) -> str:
        return repr(self._items)


@dataclass(frozen=True, slots=True)
class Note:
    """A remark on a result, or the reason why a value is undefined."""

    code: str
    details: Record

    @property
    def message(self) -> str:
        """The remark in English."""
        return in_english(self)


def note(code: str, /, **details: object) -> Note:
    return Note(code, Record(details))
