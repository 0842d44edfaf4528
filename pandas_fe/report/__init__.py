"""The feature-ranking report. `study` finds the numbers, `findings` words them, `drawing` and `page` show them."""

from __future__ import annotations

import os
from itertools import groupby
from pathlib import Path

import pandas as pd

from pandas_fe.columns.display import label_text
from pandas_fe.columns.dtypes import object_array
from pandas_fe.report import page
from pandas_fe.report.findings import KINDS, find, headline, tally
from pandas_fe.report.study import Study

__all__ = ["Report"]

_MOST_PRINTED = 5


class Report:
    """What `df.fe.report()` returns. It shows as a page in a notebook, and as a summary in a terminal."""

    def __init__(self, study: Study) -> None:
        self._study, self._findings = study, find(study)

    @property
    def ranking(self) -> pd.DataFrame:
        """The table of `rank_features`, with a `verdict`: "clear", "borderline", "noise", "unscored" or "untested"."""
        table = self._study.ranking.table.copy()
        table.insert(table.shape[1], "verdict", [one.verdict for one in self._study.features], allow_duplicates=True)
        return table

    @property
    def noise(self) -> pd.DataFrame:
        """By feature and method, the absolute score that pure noise passes one time in a hundred."""
        return self._study.ranking.noise.copy()

    @property
    def findings(self) -> pd.DataFrame:
        """A row for each `finding` about each `feature`, with its `detail`. The most urgent come first."""
        found = self._findings
        features = pd.Series(object_array([one.feature for one in found]), dtype=object)
        kinds = pd.Series([one.kind for one in found], dtype=str)
        details = pd.Series([one.detail for one in found], dtype=str)
        return pd.DataFrame({"finding": kinds, "feature": features, "detail": details})

    @property
    def associations(self) -> pd.DataFrame:
        """Among the leading features: Pearson's r, the correlation ratio or Cramér's V."""
        return self._study.associations.copy()

    @property
    def notes(self) -> list[str]:
        """The approximations made, and the rows and columns left out."""
        return list(self._study.notes)

    def to_html(self) -> str:
        """The page as one document, which needs no network."""
        return page.render(self._study, self._findings)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page to one file."""
        Path(path).expanduser().write_text(self.to_html(), encoding="utf-8", errors="replace")

    def _repr_html_(self) -> str:
        return page.framed(self.to_html())

    def __repr__(self) -> str:
        lines = [headline(self._study), tally(self._study)]
        for kind, same in groupby(self._findings, lambda one: one.kind):
            texts = [label_text(one.feature) + (f" ({one.detail})" if one.detail else "") for one in same]
            more = f" and {len(texts) - _MOST_PRINTED:,} more" if len(texts) > _MOST_PRINTED else ""
            lines.append(f"- {KINDS[kind][0]}: {', '.join(texts[:_MOST_PRINTED])}{more}")
        return "\n".join(lines)
