"""Labelled columns that read every pandas dtype the same way. Steps and scorers see only these."""

from pandas_fe.columns.column import Coded, Column, Floats, Kind, Mask
from pandas_fe.columns.labels import Label, Labels
from pandas_fe.columns.table import Columns
from pandas_fe.columns.target import Target, Task

__all__ = ["Coded", "Column", "Columns", "Floats", "Kind", "Label", "Labels", "Mask", "Target", "Task"]
