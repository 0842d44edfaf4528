"""The reporting methods of `df.fe`."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from pandas_fe.accessor.base import AccessorBase
from pandas_fe.accessor.plotting import Plots
from pandas_fe.columns import Labels
from pandas_fe.errors import Naming

if TYPE_CHECKING:
    from pandas_fe.accessor import FeatureAccessor
    from pandas_fe.ranking import Methods, Options
    from pandas_fe.report import Report


class ReportingMethods(AccessorBase):
    @property
    def plot(self) -> Plots:
        """Plots of this frame and of its chain's steps, as in `out.fe.plot.loadings()`. They need matplotlib."""
        return Plots(cast("FeatureAccessor", self))

    def report(
        self,
        target: object = None,
        *,
        methods: Methods = ("pearson", "mic", "dcor", "rf", "permutation"),
        columns: Labels = None,
        options: Options | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = -1,
    ) -> Report:
        """Which features matter, and whether to trust that. The arguments are those of `rank_features`.

        Returns:
            A report that shows in a notebook. `.save("report.html")` writes it as one file that needs no
            network, and `.ranking`, `.noise`, `.findings` and `.associations` are its tables.

        >>> x, other, error = np.random.default_rng(0).uniform(-1, 1, (3, 500))
        >>> table = pd.DataFrame({"x": x, "other": other, "unit": "cm", "y": x**2 + error / 3})
        >>> table.fe.report("y")
        x is clearly related to y.
        3 features: 1 clearly above noise, 1 no better than noise, 1 not scored.
        - Not a straight line: x (pearson ...)
        - No better than noise: other
        - Nothing to score: unit (constant)
        """
        from pandas_fe.ranking import rank
        from pandas_fe.ranking.scoring import as_seed
        from pandas_fe.report import Report
        from pandas_fe.report.study import study

        with Naming("report"):
            features, found = self._features_and_target(columns, target)
            seed = as_seed(random_state)
            ranking = rank(features, found, methods=methods, options=options, random_state=seed, n_jobs=n_jobs)
            return Report(study(features, found, ranking, seed, n_jobs))
