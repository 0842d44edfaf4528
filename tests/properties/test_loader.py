"""Whatever is in the file, loading gives the recipe or a FeatureError."""

import json
import tempfile
import zipfile
from functools import cache
from io import BytesIO
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import pandas_fe
from pandas_fe import FeatureError, Recipe, storage
from pandas_fe.records import RECORDS
from tests.data import mixed_table

TABLE = mixed_table(30).drop(columns="price")


@cache
def original():
    recipe = Recipe().target("label").derive(r="a / b").datetime_parts().impute().map_ordinal().one_hot().scale().pca()
    with tempfile.TemporaryDirectory() as folder:
        recipe.fit(TABLE).save(Path(folder, "recipe"))
        return recipe.transform(TABLE), Path(folder, "recipe").read_bytes()


def load(content):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "recipe").write_bytes(content)
        try:
            return pandas_fe.load(Path(folder, "recipe"))
        except FeatureError:
            return None


@settings(max_examples=200)
@given(st.lists(st.tuples(st.floats(0, 1, exclude_max=True), st.integers(1, 255)), min_size=1, max_size=3))
def test_damaged_bytes_never_change_the_result(flips):
    expected, content = original()
    content = bytearray(content)
    for where, bits in flips:
        content[int(where * len(content))] ^= bits
    recipe = load(bytes(content))
    if recipe is not None:
        assert_frame_equal(recipe.transform(TABLE), expected)


def slots(node):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(child, dict | list):
            yield from slots(child)


TAGS = st.sampled_from([*sorted(RECORDS), "array", "dtype", "timestamp", "period", "set", "categorical", "decimal"])
VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=5) | TAGS,
    lambda inner: (
        st.lists(inner, max_size=3) | st.fixed_dictionaries({"$": TAGS}, optional={"value": inner, "items": inner})
    ),
    max_leaves=5,
)


@settings(max_examples=200)
@given(st.floats(0, 1, exclude_max=True), VALUES)
def test_forged_json_with_a_matching_checksum_loads_or_is_refused(where, value):
    with zipfile.ZipFile(BytesIO(original()[1])) as archive:
        members = {name: archive.read(name) for name in archive.namelist() if name != "sha256"}
    manifest = json.loads(members["recipe.json"])
    places = list(slots(manifest))
    node, key = places[int(where * len(places))]
    node[key] = value
    members["recipe.json"] = json.dumps(manifest).encode()
    with zipfile.ZipFile(forged := BytesIO(), "w") as archive:
        for name, content in {**members, "sha256": storage._checksum(members)}.items():
            archive.writestr(name, content)
    assert isinstance(load(forged.getvalue()), Recipe | None)
