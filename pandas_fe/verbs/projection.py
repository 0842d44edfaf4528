"""Verbs that project columns onto components."""

from __future__ import annotations

from typing import Literal

from pandas_fe.columns import Labels
from pandas_fe.stats.kernels import KernelName
from pandas_fe.steps.kpca import Kpca
from pandas_fe.steps.lda import Lda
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

    def kpca(
        self,
        n_components: int = 2,
        *,
        columns: Labels = None,
        kernel: KernelName = "rbf",
        gamma: float | None = None,
        degree: int = 3,
        coef0: float = 1.0,
        landmarks: int | Literal["auto"] | None = "auto",
        random_state: int = 0,
    ) -> R:
        """Replace numeric columns by their kernel principal components KPC1, KPC2, ..., scaled as scikit-learn's.

        Only components with a positive eigenvalue are made; if they are too few, it warns. The fitted step has
        `eigenvalues` and `eigenvectors`, and its summary says whether it is exact. The inverse is a regression
        on the components, so it is approximate. The recipe holds the training rows, or the landmarks among them.

        Args:
            n_components: How many to keep.
            columns: By default the numbers, bool and 0/1 columns included. They must have no gaps.
            kernel: "rbf", "poly", "sigmoid", "linear" or "cosine".
            gamma: The scale of "rbf", "poly" and "sigmoid". By default 1 / columns, which suits scaled columns.
            degree: The power of "poly".
            coef0: The constant in "poly" and "sigmoid".
            landmarks: Approximate through this many random rows, in time linear in the rows. None is exact, and
                takes up to 31,622 rows. "auto" is exact up to 20,000 rows, and takes 1,000 landmarks above that.
            random_state: Seeds the choice of landmarks.

        >>> angle = np.linspace(0, 2 * np.pi, 20, endpoint=False)
        >>> ring = pd.DataFrame({"x": np.cos(angle), "y": np.sin(angle)})
        >>> out = pd.concat([ring / 10, ring], ignore_index=True).fe.kpca(1, gamma=2)
        >>> out["KPC1"].round(2).unique().tolist()
        [0.47, -0.47]
        """
        spec = Kpca(
            columns=columns,
            n_components=n_components,
            kernel=kernel,
            gamma=gamma,
            degree=degree,
            coef0=coef0,
            landmarks=landmarks,
            random_state=random_state,
        )
        return self._then(spec)

    def lda(self, target: object = None, n_components: int | None = None, *, columns: Labels = None) -> R:
        """Replace numeric columns by the axes LD1, LD2, ... that best separate the target's classes.

        Each has population variance 1 within classes, and the column that weighs most in it, in units of its own
        spread, has a positive loading. An axis on which the classes differ without any spread comes first, with
        variance 1 overall. Rows without a class are projected but not learned from. The fitted step has
        `loadings` and `explained_variance_ratio`. The inverse is approximate.

        Args:
            target: A label, or a Series or array. By default the declared target.
            n_components: By default all that the class centres span: at most one less than the classes.
            columns: By default the numbers, bool and 0/1 columns included. They must have no gaps.

        >>> table = pd.DataFrame({"x": [0, 2, 6, 8], "y": list("aabb")})
        >>> table.fe.lda("y")["LD1"].round(6).tolist()
        [-4.0, -2.0, 2.0, 4.0]
        """
        return self._then(Lda(columns=columns, target=target, n_components=n_components))
