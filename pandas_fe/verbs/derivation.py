"""Verbs that derive, rename and drop columns."""

from pandas_fe.verbs.base import R, VerbBase


class DerivationVerbs(VerbBase[R]):
    pass
