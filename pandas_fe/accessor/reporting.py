"""The reporting methods of `df.fe`."""

from pandas_fe.accessor.base import AccessorBase


class ReportingMethods(AccessorBase):
    pass
