"""Chainable, replayable feature engineering for pandas. Importing it registers ``df.fe``."""

from pandas_fe.errors import FeatureError, FeatureWarning

__all__ = ["FeatureError", "FeatureWarning"]
