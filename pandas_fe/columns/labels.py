"""Column labels: reading them from arguments, and naming those that are absent."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice
from typing import TypeAlias
from unicodedata import normalize

import numpy as np
import pandas as pd

from pandas_fe.errors import FeatureError, show, show_some
from pandas_fe.records import record

Label: TypeAlias = Hashable
Labels: TypeAlias = Hashable | Iterable[Hashable] | None

_MOST_CANDIDATES = 5_000


def as_labels(columns: Labels) -> list[Label]:
    """One label or several, as a list. A tuple is one label, as in pandas."""
    if isinstance(columns, pd.Index | pd.Series | np.ndarray):
        return list(columns.tolist())
    if isinstance(columns, set | frozenset):
        return sorted(columns, key=repr)
    if isinstance(columns, str | bytes | tuple) or not isinstance(columns, Iterable):
        return [columns]
    return list(columns)


def require_distinct(labels: Collection[Label], way_out: str) -> None:
    if len(set(labels)) < len(labels):
        repeated = [label for label, count in Counter(labels).items() if count > 1]
        raise FeatureError(f"more than one column is labelled {show_some(repeated)}. {way_out}")


def require_labels(wanted: Iterable[Label], available: Collection[Label]) -> None:
    """Name the wanted columns that are absent."""
    absent = [label for label in wanted if label.__hash__ is None or label not in available]
    if absent:
        subject = f"column {show(absent[0])} is" if len(absent) == 1 else f"columns {show_some(absent)} are"
        advice = separator_advice(next(iter(available))) if len(available) == 1 else ""
        raise FeatureError(
            f"{subject} missing.{advice or suggestion(absent[0], available)} "
            f"Add or rename it; the data has {show_some(available, 10) or 'no columns'}."
        )


def separator_advice(label: Label, cells: Collection[object] | None = None) -> str:
    """How to read the file again, if a label and its column's `cells` look like lines that were never split."""
    for separator in ";\t|" if isinstance(label, str) else "":
        count = str(label).count(separator)
        if count and (cells is None or (cells and all(str(cell).count(separator) >= count for cell in cells))):
            return f" If the file separates its columns with {separator!r}, read it with sep={separator!r}."
    return ""


def require_listed(labels: Collection[Label], available: Collection[Label]) -> None:
    """Check a list of columns: each is there, and is listed once."""
    require_labels(labels, available)
    require_distinct(labels, "List each column once.")


def fold(value: object) -> str:
    """A value's text without case or padding, and with accents in one form."""
    return " ".join(normalize("NFC", str(value)).casefold().split())


def suggestion(value: object, known: Iterable[object]) -> str:
    """' Did you mean ...?' when `value` is nearly one of the `known` ones, otherwise nothing."""
    by_text = {fold(candidate): candidate for candidate in islice(known, _MOST_CANDIDATES)}
    close = get_close_matches(fold(value)[:200], by_text, n=1, cutoff=0.8)
    return f" Did you mean {show(by_text[close[0]])}?" if close else ""


def free_name(name: Label, taken: Collection[Label]) -> Label:
    """`name`, or the first of `name_2`, `name_3`, ... that is not taken."""
    candidate, count = name, 1
    while candidate in taken:
        count += 1
        candidate = f"{name}_{count}"
    return candidate


def as_text(value: object) -> str:
    """A label or level as part of a new column's name. 2 and 2.0 read alike, since a gap turns one into the other."""
    if isinstance(value, tuple):
        return "_".join(as_text(part) for part in value if part != "")
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return str(value)


def label_index(labels: Iterable[Label], name: Label = None) -> pd.Index:
    """Labels as a flat index, with tuples kept whole."""
    index: pd.Index = pd.Index(list(labels), name=name, tupleize_cols=False)
    return index


@record("header")
@dataclass(frozen=True)
class Header:
    """The form of a frame's column index, apart from its labels."""

    level_names: tuple[Label, ...] = (None,)
    holds_objects: bool = False

    @staticmethod
    def of(columns: pd.Index) -> Header:
        return Header(tuple(columns.names), columns.dtype == object)

    def index(self, labels: list[Label]) -> pd.Index:
        depth = len(self.level_names)
        if depth > 1:
            tuples = [label for label in labels if isinstance(label, tuple) and len(label) == depth]
            if labels and len(tuples) == len(labels):
                return pd.MultiIndex.from_tuples(tuples, names=list(self.level_names))
        name = self.level_names[0] if depth == 1 else None
        dtype = object if self.holds_objects else None
        index: pd.Index = pd.Index(labels, dtype=dtype, name=name, tupleize_cols=False)
        return index
