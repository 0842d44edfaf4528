"""Recognising text columns that are not really categories: numbers, ids, and labels typed two ways."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from pandas_fe.columns.column import Column
from pandas_fe.columns.labels import Label, fold, separator_advice
from pandas_fe.errors import FeatureError, show, warn

GAP_MARKERS = frozenset({"", "?", "??", "-", "--", "---", ".", "n/a", "n.a.", "na", "nan", "null", "#n/a", "<na>"})

_OFTEN_LEVELS = ("na", "-", ".")  # too often to remark on, unless padding kept read_csv from seeing a gap

_DIGITS = r"\d+((,\d\d)*[,.'\N{RIGHT SINGLE QUOTATION MARK} ]\d{3})*([.,]\d*)?|[.,]\d+"
_NUMBER = re.compile(rf"[-+\N{{MINUS SIGN}}(]?[$€£¥₹]? ?-?({_DIGITS})(e[-+]?\d+)? ?[%$€£]?\)?")
_SAMPLE = 1_000
_FEW = 10


def sample_rows(column: Column) -> Column:
    """The column, or evenly spaced rows of it if it is long."""
    return column.take(slice(None, None, len(column) // (10 * _SAMPLE))) if len(column) > 20 * _SAMPLE else column


def sample_levels(column: Column) -> list[Any]:
    """The distinct values of the column, or of a sample where finding them all would take long."""
    return (sample_rows(column) if column.known_codes is None else column).coded().levels[:_SAMPLE]


def number_as_text(levels: Collection[Any], *, codes_too: bool = False) -> Any:
    """If these distinct values are numbers held as text, the one that best shows why. Otherwise None.

    A few plain whole numbers, or digits with leading zeros, may well be codes; they count only with
    `codes_too`.
    """
    texts = {level: fold(level) for level in islice(levels, _SAMPLE) if isinstance(level, str | int | float)}
    numbers = [level for level, text in texts.items() if _NUMBER.fullmatch(text)]
    markers = [level for level, text in texts.items() if text in GAP_MARKERS]
    accounted = {*numbers, *markers}
    words = [level for level in texts if level not in accounted]
    if not numbers or not any(isinstance(level, str) for level in texts):
        return None
    if words:
        return words[0] if len(numbers) >= _FEW and len(words) <= len(numbers) / 4 else None
    formatted = [level for level in numbers if isinstance(level, str) and not level.isdigit()]
    if markers or formatted:
        return (markers or formatted)[0]
    padded = any(len(texts[level]) > 1 and texts[level].startswith("0") for level in numbers)
    mixed = not all(isinstance(level, str) for level in numbers)
    if codes_too or mixed or (len(numbers) > _FEW and not padded):
        return next(level for level in numbers if isinstance(level, str))
    return None


def refuse_numbers_as_text(label: Label, column: Column, way_out: str, *, codes_too: bool = False) -> None:
    """Raise if a text column holds numbers, or unsplit lines. A categorical dtype says that categories are meant."""
    if column.kind != "category" or isinstance(column.dtype, pd.CategoricalDtype):
        return
    levels = sample_levels(column)
    if advice := separator_advice(label, levels):
        raise FeatureError(f"column {show(label)} holds whole lines, such as {show(levels[0])}.{advice}")
    example = number_as_text(levels, codes_too=codes_too)
    if example is not None:
        raise FeatureError(
            f"column {show(label)} looks like numbers held as text, with values such as {show(example)}. "
            "Convert it with pd.to_numeric, or read the file with na_values=, thousands= or decimal=. "
            f"If its values are categories, {way_out}."
        )


def looks_like_id(n_levels: int, n_present: int) -> bool:
    """Whether nearly every row has a level of its own, in enough rows for that to mean something."""
    return n_present >= 20 and n_levels > 0.9 * n_present


def stands_for_gap(level: object) -> bool:
    if not isinstance(level, str):
        return False
    text = level.strip().casefold()
    return text in GAP_MARKERS and (text not in _OFTEN_LEVELS or len(text) < len(level))


def warn_of_gap_markers(label: Label, levels: Iterable[Any]) -> bool:
    """Point out text that stands for a gap, and say whether there is any."""
    level = next(filter(stands_for_gap, islice(levels, 10 * _SAMPLE)), None)
    if level is not None:
        warn(
            f"column {show(label)} holds {show(level)}, which is kept as a level of its own. If it means "
            f"missing, use impute(missing_values={show(level)}) or read the file with na_values=."
        )
    return level is not None


def warn_of_spellings(label: Label, levels: Collection[Any]) -> None:
    """Point out levels that differ only in case or padding, and text that stands for a gap."""
    if warn_of_gap_markers(label, levels):
        return
    first_spelling: dict[str, str] = {}
    for level in islice(levels, 10 * _SAMPLE):
        if isinstance(level, str) and (other := first_spelling.setdefault(fold(level), level)) != level:
            warn(
                f"column {show(label)} holds both {show(other)} and {show(level)}, which are kept as "
                "different levels. If they mean the same, clean it first with .str.strip().str.lower()."
            )
            return


def parse_plain_numbers(column: Column) -> Column | None:
    """The column as floats if every value is a plain number, perhaps as text. Otherwise None."""
    codes, levels = column.coded()
    table = pd.to_numeric(pd.Series(levels, dtype=object), errors="coerce").to_numpy(np.float64, na_value=np.nan)
    numbers = np.append(table, np.nan)[codes]
    return None if (np.isnan(numbers) & (codes >= 0)).any() else Column(numbers)
