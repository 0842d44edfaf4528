"""The ranking methods of `df.fe`."""

from pandas_fe.accessor.base import AccessorBase


class RankingMethods(AccessorBase):
    pass
