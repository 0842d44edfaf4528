"""Tables larger than memory. Importing this registers `ddf.fe`, and lets recipes take Dask frames."""

import dask.dataframe as dd
from dask.dataframe.extensions import register_dataframe_accessor

from pandas_fe.dask import fitting, replay
from pandas_fe.dask.accessor import DaskFeatureAccessor
from pandas_fe.dask.tokens import include_chain_in_tokens
from pandas_fe.engine.backends import Backend, backend_for

__all__ = ["DaskFeatureAccessor"]

_BACKEND = Backend(fitting.fit, replay.transform, replay.inverse_transform, replay.decode)


@backend_for.register(dd.DataFrame)
@backend_for.register(dd.Series)
def _backend(data: object) -> Backend:
    return _BACKEND


include_chain_in_tokens()
register_dataframe_accessor("fe")(DaskFeatureAccessor)  # type: ignore[no-untyped-call]
