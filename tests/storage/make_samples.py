"""Save a sample recipe for each contract case that has none: python -m tests.storage.make_samples

Existing samples stand for files in users' hands, so they are never rewritten.
"""

import io
from pathlib import Path

import pandas as pd

import pandas_fe
from pandas_fe.storage import VERSION
from tests.contract.cases import all_cases
from tests.data import assert_same_values, mixed_table

SAMPLES = Path(__file__).with_name("samples")


def new_rows(recipe):
    """The committed input, in the columns that the recipe was fitted on."""
    table = pd.read_csv(SAMPLES / "input.csv", parse_dates=["when"])
    table["size"] = pd.Categorical(table["size"], ["S", "M", "L"], ordered=True)
    return table[list(recipe.chain_.inputs)]


def results(recipe):
    out = recipe.transform(new_rows(recipe))
    return {"output": out, "inverse": recipe.inverse_transform(out)}


def as_csv(frame):
    return frame.astype(object).to_csv(index=False, lineterminator="\n")


def save_with_results(recipe, path):
    recipe.save(path)
    for name, frame in results(recipe).items():
        path.with_suffix(f".{name}.csv").write_text(as_csv(frame), encoding="utf-8")


def assert_same_results(path):
    for name, frame in results(pandas_fe.load(path)).items():
        assert_same_values(pd.read_csv(io.StringIO(as_csv(frame))), pd.read_csv(path.with_suffix(f".{name}.csv")))


if __name__ == "__main__":
    folder = SAMPLES / f"v{VERSION}"
    folder.mkdir(parents=True, exist_ok=True)
    if not (SAMPLES / "input.csv").exists():
        mixed_table(6, seed=1).to_csv(SAMPLES / "input.csv", index=False)
    chains = {case.name: case.run(case.table()) for case in all_cases()}
    chains["plain-pandas"] = mixed_table().fe.impute()[["count", "a"]].astype({"count": "category"}).fe.one_hot()
    for name, out in chains.items():
        if not (path := folder / f"{name}.fe").exists():
            save_with_results(out.fe.recipe, path)
