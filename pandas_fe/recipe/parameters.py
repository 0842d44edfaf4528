"""Step options as scikit-learn parameters: `pca__n_components`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

from sklearn.base import BaseEstimator, clone

from pandas_fe.columns.labels import free_name, suggestion
from pandas_fe.errors import FeatureError, show, show_some
from pandas_fe.steps.base import Spec


def step_names(specs: Iterable[Spec]) -> list[str]:
    names: list[str] = []
    for spec in specs:
        names.append(str(free_name(spec.kind, names)))
    return names


def get_options(specs: Sequence[Spec]) -> dict[str, Any]:
    options = {}
    for name, spec in zip(step_names(specs), specs, strict=True):
        for field in fields(spec):
            options[f"{name}__{field.name}"] = value = getattr(spec, field.name)
            if isinstance(value, BaseEstimator):
                options.update({f"{name}__{field.name}__{key}": inner for key, inner in value.get_params().items()})
    return options


def set_options(specs: Sequence[Spec], options: Mapping[str, Any]) -> tuple[Spec, ...]:
    known, by_name = get_options(specs), dict(zip(step_names(specs), specs, strict=True))
    changes: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    for key in sorted(options, key=lambda key: key.count("__")):  # a new model before that model's options
        name, option, inner = [*key.split("__", 2), "", ""][:3]
        if f"{name}__{option}" not in known:
            raise FeatureError(
                f"the recipe has no parameter {show(key)}.{suggestion(key, known)} "
                f"Parameters are named step__option, and its steps are {show_some(by_name, 30)}."
            )
        value = options[key]
        if inner:
            value = clone(changes[name].get(option, getattr(by_name[name], option))).set_params(**{inner: value})
        changes[name][option] = value
    return tuple(replace(spec, **changes[name]) if name in changes else spec for name, spec in by_name.items())
