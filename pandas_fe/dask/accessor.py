"""`ddf.fe`."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from numbers import Real
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pandas_fe.accessor import FeatureAccessor
from pandas_fe.accessor.base import AccessorBase
from pandas_fe.columns import Columns, Label, Labels
from pandas_fe.columns.frames import from_frame
from pandas_fe.columns.labels import Header
from pandas_fe.columns.target import is_values
from pandas_fe.dask import fitting
from pandas_fe.dask.lineage import Lineage, Survey, empty_like, trace
from pandas_fe.dask.passes import DaskFrame
from pandas_fe.dask.reading import Reading
from pandas_fe.dask.results import lazily
from pandas_fe.dask.sampling import sample_size, shares
from pandas_fe.engine import attrs, eager
from pandas_fe.engine.edits import Snapshot
from pandas_fe.errors import FeatureError, Naming, show
from pandas_fe.ranking import DEFAULT_METHODS, Methods, Options
from pandas_fe.ranking.scoring import as_seed
from pandas_fe.runtime.options import require_count
from pandas_fe.runtime.threads import worker_count
from pandas_fe.steps.base import Spec
from pandas_fe.verbs import Verbs

if TYPE_CHECKING:
    from pandas_fe.recipe import Recipe


class DaskFeatureAccessor(Verbs[DaskFrame]):
    """The steps of `df.fe` on a Dask DataFrame. Each one learns at once, and returns a lazy frame."""

    def __init__(self, frame: DaskFrame) -> None:
        self._frame = frame

    def _then(self, spec: Spec) -> DaskFrame:
        with Naming(spec.kind):
            _require_label(getattr(spec, "target", None))
            return fitting.run_step(self._frame, spec)

    def _stand_in(self) -> pd.DataFrame:
        return trace(self._frame).stand_in(empty_like(self._frame))

    @property
    def recipe(self) -> Recipe:
        """The fitted state of the chain that made this frame: an ordinary recipe, which pandas can replay."""
        return FeatureAccessor(self._stand_in()).recipe

    def inverse_transform(self, data: object = None) -> Any:
        """This frame, or `data`, in the original columns and labels. The result is lazy if the input is."""
        return FeatureAccessor(self._stand_in()).inverse_transform(self._frame if data is None else data)

    def decode(self, values: object, column: Label = None) -> Any:
        """One column's values, by default the target's, in the original labels or units."""
        return FeatureAccessor(self._stand_in()).decode(values, column)

    def reset(self) -> DaskFrame:
        """Forget the steps so far, so that a new recipe starts here. The target stays declared."""
        return fitting.unchanged("reset", self._frame, Lineage(attrs.read(eager.reset(self._stand_in()))))

    def missing(self) -> pd.DataFrame:
        """The count and share of gaps in each column, and its dtype."""
        with Naming("missing"):
            table, profile = (
                FeatureAccessor(empty_like(self._frame)).missing(),
                Reading(profile=True).of(self._frame).profile,
            )
        assert profile is not None
        return table.assign(missing=profile.n_missing, share=profile.n_missing / max(profile.n_rows, 1))

    def sample(self, n: int | None = None, *, random_state: int | None = 0) -> pd.DataFrame:
        """Random rows as a pandas frame that carries the chain, for the methods that need rows in memory.

        Args:
            n: How many rows. By default as many as the steps that fit on a sample use.
        """
        with Naming("sample"):
            if n is not None:
                require_count("n", n)
            lineage = trace(self._frame)
            rows = lineage.stand_in(self._survey(lineage, n, as_seed(random_state)).sample.copy())
            carried = lineage.carried
            if carried.chain.source is not None:
                carried = replace(carried, chain=eager.current_chain(rows))
            return attrs.write(rows, replace(carried, snapshot=Snapshot.of(rows, from_frame(rows))))

    def _survey(self, lineage: Lineage, size: int | None, seed: int) -> Survey:
        if lineage.survey is not None and size is None and seed == 0:
            return lineage.survey
        found = Reading(sample_size=size or sample_size(len(self._frame.columns)), seed=seed).of(self._frame)
        assert found.sample is not None
        return Survey(found.sample.rows, found.n_rows)

    def split(self, test_size: float = 0.25, *, random_state: int | None = 0) -> tuple[DaskFrame, DaskFrame]:
        """Lazy `(train, test)`. Each row is drawn on its own, so sizes and class shares hold on average."""
        from pandas_fe.evaluation.splitting import warn_of_leakage

        with Naming("split"):
            if not isinstance(test_size, Real) or not 0 < test_size < 1:
                raise FeatureError(f"test_size={show(test_size)} is not a share. On Dask, pass one between 0 and 1.")
            lineage, header = replace(trace(self._frame), survey=None), Header.of(self._frame.columns)
            warn_of_leakage(self._stand_in(), "Split first, run the steps on train, and replay them on test.")
            side = partial(_side, test_size, as_seed(random_state))
        train, test = (lazily("split", self._frame, partial(side, held), {}, header, lineage) for held in (False, True))
        return train, test

    def rank_features(
        self,
        target: Label = None,
        *,
        methods: Methods = DEFAULT_METHODS,
        columns: Labels = None,
        options: Options | None = None,
        p_values: bool = False,
        groups: None = None,
        bootstrap: int = 0,
        random_state: int | None = 0,
        n_jobs: int | None = -1,
    ) -> pd.DataFrame:
        """Score every feature against the target, best first, as `df.fe.rank_features` does.

        "pearson" uses every row. The other pairwise methods are spread over the workers by column, with up
        to about a million rows. Forests, models and functions use a sample. `attrs["notes"]` says which did.
        `n_jobs` is the number of threads for the sample. `groups` and `bootstrap` are refused.
        """
        from pandas_fe.dask.ranking import rank

        with Naming("rank_features"):
            _require_label(target)
            worker_count(n_jobs)
            if groups is not None or bootstrap:
                option = "bootstrap" if bootstrap else "groups"
                raise _needs_memory(f"{option}=", f"rank_features({option}=...)")
            lineage, seed = trace(self._frame), as_seed(random_state)
            survey = self._survey(lineage, None, seed)
            sample, found = AccessorBase(lineage.stand_in(survey.sample))._features_and_target(columns, target)
            return rank(
                self._frame,
                sample,
                found,
                survey.n_rows,
                methods=methods,
                options=options,
                p_values=p_values,
                seed=seed,
                n_jobs=n_jobs,
            )

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(FeatureAccessor, name):
            raise AttributeError(f"fe has no method {name!r}")
        return _Refusal(name)


class _Refusal:
    """Stands for a method that needs pandas, or for a group of them such as `plot`."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, *arguments: object, **options: object) -> NoReturn:
        raise _needs_memory(self._name, f"{self._name}(...)")

    def __getattr__(self, name: str) -> _Refusal:
        if name.startswith("_"):
            raise AttributeError(name)
        return _Refusal(f"{self._name}.{name}")


def _needs_memory(what: str, call: str) -> FeatureError:
    return FeatureError(
        f"{what} needs its rows in memory. Use ddf.fe.sample().fe.{call}, or .compute() if the table fits."
    )


def _require_label(target: object) -> None:
    if is_values(target):
        raise FeatureError("on Dask the target is a column's label. Add the values with .assign before the first step.")


def _side(test_size: float, seed: int, held_out: bool, table: Columns) -> tuple[Columns, NDArray[np.intp]]:
    rows = np.flatnonzero((shares(table, seed) < test_size) == held_out)
    return table.take(rows), rows
