"""Naming a step's new columns, and placing them where their sources stood."""

from __future__ import annotations

from collections import defaultdict

from pandas_fe.columns import Columns, Label
from pandas_fe.columns.labels import free_name
from pandas_fe.steps.base import New


def name_outputs(table: Columns, data: Columns, made: Columns) -> tuple[Label, ...]:
    """A label for each key of `made` that no other column has."""
    if not any(type(key) is New for key in made):
        return tuple(made)
    taken = {label for label in table if label not in data or label in made}
    labels = []
    for key in made:
        label = free_name(key.name, taken) if type(key) is New else key
        taken.add(label)
        labels.append(label)
    return tuple(labels)


def place_outputs(table: Columns, data: Columns, made: Columns, labels: tuple[Label, ...]) -> Columns:
    """`table` with `made` in place of `data`."""
    if made.keys() == data.keys():
        placed = Columns(table, table.n_rows)
        placed.update(made)
        return placed
    position = {label: at for at, label in enumerate(table)}
    anchors: dict[tuple[Label, ...], int] = {}

    def anchor(sources: tuple[Label, ...]) -> int:
        # After the last source that stays; if none stays, at the first.
        if sources not in anchors:
            staying = [position[label] for label in sources or data if label in made]
            first = min((position[label] for label in sources or data), default=len(table))
            anchors[sources] = max(staying, default=first)
        return anchors[sources]

    slots = defaultdict(list, {at: [(label, table[label])] for label, at in position.items() if label not in data})
    for (key, column), label in zip(made.items(), labels, strict=True):
        if type(key) is New:
            slots[anchor(key.sources)].append((label, column))
        else:
            slots[position[key]].insert(0, (label, column))
    return Columns((pair for at in sorted(slots) for pair in slots[at]), table.n_rows)
