"""A field's values as people type them, brought to one spelling."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property, partial
from math import isfinite, nan
from numbers import Real

import numpy as np

from ..arrays import Floats, Integers, evenly_chosen
from ..errors import InputError

LONGEST_TEXT = 300
# A field is of numbers or dates if this share of a sample of its values reads as such.
READABLE, SAMPLE = 0.9, 200
BLANKS = {"na", "n a", "nan", "null", "none", "nat"}
MONTH_FIRST = ("%m %d %Y", "%m %d %y", "%b %d %Y", "%B %d %Y")
DATE_FORMATS = (
    "%Y %m %d",
    "%d %m %Y",
    "%d %m %y",
    "%d %b %Y",
    "%d %B %Y",
    "%d %b %y",
    *MONTH_FIRST,
)
# Letters that Unicode doesn't take apart, and marks that don't part words.
RESPELT = str.maketrans("øłđıħ", "oldih", "'’-") | {ord("æ"): "ae", ord("œ"): "oe"}
PLAIN_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
NOT_WORD = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class Reading:
    """One way to read a field's distinct values: as numbers, or as dates in days. NaN is none."""

    kind: str
    numbers: Floats


class Field:
    """A named column. Work is done once for each distinct value."""

    def __init__(self, name: str, values: Iterable[object]) -> None:
        values = list(values)
        self.name, self.distinct = name, list(dict.fromkeys(values))
        number = dict(zip(self.distinct, range(len(values))))
        self.code: Integers = np.fromiter(map(number.__getitem__, values), int, len(values))

    @cached_property
    def texts(self) -> list[str]:
        """Folded; "" where the value is missing."""
        return [fold(value) for value in self.distinct]

    @cached_property
    def readings(self) -> list[Reading]:
        """More than one where the spelling is ambiguous, as in 01/02/2024 or 1.234."""
        values = sorted(self.distinct, key=str)
        sample = [values[at] for at in evenly_chosen(len(values), SAMPLE) if fold(values[at])]
        hits = [_count_read(read, sample) for _, read in READERS]
        # One slip in a short list of values doesn't make it text.
        least = max(1, min(READABLE * len(sample), len(sample) - 1), len(sample) / 1.9)
        best = {
            kind: max(n for (own, _), n in zip(READERS, hits) if own == kind) for kind, _ in READERS
        }
        readings: dict[tuple[str, bytes], Reading] = {}
        for (kind, read), count in zip(READERS, hits):
            key = kind, np.array([read(value) for value in sample if count]).tobytes()
            if count >= max(least, best[kind]) and key not in readings:
                readings[key] = Reading(kind, np.array([read(v) for v in self.distinct], float))
        return list(readings.values())

    @property
    def is_serial(self) -> bool:
        """Whether it numbers the rows: all different, and close to 1, 2, 3 … but for a prefix."""
        texts = [text for text in self.texts if text]
        if len(texts) < max(2, 0.98 * len(self.code)):
            return False
        parts = [re.fullmatch(r"(\D*)(\d{1,15})", text) for text in texts]
        if not all(parts) or len({part[1] for part in parts if part}) > 1:
            return False
        span = np.ptp([int(part[2]) for part in parts if part])
        return bool(span <= len(texts) * (1000 if self.is_named_as_key else 3))

    @property
    def is_measure(self) -> bool:
        """Whether it holds numbers that are no key."""
        is_numbers = any(reading.kind == "number" for reading in self.readings)
        is_whole = is_numbers and not np.nansum(self.readings[0].numbers % 1)
        return is_numbers and not (is_whole and (self.is_named_as_key or self.is_serial))

    @property
    def is_named_as_key(self) -> bool:
        return bool(
            re.fullmatch(r"(.* )?(f|o|g|object|row)?(id|key|row|no|nr)( \d+)?", fold(self.name))
        )


def fold(value: object) -> str:
    """Lower case, with no accents or punctuation."""
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = str(value).casefold()
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text).casefold()
        text = "".join(c for c in letters if not unicodedata.category(c).startswith("M"))
    text = NOT_WORD.sub(" ", text.translate(RESPELT)).strip()[:LONGEST_TEXT]
    return "" if text in BLANKS else text


def read_number(value: object, point: str = ".", thousands: str = ",") -> float:
    """A number, maybe with a currency sign, a percent sign or grouped thousands; or NaN."""
    if isinstance(value, Real):
        return float(value) if isfinite(value) else nan
    if point == "." and isinstance(value, str) and PLAIN_NUMBER.fullmatch(value):
        return float(value)
    text = unicodedata.normalize("NFKC", str(value)).strip(" \t\r\n$€£¥%").replace("−", "-")
    grouped = rf"[+-]?[1-9]\d{{0,2}}([{thousands} '’]\d{{3}})+"
    if not re.fullmatch(rf"({grouped}|[+-]?\d*)([{point}]\d*)?(?<=\d)([eE][+-]?\d\d?)?", text):
        return nan
    return float(re.sub(f"[{thousands} '’]", "", text).replace(point, "."))


def _read_date(value: object, layout: str) -> float:
    if isinstance(value, date):
        return value.toordinal()
    text = re.sub(r"[T ]+\d\d?:\d\d.*", "", unicodedata.normalize("NFKC", str(value)))
    with suppress(ValueError):
        return datetime.strptime(NOT_WORD.sub(" ", text).strip(), layout).toordinal()
    return nan


def _read_compact_date(value: object) -> float:
    match = re.fullmatch(r"((?:1[89]|20)\d\d)(\d\d)(\d\d)", fold(value))
    return _read_date(" ".join(match.groups()), DATE_FORMATS[0]) if match else nan


def _read_serial_date(value: object) -> float:
    """A spreadsheet's count of days, for the years 1910 to 2118."""
    days = read_number(value)
    return days + date(1899, 12, 30).toordinal() if days % 1 == 0 and 4e3 < days < 8e4 else nan


def _count_read(read: Callable[[object], float], sample: list[object]) -> int:
    first = sum(isfinite(read(value)) for value in sample[:: max(1, len(sample) // 10)])
    return first and sum(isfinite(read(value)) for value in sample)


READERS: list[tuple[str, Callable[[object], float]]] = [
    *(("date", partial(_read_date, layout=layout)) for layout in DATE_FORMATS),
    ("date", _read_compact_date),
    ("number", read_number),
    ("number", partial(read_number, point=",", thousands=".")),
    # Last, so that it is chosen only against a field of dates.
    ("date", _read_serial_date),
]


def as_measures(fields: Iterable[Field], rows: int) -> Floats:
    """A column of numbers for each field, with NaN for a missing value."""
    columns: list[Floats] = []
    for field in fields:
        readings = [reading.numbers for reading in field.readings] or [
            np.full(len(field.distinct), nan)
        ]
        if not field.readings and any(field.texts):
            raise InputError(f"The field '{field.name}' is a measure, but does not hold numbers.")
        columns.append(readings[0][field.code, None])
    return np.hstack(columns) if columns else np.full((rows, 1), nan)
