"""Verbs that choose columns."""

from pandas_fe.verbs.base import R, VerbBase


class SelectionVerbs(VerbBase[R]):
    pass
