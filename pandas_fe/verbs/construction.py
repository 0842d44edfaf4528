"""Verbs that build new columns."""

from pandas_fe.verbs.base import R, VerbBase


class ConstructionVerbs(VerbBase[R]):
    pass
