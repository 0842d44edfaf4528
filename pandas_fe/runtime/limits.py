"""The limit on what one step may allocate."""

from pandas_fe.errors import FeatureError

MAX_DENSE_CELLS = 1_000_000_000


def require_dense_size(n_rows: int, n_columns: int, way_out: str) -> None:
    """Refuse a dense result past the limit, before anything is allocated."""
    if n_rows * n_columns > MAX_DENSE_CELLS:
        raise FeatureError(
            f"the result would have {n_rows:,} rows x {n_columns:,} columns = {n_rows * n_columns:,} cells, "
            f"past the limit of {MAX_DENSE_CELLS:,}. {way_out}"
        )
