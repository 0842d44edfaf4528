"""The signature and docstring of every step, written once for `df.fe` and `Recipe`."""

from pandas_fe.verbs.base import R
from pandas_fe.verbs.construction import ConstructionVerbs
from pandas_fe.verbs.derivation import DerivationVerbs
from pandas_fe.verbs.preparation import PreparationVerbs
from pandas_fe.verbs.projection import ProjectionVerbs
from pandas_fe.verbs.selection import SelectionVerbs


class Verbs(PreparationVerbs[R], DerivationVerbs[R], ConstructionVerbs[R], SelectionVerbs[R], ProjectionVerbs[R]):
    """Every step."""
