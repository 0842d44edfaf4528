"""Fitting one more step: choose its columns, learn, apply, and extend the chain."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pandas_fe.columns import Column, Columns, Label, Target
from pandas_fe.columns.labels import Header, as_labels, require_labels, require_listed
from pandas_fe.columns.target import Declared, infer_task
from pandas_fe.engine.chain import Chain
from pandas_fe.engine.fitted import FittedStep
from pandas_fe.engine.layout import name_outputs, place_outputs
from pandas_fe.engine.profile import Profile
from pandas_fe.engine.sampled import SampledStep
from pandas_fe.errors import FeatureError, Naming, show
from pandas_fe.steps.base import AnyStep, Filter, New, Offer, Plan, Spec, Step
from pandas_fe.steps.target import DeclareTarget


@dataclass(frozen=True)
class Run:
    """A chain, and the training table as that chain leaves it."""

    chain: Chain
    table: Columns
    rows: NDArray[np.intp] | None = None  # which of the starting rows remain; None for all


def begin(chain: Chain, table: Columns, header: Header) -> Chain:
    """Start the recipe at `table`. Edits made up to here are none of its business."""
    chain = with_current_target(chain, table)
    return replace(chain, source=Profile.of(table), header=header, outputs=tuple(table))


def with_current_target(chain: Chain, table: Columns) -> Chain:
    """Before the first step the target may still be edited, so an inferred task is inferred again."""
    declared = chain.target
    if chain.source is not None or declared is None:
        return chain
    if declared.label not in table:
        return _after_rename(chain, declared, tuple(table))
    asked = [spec for spec in chain.specs if isinstance(spec, DeclareTarget)]
    if declared.task is not None and (not asked or asked[-1].task is not None or declared.positive is not None):
        return chain
    return replace(chain, target=replace(declared, task=infer_task(declared.label, table[declared.label])))


def _after_rename(chain: Chain, declared: Declared, labels: tuple[Label, ...]) -> Chain:
    """Follow a target whose place a new label has taken, so that it does not turn into a feature."""
    label = dict(zip(chain.outputs, labels, strict=False)).get(declared.label)
    if len(labels) != len(chain.outputs) or label is None or label in chain.outputs:
        return chain
    return afresh(replace(declared, label=label), began_prepared=chain.began_prepared)


def afresh(target: Declared | None, *, began_prepared: bool) -> Chain:
    """A chain that knows its target and nothing else."""
    chain = Chain(began_prepared=began_prepared)
    if target is None:
        return chain
    spec = DeclareTarget(column=target.label, task=target.task, positive=target.positive)
    return replace(declare(chain, target), specs=(spec,))


def declare(chain: Chain, target: Declared) -> Chain:
    """Whatever the chain made from the same input column as the target is no feature either."""
    origins, kin = chain.origins, {target.label}
    if target.label in origins:
        kin.update(label for label, origin in origins.items() if origin == origins[target.label])
    if target.label in chain.target_columns:
        kin.update(chain.target_columns)
    return replace(chain, target=target, target_columns=frozenset(kin))


# Adds a step to a run, given its columns, its target and the specs that will follow it.
Learner: TypeAlias = Callable[[Run, AnyStep, Columns, Target | None, Sequence[Spec]], Run]


def learn_from_table(run: Run, step: AnyStep, data: Columns, target: Target | None, later: Sequence[Spec]) -> Run:
    require_rows(step, data.n_rows)
    return add_step(run, step, data, step.learn(data, target), target)


def require_rows(step: AnyStep, n_rows: int) -> None:
    if step.learns and not n_rows:
        raise FeatureError("the table has no rows to learn from. Check the filter that made it.")


_learner: ContextVar[Learner] = ContextVar("pandas_fe_learner", default=learn_from_table)


@contextmanager
def learning_by(learner: Learner) -> Iterator[None]:
    """Inside this, the table is only a sample to choose columns by, and `learner` knows the rest."""
    token = _learner.set(learner)
    try:
        yield
    finally:
        _learner.reset(token)


def extend(run: Run, spec: Spec, given: Target | None = None, later: Sequence[Spec] = ()) -> Run:
    """Fit `spec` after the chain's steps. `given` is a target that was passed as values."""
    learner = _learner.get()
    with learning_by(learn_from_table):  # a step may fit recipes of its own
        run = _run_spec(run, spec, given, learner, later)
    return replace(run, chain=replace(run.chain, specs=(*run.chain.specs, spec)))


def _run_spec(run: Run, spec: Spec, given: Target | None, learner: Learner, later: Sequence[Spec]) -> Run:
    with Naming(spec.kind):
        target = given or find_target(run.chain, spec, run.table)
        if run.chain.target is None and target is not None and target.label in run.table:
            run = replace(run, chain=declare(run.chain, Declared(target.label, target.task)))
        offer = make_offer(run.chain, run.table, target)
        if isinstance(spec, Plan):
            parts = list(spec.expand(offer, target))
            for at, part in enumerate(parts, 1):
                kept = None if run.rows is None or given is None else given.take(run.rows)
                run = _run_spec(run, part, kept or given, learner, (*parts[at:], *later))
            return run
        assert isinstance(spec, Step)
        return learner(run, spec, run.table.pick(choose_columns(spec, offer)), target, later)


def find_target(chain: Chain, spec: Spec, table: Columns) -> Target | None:
    """The target that `spec` learns from: the one that it names, or else the declared one."""
    declared, named = chain.target, getattr(spec, "target", None)
    if named is not None and (declared is None or named != declared.label):
        require_labels([named], table)
        declared = Declared(named)
    if declared is not None and declared.label in table:
        return Target.of(table[declared.label], declared)
    if spec.supervised:
        cause = "no target is declared" if declared is None else f"the target {show(declared.label)} is missing"
        raise FeatureError(f"{cause}. Pass target=, call .fe.target(column) first, or give y to fit.")
    return None


def make_offer(chain: Chain, table: Columns, target: Target | None) -> Offer:
    excluded = chain.target_columns if target is None else chain.target_columns | {target.label}
    return Offer(table, table.without(excluded), chain.target, chain.indicators)


def choose_columns(step: AnyStep, offer: Offer) -> list[Label]:
    labels = step.choose(offer) if step.columns is None else as_labels(step.columns)
    require_listed(labels, offer.table)
    return labels


def add_step(run: Run, step: AnyStep, data: Columns, state: Any, target: Target | None) -> Run:
    """Apply a learned step to the training table, and record what it read and made."""
    chain, table, rows = run.chain, run.table, run.rows
    fitted = FittedStep(step, tuple(data), tuple(column.dtype for column in data.values()), state)
    if isinstance(step, Filter):
        table = table.without(fitted.consumed)
        table = table.pick(step.order(state, list(table)))
        keep = step.training_rows(state, data)
        if keep is not None and not keep.all():
            table, rows = table.take(keep), np.flatnonzero(keep) if rows is None else rows[keep]
    else:
        made = step.apply_training(state, data, target)
        fitted = replace(fitted, keys=tuple(made), outputs=name_outputs(table, data, made))
        table = place_outputs(table, data, made, fitted.outputs)
        chain = _track_roles(chain, fitted, table)
    if isinstance(step, DeclareTarget):
        chain = declare(chain, state)
    return Run(replace(chain, steps=(*chain.steps, fitted), outputs=tuple(table)), table, rows)


def note_sample(run: Run, n_sampled: int, n_rows: int) -> Run:
    """Record that the last step learned from only some of the rows."""
    *earlier, last = run.chain.steps
    noted = SampledStep(last.step, last.columns, last.dtypes, last.state, last.keys, last.outputs, n_sampled, n_rows)
    return replace(run, chain=replace(run.chain, steps=(*earlier, noted)))


def _track_roles(chain: Chain, fitted: FittedStep, table: Columns) -> Chain:
    """Follow the target and the indicator columns through a step."""
    pairs = zip(fitted.keys, fitted.outputs, strict=True)
    new = [(key, label) for key, label in pairs if type(key) is New]
    gone = set(fitted.columns).difference(fitted.keys)
    renamed = {key.sources[0]: label for key, label in new if key.role == "renamed"}
    indicators = (chain.indicators - gone).union(
        (label for key, label in new if key.role == "indicator"),
        (label for old, label in renamed.items() if old in chain.indicators),
    )
    from_target = (
        label for key, label in new if fitted.sources(key) and chain.target_columns.issuperset(fitted.sources(key))
    )
    target_columns = (chain.target_columns - gone).union(from_target)
    target = chain.target
    if target is not None and target.label in renamed:
        target = replace(target, label=renamed[target.label])
    elif target is not None and target.label in set(fitted.keys):
        target = _rewritten_target(target, fitted, table[target.label])
    return replace(chain, target=target, target_columns=target_columns, indicators=indicators)


def _rewritten_target(target: Declared, fitted: FittedStep, column: Column) -> Declared:
    if column.kind == "category":
        target = replace(target, task="classification")
    if target.positive is None or not fitted.step.columnwise:
        return target
    made = fitted.step.apply(fitted.state, Columns({target.label: Column.of([target.positive])}, 1))
    return replace(target, positive=next(iter(made[target.label].coded().seen()), None))
