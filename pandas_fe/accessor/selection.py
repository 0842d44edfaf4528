"""The selection methods of `df.fe`."""

from pandas_fe.accessor.base import AccessorBase


class SelectionMethods(AccessorBase):
    pass
