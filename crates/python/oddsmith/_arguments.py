"""What callers pass, checked and put into the engine's terms."""

import json
import math
import numbers
import operator
import os
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import Any

from oddsmith import _engine
from oddsmith._errors import LimitError, UsageError

MOST_BYTES = 64 << 20
MOST_ITEMS = 100_000


def whole(name: str, number: Any, least: int = 0, most: int = 2**64 - 1) -> int:
    """A count or a seed. `1e6` will do for one, and `True` will not."""
    if isinstance(number, float) and number.is_integer():
        number = int(number)
    if isinstance(number, bool) or not hasattr(number, "__index__"):
        raise UsageError(f"`{name}` must be a whole number, not {number!r}")
    if not least <= number <= most:
        raise UsageError(f"`{name}` must be from {least} to {most}, not {number}")
    return operator.index(number)


def listed(name: str, items: Any) -> list[Any]:
    """The items of a range, list, array or the like, which may be endless."""
    if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
        raise UsageError(f"`{name}` needs a range or a list of values, not {items!r}")
    found = list(islice(items, MOST_ITEMS + 1))
    if len(found) > MOST_ITEMS:
        raise LimitError(f"`{name}` may have {MOST_ITEMS:,} values")
    return found


def as_written(value: Any) -> Any:
    """A float is the decimal it prints as, like a number in a model: 0.35 is 7/20."""
    if isinstance(value, tuple | list):
        return tuple(map(as_written, value))
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Rational):
        value = float(value) if isinstance(value, float) else value
        return Fraction(str(value)) if math.isfinite(value) else value
    return value


def as_typed(value: Any) -> Any:
    """The reverse of `as_written`: 7/20 is 0.35, and a fraction that no float spells stays."""
    if isinstance(value, tuple):
        return tuple(map(as_typed, value))
    if isinstance(value, Fraction) and abs(value) < 2**53 and as_written(float(value)) == value:
        return float(value)
    return value


def setting(name: str, value: Any, *, nested: bool = False) -> str:
    """A param's value as a constant of the language. A lone string is read as `--set` reads it."""
    if isinstance(value, str):
        is_bare = not nested and value == value.strip() and not value.startswith(("'", '"'))
        return value if value and is_bare else json.dumps(value, ensure_ascii=False)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, numbers.Real | Decimal):
        return str(as_written(value))
    if hasattr(value, "tolist"):
        return setting(name, value.tolist(), nested=nested)
    if isinstance(value, bytes | Mapping | Set) or not isinstance(value, Iterable):
        raise UsageError(
            f"cannot set `{name}` to a {type(value).__name__}: give a number, bool, str or list"
        )
    return f"[{', '.join(setting(name, item, nested=True) for item in listed(name, value))}]"


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    name = os.fspath(path)
    with open(name, "rb") as file:
        data = file.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise LimitError(f"{name} is larger than the {MOST_BYTES >> 20} MB allowed")
    return data


def read_text(path: str | os.PathLike[str]) -> str:
    """A file, as the command line reads it."""
    name = os.fspath(path)
    text, malformed = _engine.decode(read_bytes(name))
    if malformed:
        line = text.partition("\ufffd")[0].count("\n") + 1
        raise UsageError(f"line {line} of {name} is not UTF-8 text; save it as UTF-8")
    return text
