"""`Recipe`: a chain as an object to cross-validate, save and ship."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, cast

import pandas as pd

from pandas_fe import storage
from pandas_fe.columns import Label
from pandas_fe.columns.frames import from_frame, from_record
from pandas_fe.columns.target import is_values
from pandas_fe.engine import attrs, drift, inputs, printing
from pandas_fe.engine.chain import Chain
from pandas_fe.engine.fitted import FittedStep
from pandas_fe.engine.refitting import refuse_features_from_target
from pandas_fe.errors import FeatureError, Naming, show, show_some
from pandas_fe.recipe.parameters import step_names
from pandas_fe.recipe.transformer import Transformer
from pandas_fe.steps.base import Spec
from pandas_fe.verbs import Verbs

__all__ = ["Recipe", "fitted_recipe", "load"]


class UnknownStepError(FeatureError, KeyError, IndexError):
    __str__ = FeatureError.__str__


class Recipe(Verbs["Recipe"], Transformer, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """A chain of steps, and a scikit-learn transformer.

    `out.fe.recipe` is a fitted one. `Recipe()` is an empty one, and each verb returns a longer, unfitted one.

    >>> recipe = Recipe().impute().scale(method="minmax")
    >>> recipe
    Recipe().impute().scale(method='minmax')
    >>> recipe.fit(pd.DataFrame({"x": [0, None, 10]}))
    Recipe: 1 column in, 1 out
       step    columns  inverts
    0  impute  x        exactly
    1  scale   x        exactly
    >>> recipe["impute"].summary()
            fill  missing
    column
    x        5.0        1
    """

    def _then(self, spec: Spec) -> Recipe:
        if is_values(getattr(spec, "target", None)):
            raise FeatureError(f"{spec.kind}: a recipe has no rows yet. Pass the target's label, or give y to fit.")
        return Recipe((*self.steps, spec))

    def inverse_transform(self, X: object) -> pd.DataFrame:
        """Back to the original columns, order, labels and dtypes.

        Imputed cells stay filled unless an indicator says where they were, and dropped columns are absent.
        Edited values such as cluster centres are welcome: each becomes the nearest level, and an integer
        column comes back as floats if its values are not whole.

        Args:
            X: A DataFrame with all or some of the output columns, or an array of them in output order.
        """
        return inputs.inverse_transform(self._fitted, X)

    def decode(self, values: object, column: Label = None) -> pd.Series:
        """One column's values, such as predictions, in the original labels or units.

        Args:
            values: An array, a list or a Series, whose index is kept.
            column: The output column that they belong to. By default the target.
        """
        return inputs.decode_values(self._fitted, values, column)

    def check(self, data: pd.DataFrame | Mapping[Any, object]) -> pd.DataFrame:
        """What has changed since training, with a row for each column. Nothing in the data makes it raise.

        Returns:
            `changes` in words, empty where there are none; the dtype and the share of gaps then and now;
            the number of rows that are `unseen` or `out_of_range`; and the commonest `unseen_levels`.

        >>> recipe = Recipe().one_hot().fit(pd.DataFrame({"c": ["a", "b"], "x": [1, 2]}))
        >>> recipe.check({"c": "z", "x": 9})["changes"].tolist()
        ["unseen 'z'", 'outside 1 to 2']
        """
        chain = self._fitted
        assert chain.source is not None
        with Naming("check"):
            if attrs.read(data).chain.transforming and not chain.began_prepared:
                raise FeatureError("the data has already been through steps. Pass it raw, as for transform.")
            table = from_record(data) if isinstance(data, Mapping) else from_frame(self._as_frame(data))
            return drift.compare(chain, chain.source, table)

    def without_target(self) -> Recipe:
        """This fitted recipe with the target left out of its output, for use in a `FrozenEstimator`."""
        chain = replace(self._fitted, hides_target=True)
        with Naming("without_target"):
            refuse_features_from_target(chain, chain.target_columns.intersection(chain.inputs))
        return fitted_recipe(chain)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted recipe to one file, without pickle. An existing file is replaced whole or not at all."""
        with Naming("save"):
            storage.save(self._fitted, path)

    def __getitem__(self, key: int | str) -> FittedStep:
        """A fitted step, by position or name. The second `scale` is named "scale_2"."""
        steps = self._fitted.steps
        names = step_names(fitted.step for fitted in steps)
        if isinstance(key, str) and key in names:
            return steps[names.index(key)]
        if hasattr(key, "__index__") and -len(steps) <= cast(int, key) < len(steps):
            return steps[cast(int, key)]
        raise UnknownStepError(f"the recipe has no step {show(key)}. Its steps are {show_some(names, 30)}.")

    def __iter__(self) -> Iterator[FittedStep]:
        return iter(self._fitted.steps)

    def __len__(self) -> int:
        return len(self.chain_.steps if self.__sklearn_is_fitted__() else self.steps)

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        if self.__sklearn_is_fitted__():
            return printing.as_text(self.chain_)
        if not isinstance(self.steps, tuple | list) or not all(isinstance(spec, Spec) for spec in self.steps):
            return f"Recipe(steps={self.steps!r})"
        return ".".join(["Recipe()", *map(printing.call_text, self.steps)])

    def _repr_html_(self) -> str | None:
        return printing.as_html(self.chain_) if self.__sklearn_is_fitted__() else None

    def _repr_mimebundle_(self, **options: object) -> dict[str, str]:
        html = self._repr_html_()
        return {"text/plain": repr(self)} | ({"text/html": html} if html else {})


def fitted_recipe(chain: Chain) -> Recipe:
    recipe = Recipe(chain.specs)
    recipe.chain_ = chain
    return recipe


def load(path: str | os.PathLike[str]) -> Recipe:
    """Read a recipe that `Recipe.save` wrote. Loading runs no code from the file."""
    with Naming("load"):
        return fitted_recipe(storage.load(path))
