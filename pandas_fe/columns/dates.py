"""Reading dates from datetime columns, date objects and ISO 8601 text, and writing them back."""

from __future__ import annotations

import datetime as dt
import re
import weakref
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, NoReturn, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pandas_fe.columns.column import Coded, Column
from pandas_fe.columns.dtypes import OBJECT, Dtype, unwrap
from pandas_fe.columns.labels import Label, fold
from pandas_fe.columns.text import GAP_MARKERS, sample_levels
from pandas_fe.columns.zones import zone_name
from pandas_fe.errors import FeatureError, show

Stamps: TypeAlias = NDArray[np.datetime64]

DATE_OBJECTS = "date"  # the layout of values that are `datetime.date`
_ISO = re.compile(
    r"(?P<clock>\d{4}-[01]\d(?P<day>-[0-3]\d(?P<time>[T ]\d\d:\d\d(:\d\d(\.\d{1,9})?)?)?)?)"
    r"(?(time) ?(?P<offset>Z|UTC|[+-]\d\d(:?\d\d){0,2})?)",
    re.ASCII,
)
_EITHER_ORDER = re.compile(r"\d\d?([/.-])\d\d?\1\d{4}|\d\d?/\d\d?/\d\d")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_SPELLED_OUT = rf"(\d\d?[ -]?{_MONTH}[ -]?|{_MONTH} \d\d?,? )\d\d(\d\d)?"
_LOCAL_STYLE = re.compile(
    rf"(?:{_EITHER_ORDER.pattern}|\d{{4}}/\d\d?/\d\d?|{_SPELLED_OUT})([ T,].*)?",
    re.IGNORECASE,
)
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_FULL_FORM = "0000-00-00T00:00:00.000000"
_FIELDS = [field.span() for field in re.finditer("0+", _FULL_FORM)]
_TOO_LONG = 48
_SAMPLE = 50


class Instants(NamedTuple):
    """A column of dates. With a zone the stamps are in UTC; without one they are as the clock read."""

    stamps: Stamps  # in s, ms, us or ns, with NaT for missing
    zone: str | None
    layouts: frozenset[str] = frozenset()  # how text was written, such as "0000-00-00 00:00+01:00"

    def clock(self, zone: str | None) -> Stamps:
        """What a clock in `zone` read at each instant."""
        if zone is None or zone == "UTC":
            return self.stamps
        return pd.DatetimeIndex(self.stamps, tz="UTC").tz_convert(zone).tz_localize(None).to_numpy()


def holds_dates(column: Column) -> bool:
    """Whether a column holds datetimes, date objects or ISO text. Text is judged by a sample."""
    return column.kind == "datetime" or _mostly(column, _is_date)


def refuse_ambiguous_dates(label: Label, column: Column) -> None:
    """Raise if a text column holds dates such as 01/02/2024 or 2 Jan 2024, whose format the user must give."""
    if _mostly(column, _is_local_style):
        _refuse(label, next(filter(_is_local_style, sample_levels(column))))


def _mostly(column: Column, test: Callable[[object], bool]) -> bool:
    if column.kind != "category":
        return False
    sample = [level for level in sample_levels(column)[:_SAMPLE] if fold(level) not in GAP_MARKERS]
    return 2 * sum(map(test, sample)) > len(sample)


def _is_date(value: object) -> bool:
    # Without a day, "2011-12" may as well be a season.
    match = _ISO.fullmatch(value.strip()) if isinstance(value, str) else None
    return bool(match and match["day"]) or isinstance(value, dt.date)


def _is_local_style(value: object) -> bool:
    return isinstance(value, str) and _LOCAL_STYLE.fullmatch(value.strip()) is not None


def read_instants(label: Label, column: Column) -> Instants:
    """The column's dates. Text with several UTC offsets is in the zone "UTC", and blank text is missing."""
    dtype = column.dtype
    if isinstance(dtype, pd.DatetimeTZDtype):
        return Instants(column.values.tz_convert(None).to_numpy(), zone_name(dtype.tz))
    if isinstance(dtype, pd.ArrowDtype) and dtype.kind == "M":
        stamps, zone = np.asarray(column.values.__arrow_array__()), getattr(dtype.pyarrow_dtype, "tz", None)
        if str(dtype).startswith("date"):
            return Instants(stamps.astype("M8[s]"), None, frozenset([DATE_OBJECTS]))
        return Instants(stamps, zone and zone_name(pd.DatetimeTZDtype(tz=zone).tz))
    if dtype.kind == "M":
        return Instants(np.asarray(column.values), None)
    # Learning and applying read the same text in turn, so the reading is kept for as long as its codes live.
    coded = column.coded(label)
    key = id(coded.codes), id(coded.levels)
    if key not in _already_read:
        _already_read[key] = coded.levels, _read_coded(label, coded)
        weakref.finalize(coded.codes, _already_read.pop, key, None)
    return _already_read[key][1]


_already_read: dict[tuple[int, int], tuple[list[Any], Instants]] = {}


def _read_coded(label: Label, coded: Coded) -> Instants:
    used = coded.counts()[:-1] > 0
    found = _read_values(label, coded.levels if used.all() else list(coded.seen()))
    table = np.full(len(used) + 1, np.datetime64("NaT", "us"))
    table[:-1][used] = found.stamps
    return found._replace(stamps=table[coded.codes])


def require_like_training(label: Label, zone: str | None, trained: str | None) -> None:
    """Refuse times without a zone where training had one, and the reverse. Any two zones convert."""
    if zone is None and trained is not None:
        raise FeatureError(
            f"column {show(label)} has no time zone, but was in {trained} in training. Say which zone it is "
            "in, with .dt.tz_localize or an offset in the text."
        )
    if zone is not None and trained is None:
        raise FeatureError(
            f"column {show(label)} is in the time zone {zone}, but had none in training. Convert it to the "
            "clock that training used, with .dt.tz_convert(zone).dt.tz_localize(None)."
        )


def _read_values(label: Label, values: list[Any]) -> Instants:
    types = set(map(type, values))
    if types <= {str}:
        return _read_text(label, values)
    for value in values:
        if not isinstance(value, str | dt.date | np.datetime64):
            _refuse(label, value)
    found = _read_text(label, [value.isoformat() if isinstance(value, dt.date) else str(value) for value in values])
    zones = {zone and zone_name(zone) for zone in {getattr(value, "tzinfo", None) for value in values}}
    zone = zones.pop() if len(zones) == 1 else None
    return Instants(found.stamps, zone or found.zone, frozenset([DATE_OBJECTS] if types == {dt.date} else []))


def _read_text(label: Label, texts: Sequence[str]) -> Instants:
    """Texts that differ only in their digits are checked once and parsed together."""
    width = min(max(map(len, texts), default=0) + 1, _TOO_LONG)
    try:
        cells = np.array(texts, dtype=f"S{width}")
    except UnicodeEncodeError:
        _refuse(label, next(text for text in texts if not text.isascii()))
    shapes = np.frombuffer(cells.tobytes().translate(_DIGITS_TO_ZERO), cells.dtype)
    letters = cells.view(np.uint8).reshape(len(cells), width)
    stamps, left = np.full(len(cells), np.datetime64("NaT", "us")), np.ones(len(cells), dtype=bool)
    layouts: set[str] = set()
    examples: dict[str | None, str] = {}  # by zone
    while left.any():
        first = int(left.argmax())
        alike, shape = shapes == shapes[first], shapes[first].decode()
        left &= ~alike
        if not shape.strip():
            continue
        match = _ISO.fullmatch(shape, len(shape) - len(shape.lstrip()), len(shape.rstrip()))
        if match is None or len(shape) == _TOO_LONG:
            _refuse(label, texts[first])
        rows, (start, stop) = slice(None) if alike.all() else alike, match.span("clock")
        found = _read_digits(letters[rows, start:stop])
        if (impossible := np.isnat(found)).any():
            _refuse(label, texts[np.flatnonzero(alike)[impossible.argmax()]])
        endings, which = _distinct(letters[rows, stop:])
        offsets = [_offset(label, texts[first], ending.strip()) for ending in endings]
        for ending, offset in zip(endings, offsets, strict=True):
            examples.setdefault(None if offset is None else zone_name(dt.timezone(offset)), texts[first])
            layouts.add(shape[:stop] + ending)
        stamps[rows] = found - np.array([offset or dt.timedelta() for offset in offsets], "m8[us]")[which]
    if None in examples and len(examples) > 1:
        naive = examples.pop(None)
        raise FeatureError(
            f"column {show(label)} mixes times with a time zone, such as {show(examples.popitem()[1])}, and "
            f"without, such as {show(naive)}. Give all of them a zone, or none."
        )
    return Instants(stamps, "UTC" if len(examples) > 1 else next(iter(examples), None), frozenset(layouts))


def _read_digits(letters: NDArray[np.uint8]) -> Stamps:
    """NaT where there is no such date. NumPy's own cast from bytes crashes the process on those."""
    digits = np.zeros((len(_FULL_FORM), len(letters)), np.uint8)
    digits[: letters.shape[1]] = letters[:, : len(_FULL_FORM)].T - ord("0")
    digits[9] += letters.shape[1] < 10  # a month alone stands for its first day
    year, month, day, hour, minute, second, micro = (
        np.einsum("i,ij", 10 ** np.arange(stop - start)[::-1], digits[start:stop]) for start, stop in _FIELDS
    )
    months = year * 12 + month - 1
    low, high = months.min(), months.max()
    starts = (np.arange(low, high + 2) - 1970 * 12).view("M8[M]").astype("M8[D]").view(np.int64)
    first, following = starts[months - low], starts[1:][months - low]
    ticks = ((((first + day - 1) * 24 + hour) * 60 + minute) * 60 + second) * 10**6 + micro
    exists = (year > 0) & (month > 0) & (month <= 12) & (day > 0) & (day <= following - first)
    exists &= (hour < 24) & (minute < 60) & (second < 60)
    return np.where(exists, ticks.view("M8[us]"), np.datetime64("NaT", "us"))


def _distinct(letters: NDArray[np.uint8]) -> tuple[list[str], NDArray[np.intp] | int]:
    texts = np.ascontiguousarray(letters).view(f"S{letters.shape[1]}")[:, 0]
    if (texts == texts[0]).all():
        return [texts[0].decode()], 0
    distinct, which = np.unique(texts, return_inverse=True)
    return distinct.astype(str).tolist(), which


def _offset(label: Label, example: str, ending: str) -> dt.timedelta | None:
    try:
        return dt.time.fromisoformat(f"00:00{ending.replace('UTC', 'Z')}").utcoffset()
    except ValueError:
        _refuse(label, example[: len(example.rstrip()) - len(ending)] + ending)


def _refuse(label: Label, value: object) -> NoReturn:
    if _is_local_style(value) and _EITHER_ORDER.match(str(value).strip()):
        problem = "in a style that has day and month in either order. Convert it with pd.to_datetime(..., format=...)"
    elif isinstance(value, str):
        problem = (
            "which is not a date written as 2024-01-31 or 2024-01-31 09:30. Convert the column with "
            "pd.to_datetime(..., format=...), or if that value means missing, read the file with na_values="
        )
    else:
        problem = "which is not a date. Convert the column with pd.to_datetime, or leave it out"
    raise FeatureError(f"column {show(label)} holds {show(value)}, {problem}.") from None


def write_instants(instants: Instants, dtype: Dtype) -> Column:
    """The reverse of `read_instants`. Text takes the longest of its layouts."""
    stamps, zone, layouts = instants
    if layouts == {DATE_OBJECTS}:
        values = stamps.astype("M8[D]").astype(object)
        return Column(pd.array(values, dtype=dtype) if dtype.kind == "M" else values)
    if layouts:
        layout = max(sorted(layouts), key=len).strip()
        match = _ISO.match(layout)
        assert match is not None
        length, separator = match.end("clock"), layout[10:11] or "T"
        ending = "Z" if zone == "UTC" and len(layouts) > 1 else layout[length:]
        codes, distinct = pd.factorize(instants.clock(zone))
        texts = [f"{text}000"[:length].replace("T", separator) + ending for text in distinct.astype("M8[us]")]
        merged, levels = pd.factorize(np.array(texts, dtype=object))
        return Column.from_codes(np.append(merged, -1)[codes], levels.tolist(), OBJECT)
    series = pd.Series(stamps) if zone is None else pd.Series(stamps).dt.tz_localize("UTC").dt.tz_convert(zone)
    return Column(unwrap(series.astype(dtype) if dtype.kind == "M" else series))
