"""What the report and the plots share: how labels read, which colours they take, and which rows stand for many."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pandas_fe.columns.labels import as_text

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#000000")
GREY = "#aab1b9"


def label_text(value: object, most: int | None = None) -> str:
    """A label or level as typed. One longer than `most` loses its middle, since names often differ at the end.

    >>> label_text(("price", 2020.0)), label_text("temperature_at_noon", 11)
    ('price / 2020', 'tempe…_noon')
    """
    parts = [part for part in value if part != ""] if isinstance(value, tuple) else [value]
    text = " / ".join(map(as_text, parts))
    if not text.strip():
        text = repr(text)
    if most is None or len(text) <= most:
        return text
    return f"{text[: most // 2]}…{text[len(text) - (most - 1) // 2 :]}"


def percent_text(share: float) -> str:
    """A share that rounding never turns into none or all.

    >>> [percent_text(share) for share in (0, 0.0001, 0.042, 0.5, 0.996, 0.9999, 1)]
    ['0%', '<0.1%', '4.2%', '50%', '99.6%', '>99.9%', '100%']
    """
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.0995 or 0.99 < share < 1 else f"{share:.0%}"


def random_rows(n_rows: int, most: int, seed: int = 0) -> NDArray[np.intp]:
    """At most `most` positions in random order, so that neither the choice nor the order follows the file's."""
    return np.random.default_rng(seed).choice(n_rows, min(n_rows, most), replace=False)
