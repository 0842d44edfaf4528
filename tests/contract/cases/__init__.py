"""The chains that the contract suite runs. Each module here lists its own in `CASES`."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

import pandas_fe
from tests.data import mixed_table

NUMBERS = ("a", "b", "amount", "count")


@dataclass(frozen=True)
class Case:
    name: str
    verb: Callable  # takes `frame.fe` or a Recipe, and calls the verb under test
    target: str = "label"
    columns: tuple | None = None  # the features of `mixed_table` to use; None for all
    cross_fitted: bool = False  # the training output differs from a replay

    def table(self, n_rows=120, seed=0):
        table = mixed_table(n_rows, seed)
        features = self.columns or [label for label in table if label not in ("label", "price")]
        return table[[*features, self.target]].copy()

    def run(self, frame):
        return self.verb(frame.fe.target(self.target).fe)

    def recipe(self):
        return self.verb(pandas_fe.Recipe().target(self.target))


def all_cases():
    modules = (import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    return [case for module in modules for case in module.CASES]
