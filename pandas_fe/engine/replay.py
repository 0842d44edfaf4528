"""Running a fitted chain forwards and backwards over a table."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from pandas_fe.columns import Column, Columns, Label
from pandas_fe.columns.labels import require_labels
from pandas_fe.columns.sparse import for_model
from pandas_fe.engine import lost
from pandas_fe.engine.chain import Chain
from pandas_fe.engine.fitted import FittedStep
from pandas_fe.errors import FeatureError, show, show_some
from pandas_fe.steps.unrecorded import Unrecorded


def replay(chain: Chain, data: Columns, done: Chain | None = None) -> Columns:
    """What the chain makes of `data`, which has been through the steps of `done` already."""
    n_done = 0 if done is None else len(done.transforming)
    steps = chain.transforming[n_done:]
    for fitted in steps:
        if isinstance(fitted.step, Unrecorded) and not lost.explains(fitted.step, data):
            fitted.step.refuse()
    known = chain.inputs if done is None else done.outputs
    required = chain.required if done is None else chain.required_after(n_done)
    if not required <= data.keys():
        require_labels([label for label in known if label in required], data)
    table = data.pick_present(known)
    extra = data.without(table)
    if chain.hides_target:
        table = table.pick(filter(required.__contains__, table))
    for label in chain.untouched_numbers.intersection(table):
        if table[label].dtype.kind not in "iufb":
            table[label].numbers(label)  # names the text, which no step would
    for fitted in steps:
        fitted.apply(table)
    return _joined(in_output_order(chain, table), extra, "makes")


def in_output_order(chain: Chain, table: Columns) -> Columns:
    if chain.hides_target:
        return for_model(table.pick(chain.features))
    return table.pick_present(chain.outputs)


def invert(chain: Chain, data: Columns) -> Columns:
    """The input columns that `data` stands for, in their order. Other columns pass through."""
    table = data.pick_present(chain.outputs)
    if not table and chain.outputs:
        raise FeatureError(
            f"the data has none of the recipe's output columns ({show_some(chain.outputs)}). "
            "Label its columns, or pass an array in that order."
        )
    stuck = _undo(chain.transforming, table)
    restored = table.pick_present(chain.inputs)
    restored.update(table.without(restored))
    return _joined(_joined(restored, stuck, "restores"), data.without(chain.outputs), "restores")


def decode(chain: Chain, values: Column, label: Label) -> tuple[Label, Column]:
    """One column's values mapped back, and that column's label in the input."""
    known = {*chain.inputs, *chain.outputs}.union(*(fitted.outputs for fitted in chain.steps))
    if chain.source is not None and not (chain.target is not None and label == chain.target.label):
        require_labels([label], known)
    table = Columns({label: values}, len(values))
    for fitted in reversed(chain.transforming):
        (current,) = table
        shared = current in fitted.outputs and current not in set(fitted.keys) and not fitted.step.columnwise
        spread = current in fitted.columns and fitted.keys and current not in fitted.outputs
        if shared or spread or _undo([fitted], table, at_end=fitted is chain.steps[-1]) or len(table) != 1:
            raise FeatureError(
                f"column {show(label)} does not map back on its own, because of {fitted.kind}. "
                "Use inverse_transform on all the columns that the step made."
            )
    return next(iter(table.items()))


def _undo(steps: Sequence[FittedStep], table: Columns, at_end: bool = True) -> Columns:
    """Invert `table` in place, and return what could not be inverted."""
    stuck = Columns({}, table.n_rows)
    for fitted in reversed(steps):
        # Edits after the last step are welcome; earlier ones would come back as if they were the original.
        if isinstance(fitted.step, Unrecorded) and not (at_end and fitted is steps[-1]):
            _refuse_edited(fitted.step, table)
        stuck.update(fitted.invert(table))
    return stuck


def _refuse_edited(gap: Unrecorded, labels: Collection[Label]) -> None:
    edited = (*gap.changed, *(gap.added if gap.removed else ()))
    if not gap.lost_steps and any(label in labels for label in edited):
        gap.refuse()


def _joined(table: Columns, extra: Columns, verb: str) -> Columns:
    clashes = [label for label in extra if label in table]
    if clashes:
        raise FeatureError(
            f"the data has an extra column {show_some(clashes)}, and the recipe {verb} a column with that "
            "label. Drop or rename the extra one."
        )
    table.update(extra)
    return table
