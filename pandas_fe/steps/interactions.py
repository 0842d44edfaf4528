"""Products and powers of numeric columns."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, combinations_with_replacement
from math import comb
from numbers import Integral

import numpy as np
import pandas as pd

from pandas_fe.columns import Columns, Floats, Label, Target
from pandas_fe.columns.dtypes import object_array
from pandas_fe.columns.labels import as_text
from pandas_fe.errors import FeatureError, require_choice, show
from pandas_fe.records import record
from pandas_fe.runtime.limits import require_dense_size
from pandas_fe.runtime.threads import run_tasks
from pandas_fe.steps.base import New, Offer, Step

_MOST_DEGREE = 10
_MOST_PRODUCTS = 100_000
_BLOCK_ROWS = 16_384
_WAY_OUT = "List fewer columns, use select_features first, or lower the degree."


@record("interactions.state")
@dataclass(frozen=True, eq=False)
class Products:
    columns: tuple[Label, ...]
    degree: int
    interaction_only: bool

    def count(self, n_columns: int, degree: int) -> int:
        """How many products of this degree that many columns have."""
        return comb(n_columns if self.interaction_only else n_columns + degree - 1, degree)

    @cached_property
    def size(self) -> int:
        return sum(self.count(len(self.columns), degree) for degree in range(2, self.degree + 1))

    @cached_property
    def factors(self) -> list[tuple[int, ...]]:
        """Each product's columns, by position, in scikit-learn's order."""
        choose = combinations if self.interaction_only else combinations_with_replacement
        return [term for degree in range(2, self.degree + 1) for term in choose(range(len(self.columns)), degree)]

    @cached_property
    def keys(self) -> list[New]:
        names = [*map(as_text, self.columns)]

        def spell(term: tuple[int, ...]) -> str:
            if len(set(term)) == len(term):
                return "*".join([names[at] for at in term])
            return "*".join(names[at] if power == 1 else f"{names[at]}^{power}" for at, power in Counter(term).items())

        return [New(spell(term), (), part) for part, term in enumerate(self.factors)]

    def multiply(self, numbers: Floats, out: Floats) -> None:
        """The products that start with a column are that column times the tail of the degree below."""
        below, at = numbers, 0
        for degree in range(2, self.degree + 1):
            start = at
            for first, values in enumerate(numbers):
                n_products = self.count(len(numbers) - first - self.interaction_only, degree - 1)
                np.multiply(values, below[len(below) - n_products :], out=out[at : at + n_products])
                at += n_products
            below = out[start:at]


@record("interactions")
@dataclass(frozen=True, kw_only=True)
class Interactions(Step[Products]):
    kind = "interactions"
    columnwise = False
    learns = False

    degree: int = 2
    interaction_only: bool = False

    def check(self) -> None:
        if not isinstance(self.degree, Integral) or not 1 <= self.degree <= _MOST_DEGREE:
            raise FeatureError(f"degree={show(self.degree)} is not possible. Use a whole number, 1 to {_MOST_DEGREE}.")
        require_choice("interaction_only", self.interaction_only, (False, True))

    def choose(self, offer: Offer) -> list[Label]:
        return offer.numeric(flags=False)

    def learn(self, data: Columns, target: Target | None) -> Products:
        return Products(tuple(data), int(self.degree), self.interaction_only)

    def apply(self, state: Products, data: Columns) -> Columns:
        require_dense_size(data.n_rows, state.size, _WAY_OUT)
        if state.size > _MOST_PRODUCTS:
            raise FeatureError(
                f"there would be {state.size:,} products, past the limit of {_MOST_PRODUCTS:,}. {_WAY_OUT}"
            )
        if not state.size:
            return data
        columns = [data[label].numbers(label) for label in state.columns]
        out = np.empty((state.size, data.n_rows))

        def fill(start: int) -> None:
            rows = slice(start, start + _BLOCK_ROWS)
            numbers = np.array([values[rows] for values in columns])
            if np.isinf(numbers).any():
                data.require_finite(allow_missing=True)
            try:
                with np.errstate(over="raise", under="ignore"):
                    state.multiply(numbers, out[:, rows])
            except FloatingPointError:
                at, row = np.unravel_index(np.nanargmax(np.abs(numbers)), numbers.shape)
                raise FeatureError(
                    f"column {show(state.columns[at])} holds {show(numbers[at, row])}, whose products overflow. "
                    "Run scale first."
                ) from None

        run_tasks(fill, range(0, data.n_rows, _BLOCK_ROWS))
        return Columns({**data, **Columns.from_matrix(state.keys, out)}, data.n_rows)

    def invert(self, state: Products, data: Columns) -> Columns:
        present = {at for at, label in enumerate(state.columns) if label in data}
        return data.without(
            key for key, term in zip(state.keys, state.factors, strict=True) if present.issuperset(term)
        )

    def summary(self, state: Products) -> pd.DataFrame:
        factors = [tuple(state.columns[at] for at in term) for term in state.factors]
        return pd.DataFrame({"factors": object_array(factors), "output": object_array(state.keys)})
