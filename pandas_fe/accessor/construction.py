"""The construction methods of `df.fe`."""

from pandas_fe.accessor.base import AccessorBase


class ConstructionMethods(AccessorBase):
    pass
