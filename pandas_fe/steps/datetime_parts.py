"""Dates as numbers: calendar parts, their cycles, and elapsed time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from pandas_fe.columns import Column, Columns, Floats, Label, Target
from pandas_fe.columns.calendar import DAY, PARTS, TICKS_A_SECOND, split_seconds, tabulated
from pandas_fe.columns.dates import (
    DATE_OBJECTS,
    Instants,
    holds_dates,
    read_instants,
    refuse_ambiguous_dates,
    require_like_training,
    write_instants,
)
from pandas_fe.columns.dtypes import Dtype, object_array
from pandas_fe.columns.labels import as_labels, as_text, label_index
from pandas_fe.errors import FeatureError, require_choice, show
from pandas_fe.records import record
from pandas_fe.runtime.limits import require_dense_size
from pandas_fe.steps.base import ByColumn, Inverse, MergingStep, New, Offer

DatePart: TypeAlias = Literal[
    "year", "quarter", "month", "week", "day", "day_of_year", "weekday", "weekend",
    "hour", "minute", "second", "elapsed",
]  # fmt: skip

_USUAL_PARTS = ("year", "month", "day", "weekday", "hour", "elapsed")
_NOISE = 4 * float(np.finfo(float).eps)  # what elapsed time loses to rounding, here and in a later scale
_WRITABLE_SECONDS = (-62_135_596_800 + DAY, 253_402_300_799)  # the years 1 to 9999


@record("datetime_parts.seen")
@dataclass(frozen=True)
class SeenDates:
    """What training showed of one column."""

    label: Label
    dtype: Dtype
    unit: str
    zone: str | None
    layouts: frozenset[str]
    first: int | None = None  # seconds since 1970; None if there was no date
    last: int | None = None
    has_times: bool = False
    decimals: int = 0  # of a second

    @staticmethod
    def of(label: Label, column: Column) -> SeenDates:
        stamps, zone, layouts = read_instants(label, column)
        dtype = column.dtype if column.dtype.kind == "M" else np.dtype(object)
        seen = SeenDates(label, dtype, np.datetime_data(stamps.dtype)[0], zone, layouts)
        gaps = np.isnat(stamps)
        if gaps.all():
            return seen
        stamps = stamps[~gaps] if gaps.any() else stamps
        seconds, ticks, rate = split_seconds(stamps)
        decimals = next(d for d in (3, 6, 9) if not (ticks % max(rate // 10**d, 1)).any()) if ticks.any() else 0
        # The first rows nearly always settle it, and changing zones is slow.
        clocks = (Instants(some, zone).clock(zone).view(np.int64) for some in (stamps[:100], stamps))
        has_times = any((clock % (DAY * rate)).any() for clock in clocks)
        return replace(seen, first=int(seconds.min()), last=int(seconds.max()), has_times=has_times, decimals=decimals)

    def merge(self, other: SeenDates) -> SeenDates:
        if self.first is None or self.last is None:
            return other
        if other.first is None or other.last is None:
            return self
        require_like_training(self.label, other.zone, self.zone)
        return replace(
            self,
            zone=self.zone if self.zone == other.zone else "UTC",
            layouts=self.layouts | other.layouts,
            first=min(self.first, other.first),
            last=max(self.last, other.last),
            has_times=self.has_times or other.has_times or self.zone != other.zone,
            decimals=max(self.decimals, other.decimals),
        )

    @property
    def origin(self) -> int:
        return self.first or 0

    @property
    def span(self) -> int:
        return (self.last or 0) - self.origin

    @property
    def comes_back_exactly(self) -> bool:
        was_cut = any(".0000000" in layout for layout in self.layouts)  # text is read to the microsecond
        return len(self.layouts) <= 1 and not was_cut and 4 * _NOISE * self.span < 10.0**-self.decimals


@record("datetime_parts.column")
@dataclass(frozen=True, eq=False)
class DateParts:
    seen: SeenDates
    parts: tuple[str, ...]
    cyclical: bool

    def _is_wave(self, part: str) -> bool:
        return self.cyclical and part != "elapsed" and PARTS[part].period is not None

    @cached_property
    def keys(self) -> dict[str, New]:
        label = self.seen.label
        names = [part + end for part in self.parts for end in (("_sin", "_cos") if self._is_wave(part) else ("",))]
        return {name: New(f"{as_text(label)}_{name}", (label,)) for name in names}

    def write(self, column: Column, out: Floats) -> None:
        """Fill one row of `out` for each key."""
        instants = read_instants(self.seen.label, column)
        gaps = np.isnat(instants.stamps)
        if gaps.all():
            out[:] = np.nan
            return
        require_like_training(self.seen.label, instants.zone, self.seen.zone)
        if has_gaps := gaps.any():
            instants = instants._replace(stamps=np.where(gaps, instants.stamps[gaps.argmin()], instants.stamps))
        seconds, ticks, rate = split_seconds(instants.stamps)
        clock = seconds if self.seen.zone is None else split_seconds(instants.clock(self.seen.zone))[0]
        days = clock // DAY
        tables = {True: tabulated(days), False: tabulated(clock - days * DAY)}
        rows = iter(out)
        for name in self.parts:
            if name == "elapsed":
                np.divide(seconds - self.seen.origin + ticks / rate, DAY, out=next(rows))
                continue
            part = PARTS[name]
            moments, places = tables[part.of_day]
            for values in part.waves(moments) if self._is_wave(name) else [part.value(moments)]:
                if places is None:
                    next(rows)[:] = values
                else:
                    values.astype(np.float64).take(places, out=next(rows), mode="clip")
        if has_gaps:
            out[:, np.flatnonzero(gaps)] = np.nan

    def dates(self, elapsed: Floats) -> Column:
        seen, gaps = self.seen, np.isnan(elapsed)
        rate = TICKS_A_SECOND[seen.unit]
        reach = (2**63 - 1) // rate - 1
        low, high = (max(_WRITABLE_SECONDS[0], -reach), min(_WRITABLE_SECONDS[1], reach))
        low, high = min(low, seen.origin), max(high, seen.origin + seen.span + 1)
        if (outside := (elapsed < (low - seen.origin) / DAY) | (elapsed > (high - seen.origin) / DAY)).any():
            raise FeatureError(
                f"{show(elapsed[outside][0])} days elapsed is beyond the dates that column {show(seen.label)} "
                "can hold. Correct the value."
            )
        whole_days = bool(seen.layouts) and all(text == DATE_OBJECTS or ":" not in text for text in seen.layouts)
        seconds = np.where(gaps, 0, np.rint(elapsed) if whole_days else elapsed) * DAY
        whole = np.floor(seconds)
        # The roundest time within rounding error is the one that was there.
        fraction, noise = seconds - whole, _NOISE * (np.abs(seconds) + seen.span)
        roundest = fraction
        for decimals in (6, 3, 0):
            rounded = np.round(fraction, decimals)
            roundest = np.where(np.abs(rounded - fraction) <= noise, rounded, roundest)
        ticks = (whole.astype(np.int64) + seen.origin).clip(-reach, reach) * rate + np.rint(roundest * rate).astype(
            np.int64
        )
        ticks[gaps] = np.iinfo(np.int64).min  # NaT
        return write_instants(Instants(ticks.view(f"M8[{seen.unit}]"), seen.zone, seen.layouts), seen.dtype)


@record("datetime_parts")
@dataclass(frozen=True, kw_only=True)
class DatetimeParts(MergingStep[dict[Label, DateParts], ByColumn[SeenDates]]):
    kind = "datetime_parts"
    learns = False  # the origin of elapsed time only shifts a column, so nothing leaks

    parts: DatePart | Sequence[DatePart] | None = None
    cyclical: bool = False

    def _asked(self) -> list[Label]:
        return list(self.parts) if isinstance(self.parts, tuple) else as_labels(self.parts)

    def check(self) -> None:
        require_choice("cyclical", self.cyclical, (False, True))
        if self.parts is not None:
            for part in self._asked() or [[]]:
                require_choice("parts", part, get_args(DatePart))

    def choose(self, offer: Offer) -> list[Label]:
        for label, column in offer.features.items():
            refuse_ambiguous_dates(label, column)
        return [label for label, column in offer.features.items() if holds_dates(column)]

    def tally(self, data: Columns, target: Target | None) -> ByColumn[SeenDates]:
        return ByColumn(dict(zip(data, data.each(SeenDates.of), strict=True)))

    def conclude(self, tally: ByColumn[SeenDates]) -> dict[Label, DateParts]:
        def parts(seen: SeenDates) -> tuple[str, ...]:
            if self.parts is None:
                return tuple(part for part in _USUAL_PARTS if part != "hour" or seen.has_times)
            return tuple(dict.fromkeys(map(str, self._asked())))

        return {label: DateParts(seen, parts(seen), self.cyclical) for label, seen in tally.tallies.items()}

    def apply(self, state: dict[Label, DateParts], data: Columns) -> Columns:
        keys = [key for label in data for key in state[label].keys.values()]
        require_dense_size(data.n_rows, len(keys), "List fewer columns or parts.")
        matrix, start, rows = np.empty((len(keys), data.n_rows)), 0, {}
        for label in data:
            rows[label] = matrix[start : (start := start + len(state[label].keys))]
        data.each(lambda label, column: state[label].write(column, rows[label]))
        return Columns.from_matrix(keys, matrix)

    def inverse(self, state: dict[Label, DateParts]) -> Inverse:
        if any("elapsed" not in column.parts for column in state.values()):
            return "none"
        return "exact" if all(column.seen.comes_back_exactly for column in state.values()) else "approximate"

    def invert(self, state: dict[Label, DateParts], data: Columns) -> Columns:
        restored = Columns(data, data.n_rows)
        for label, column in state.items():
            if (key := column.keys["elapsed"]) in data:
                restored = restored.without(column.keys.values())
                restored[label] = column.dates(data[key].numbers(key.name))
        return restored

    def summary(self, state: dict[Label, DateParts]) -> pd.DataFrame:
        rows = [(column.seen, name, key) for column in state.values() for name, key in column.keys.items()]
        origins = [
            pd.Timestamp(seen.origin, unit="s", tz=seen.zone) if name == "elapsed" else None for seen, name, _ in rows
        ]
        table = {
            "part": [name for _, name, _ in rows],
            "zone": object_array([seen.zone for seen, _, _ in rows]),
            "origin": object_array(origins),
            "output": object_array([key for _, _, key in rows]),
        }
        return pd.DataFrame(table, index=label_index((seen.label for seen, _, _ in rows), "column"))
