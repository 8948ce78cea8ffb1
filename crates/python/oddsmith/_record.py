"""A model's records and maps as Python values."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any


class Record(Mapping[Any, Any]):
    """A record or a map: a dict that cannot change, and so can be an outcome of an answer.

    A record's parts are also attributes.
    """

    __module__ = "oddsmith"

    def __init__(self, parts: Iterable[tuple[Any, Any]]) -> None:
        self._parts = dict(sorted(parts))

    def __getitem__(self, key: Any) -> Any:
        return self._parts[key]

    def __getattr__(self, name: str) -> Any:
        try:
            return self.__dict__["_parts"][name]
        except KeyError:
            raise AttributeError(name) from None

    def __iter__(self) -> Iterator[Any]:
        return iter(self._parts)

    def __len__(self) -> int:
        return len(self._parts)

    def __hash__(self) -> int:
        return hash(tuple(self.items()))

    def __lt__(self, other: "Record") -> bool:
        return tuple(self.items()) < tuple(other.items())

    def __repr__(self) -> str:
        return repr(self._parts)
