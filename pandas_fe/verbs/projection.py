"""Verbs that project columns onto components."""

from pandas_fe.verbs.base import R, VerbBase


class ProjectionVerbs(VerbBase[R]):
    pass
