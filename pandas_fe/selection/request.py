"""What `select_features` can be asked for, and which options go together."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import isfinite
from numbers import Integral, Real
from typing import Any, Literal, Protocol, TypeAlias, get_args

from pandas_fe.errors import FeatureError, require_choice, show


class Estimator(Protocol):
    @property
    def fit(self) -> Callable[..., Any]: ...


By: TypeAlias = str | Callable[..., Any] | Sequence[str | Callable[..., Any]] | Estimator | None
Search: TypeAlias = Literal["rank", "rfe", "forward", "backward", "stepwise"]

RATES = ("fpr", "fdr", "fwer")
_RULES = ("k", "threshold", *RATES, "probes")
_RELATIVE = re.compile(r"\s*(?:(\d*\.?\d+)\s*\*\s*)?(mean|median)\s*")


def is_estimator(by: object) -> bool:
    return hasattr(by, "fit")


def relative_threshold(text: str) -> tuple[float, str] | None:
    """The factor and the average in text such as "0.5*mean"."""
    found = _RELATIVE.fullmatch(text)
    return (float(found[1] or 1), found[2]) if found else None


@dataclass(frozen=True, kw_only=True)
class Request:
    by: By = None
    search: Search = "rank"
    k: float | None = None
    threshold: float | str | None = None
    fpr: float | tuple[float, float] | None = None
    fdr: float | None = None
    fwer: float | None = None
    probes: int | None = None
    cv: Any = None
    scoring: Any = None
    step: float | None = None
    options: Mapping[str, Mapping[str, Any]] | None = None
    random_state: int | None = 0
    n_jobs: int | None = -1

    @property
    def rule(self) -> str | None:
        """The option that says how many features to keep."""
        return next((name for name in _RULES if getattr(self, name) is not None), None)

    def check(self) -> None:
        require_choice("search", self.search, get_args(Search))
        rules = [f"{name}=" for name in _RULES if getattr(self, name) is not None]
        if len(rules) > 1:
            raise FeatureError(
                f"{' and '.join(rules)} each say how many features to keep. Give one of them, or chain two steps."
            )
        self._check_by()
        way, allowed = self._way()
        for name in (*_RULES, "cv", "scoring", "step", "options"):
            if getattr(self, name) is not None and name not in allowed:
                raise FeatureError(f"{name}= does not go with {way}, which takes {'=, '.join(allowed)}=. Leave it out.")
        self._check_values()

    def _check_by(self) -> None:
        by, search = self.by, self.search
        if isinstance(by, type) and is_estimator(by):
            raise FeatureError(f"by={by.__name__} is a class. Pass an instance: by={by.__name__}().")
        if isinstance(by, str) and by in ("forward", "backward", "stepwise"):
            raise FeatureError(f"by={by!r} is not a score. Use search={by!r}.")
        if isinstance(by, list | tuple) and any(map(is_estimator, by)):
            raise FeatureError("an estimator cannot be combined with other methods. Pass it alone as by=.")
        if search == "stepwise" and by is not None:
            raise FeatureError("search='stepwise' tests a linear or logistic model of its own. Leave by= out.")
        if search != "rank" and by is not None and not is_estimator(by):
            raise FeatureError(f"search={search!r} refits a model. Pass an estimator as by=, or leave by= out.")
        if self.threshold is not None and search == "rank" and by is None:
            raise FeatureError("threshold= needs one score to compare with. Name it, as in by='rf'.")

    def _way(self) -> tuple[str, tuple[str, ...]]:
        """The way of selecting that was asked for, and the options that it reads."""
        search, with_model = f"search={self.search!r}", is_estimator(self.by)
        if self.search == "rank":
            if with_model:
                return "ranking by an estimator's weights", ("k", "threshold", "probes")
            if isinstance(self.by, list | tuple) and len(self.by) > 1:
                return "ranking by several methods", ("k", "probes", "options")
            return "ranking by a method", (*_RULES, "options")
        if self.search == "rfe":
            return (
                (search, ("k", "cv", "scoring", "step")) if self.k is None else (f"{search} to a set k", ("k", "step"))
            )
        if with_model:
            return f"{search} by an estimator", ("k", "cv", "scoring")
        if self.search == "stepwise":
            return search, ("fpr", "fwer")
        return f"{search} without an estimator", ("k", "fpr", "fwer")

    def _check_values(self) -> None:
        for name in ("k", "step"):
            value = getattr(self, name)
            if value is not None and not _is_count(value) and not _is_share(value):
                raise _out_of_range(name, value, "a count of 1 or more, or a share above 0.0 and up to 1.0")
        if self.probes is not None and not _is_count(self.probes):
            raise _out_of_range("probes", self.probes, "a number of random features, such as 20")
        threshold = self.threshold
        if threshold is not None and not (
            relative_threshold(threshold) if isinstance(threshold, str) else _is_number(threshold)
        ):
            raise _out_of_range("threshold", threshold, "a number, 'mean', 'median' or a multiple such as '0.5*mean'")
        if self.rule not in RATES:
            return
        rate = getattr(self, self.rule)
        if self.search == "stepwise" and self.rule == "fpr" and isinstance(rate, tuple | list):
            if len(rate) != 2 or not all(map(_is_share, rate)) or rate[0] > rate[1]:
                raise _out_of_range("fpr", rate, "a level to enter and one no lower to leave, such as (0.05, 0.1)")
        elif not _is_share(rate):
            raise _out_of_range(self.rule, rate, "a rate above 0 and up to 1, such as 0.05")


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and isfinite(value)


def _is_count(value: Any) -> bool:
    return _is_number(value) and isinstance(value, Integral) and int(value) >= 1


def _is_share(value: Any) -> bool:
    return _is_number(value) and bool(0 < value <= 1)


def _out_of_range(option: str, value: object, wanted: str) -> FeatureError:
    return FeatureError(f"{option}={show(value)} cannot be used. Pass {wanted}.")


def as_count(amount: float, whole: int) -> int:
    """A count, or a share of `whole` rounded down but at least 1."""
    return int(amount) if isinstance(amount, Integral) else max(int(round(amount * whole, 9)), 1)
