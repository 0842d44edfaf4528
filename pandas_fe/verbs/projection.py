"""Verbs that project columns onto components."""

from __future__ import annotations

from pandas_fe.columns import Labels
from pandas_fe.steps.pca import Pca
from pandas_fe.verbs.base import R, VerbBase


class ProjectionVerbs(VerbBase[R]):
    def pca(self, n_components: int | float | None = None, *, columns: Labels = None, whiten: bool = False) -> R:
        """Replace numeric columns by their principal components PC1, PC2, ... It centres, but does not scale.

        Each component's largest loading is positive. The fitted step has `loadings`, `explained_variance` and
        `explained_variance_ratio`. The inverse takes components that are absent as 0.

        Args:
            n_components: How many to keep, or a fraction: the share of the variance to keep. By default all.
            columns: By default the numbers, bool and 0/1 columns included. They must have no gaps.
            whiten: Give each component variance 1. One that has no variance stays at 0.

        >>> out = pd.DataFrame({"x": [0, 3, 6], "y": [0, 4, 8]}).fe.pca(1)
        >>> out["PC1"].round(6).tolist()
        [-5.0, 0.0, 5.0]
        >>> out.fe.recipe["pca"].loadings["PC1"].round(6).to_dict()
        {'x': 0.6, 'y': 0.8}
        """
        return self._then(Pca(columns=columns, n_components=n_components, whiten=whiten))
