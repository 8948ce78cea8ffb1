"""What callers pass, checked and put into the engine's terms."""

import dataclasses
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
from oddsmith._record import Record

MOST_BYTES = 64 << 20
MOST_ITEMS = 100_000
MOST_SET_ITEMS = 1_000_000


def whole(name: str, number: Any, least: int = 0, most: int = 2**64 - 1) -> int:
    """A count or a seed. `1e6` will do for one, and `True` will not."""
    if isinstance(number, float) and number.is_integer():
        number = int(number)
    if isinstance(number, bool) or not hasattr(number, "__index__"):
        raise UsageError(f"`{name}` must be a whole number, not {number!r}")
    if not least <= number <= most:
        raise UsageError(f"`{name}` must be from {least} to {most}, not {number}")
    return operator.index(number)


def listed(name: str, items: Any, most: int = MOST_ITEMS) -> list[Any]:
    """The items of a range, list, array or the like, which may be endless."""
    if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
        raise UsageError(f"`{name}` needs a range or a list of values, not {items!r}")
    found = list(islice(items, most + 1))
    if len(found) > most:
        raise LimitError(f"`{name}` may have {most:,} values")
    return found


def as_written(value: Any) -> Any:
    """A float is the decimal it prints as, like a number in a model: 0.35 is 7/20."""
    if isinstance(value, tuple | list):
        return tuple(map(as_written, value))
    if isinstance(value, Mapping):
        return Record((as_written(key), as_written(part)) for key, part in value.items())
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
        if not isinstance(value, numbers.Rational) and not math.isfinite(value):
            raise UsageError(f"cannot set `{name}` to {value}: a value is missing or not finite")
        return str(as_written(value))
    if (pairs := _pairs(value)) is not None:
        texts = (": ".join(setting(name, part, nested=True) for part in pair) for pair in pairs)
        return f"[{', '.join(texts) or ':'}]"
    if hasattr(value, "columns") and hasattr(value, "to_dict"):
        has_index = any(value.index.names)
        return setting(name, (value.reset_index() if has_index else value).to_dict("records"))
    if hasattr(value, "tolist"):
        return setting(name, value.tolist(), nested=nested)
    if isinstance(value, bytes | Set) or not isinstance(value, Iterable):
        raise UsageError(
            f"cannot set `{name}` to a {type(value).__name__}: "
            "give a number, bool, str, list, dict or table"
        )
    items = listed(name, value, MOST_SET_ITEMS)
    return f"[{', '.join(setting(name, item, nested=True) for item in items)}]"


def _pairs(value: Any) -> Iterable[tuple[Any, Any]] | None:
    """The keys and values of what stands for a map, a record or a bag of counts."""
    if isinstance(value, Mapping):
        return value.items()
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return [(field.name, getattr(value, field.name)) for field in dataclasses.fields(value)]
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return zip(value._fields, value, strict=True)
    return None


def is_series(value: Any) -> bool:
    return hasattr(value, "to_dict") and hasattr(value, "tolist")


def read_model(path: str | os.PathLike[str], language: str | None) -> str:
    """A model's file, with the files that it imports joined on."""
    text = read_text(path)
    return text if language == "anydice" else _engine.with_imports(os.fspath(path), text, read_text)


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
