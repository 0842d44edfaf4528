"""The type of a step's result."""

from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from pandas_fe.accessor import FeatureAccessor

    class Frame(pd.DataFrame):
        """A DataFrame whose `.fe` type checkers know. At run time it is `pandas.DataFrame` itself."""

        @property
        def fe(self) -> FeatureAccessor: ...

else:
    Frame = pd.DataFrame
