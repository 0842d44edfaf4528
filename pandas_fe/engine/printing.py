"""A chain as text and as HTML."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import MISSING, fields
from html import escape

from pandas_fe.columns import Label
from pandas_fe.engine.chain import Chain
from pandas_fe.engine.fitted import FittedStep
from pandas_fe.engine.sampled import SampledStep
from pandas_fe.errors import show
from pandas_fe.records import same
from pandas_fe.steps.base import Filter, Spec
from pandas_fe.steps.unrecorded import Unrecorded

_HEADINGS = ("", "step", "columns", "inverts")
_INVERTS = {"exact": "exactly", "approximate": "approximately", "none": "not at all"}


def call_text(spec: Spec) -> str:
    """The spec as the verb call that made it, without the options left at their defaults."""
    options = [
        f"{field.name}={show(getattr(spec, field.name))}"
        for field in fields(spec)
        if not same(
            getattr(spec, field.name),
            field.default if field.default_factory is MISSING else field.default_factory(),
        )
    ]
    return f"{spec.kind}({', '.join(options)})"


def _listed(labels: Sequence[Label], most: int = 4) -> str:
    text = ", ".join(str(label)[:40] for label in labels[:most])
    return text if len(labels) <= most else f"{text} +{len(labels) - most:,}"


def _columns_text(fitted: FittedStep) -> str:
    if isinstance(fitted.step, Unrecorded):
        gap = fitted.step
        return f"{_listed([*gap.changed, *gap.added] or gap.lost_steps)}: cannot be replayed"
    if isinstance(fitted.step, Filter) and fitted.consumed:
        return f"drops {_listed(fitted.consumed)}"
    read = set(fitted.columns)
    made = [label for label in fitted.outputs if label not in read]
    return (_listed(fitted.columns) or "none") + (f" -> {_listed(made, 3)}" if made else "")


def _sample_text(fitted: FittedStep) -> str:
    return f" (fitted on {fitted.note})" if isinstance(fitted, SampledStep) else ""


def _rows(chain: Chain) -> list[tuple[str, ...]]:
    steps = enumerate(chain.steps)
    return [
        _HEADINGS,
        *((str(at), one.kind, _columns_text(one) + _sample_text(one), _INVERTS[one.inverse]) for at, one in steps),
    ]


def _title(chain: Chain) -> str:
    n_outputs = len(chain.features if chain.hides_target else chain.outputs)
    n_inputs = len(chain.inputs) - len(chain.given_as_y)
    return f"Recipe: {n_inputs:,} column{'s' * (n_inputs != 1)} in, {n_outputs:,} out"


def as_text(chain: Chain) -> str:
    rows = _rows(chain)
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return "\n".join([_title(chain), *lines])


def as_html(chain: Chain) -> str:
    def row(cells: Sequence[str], tag: str) -> str:
        return "<tr>" + "".join(f'<{tag} style="text-align:left">{escape(cell)}</{tag}>' for cell in cells) + "</tr>"

    head, *body = _rows(chain)
    # The classes stop notebooks from reading $x$ in a label as mathematics.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore"><caption>{_title(chain)}</caption>'
        f"<thead>{row(head, 'th')}</thead><tbody>{''.join(row(cells, 'td') for cells in body)}</tbody></table>"
    )
