"""What holds for any chain on any frame. A step may refuse a frame, but only with a FeatureError."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import pandas_fe
from pandas_fe import FeatureError
from tests.data import assert_same_values
from tests.properties.strategies import LOSSLESS, OTHERS, chains, frames

pytestmark = pytest.mark.filterwarnings("ignore::pandas_fe.FeatureWarning")


def run(frame, chain):
    """The frame after those steps of the chain that accept it."""
    # The generated frames share labels and values, so each is marked as a fresh start.
    out = frame.fe.reset().fe.target("y")
    for verb, options in chain:
        try:
            out = getattr(out.fe, verb)(**options)
        except FeatureError:
            continue
    assume(len(out.fe.recipe) > 1)
    return out


@given(frames(), chains(LOSSLESS + OTHERS), st.integers(0, 24))
def test_replay_equals_fit_whole_in_chunks_and_after_loading(frame, chain, cut):
    out = run(frame, chain)
    recipe = out.fe.recipe
    assert_frame_equal(recipe.transform(frame), out, rtol=1e-7, atol=1e-7)
    for rows in (slice(cut), slice(cut, None)):
        assert_same_values(recipe.transform(frame.iloc[rows]), out.iloc[rows], rtol=1e-7, atol=1e-7)
    with tempfile.TemporaryDirectory() as folder:
        recipe.save(Path(folder, "recipe"))
        loaded = pandas_fe.load(Path(folder, "recipe"))
    assert_frame_equal(loaded.transform(frame), recipe.transform(frame), check_exact=True)
    assert_frame_equal(loaded.inverse_transform(out), recipe.inverse_transform(out))
    assert (loaded.check(frame)["changes"] == "").all()


@given(frames(), chains(LOSSLESS))
def test_the_inverse_restores_every_cell_that_was_present(frame, chain):
    back = run(frame, chain).fe.inverse_transform()
    assert list(back.columns) == list(frame.columns)
    for at in range(frame.shape[1]):
        present = np.flatnonzero(frame.iloc[:, at].notna())
        assert_same_values(back.iloc[present, [at]], frame.iloc[present, [at]], atol=0)
        if len(present) == len(frame):
            assert back.dtypes.iloc[at] == frame.dtypes.iloc[at]


def rewrite(frame, at, values):
    frame = frame.copy()
    frame.isetitem(at, values)
    return frame


# Each edit gives the new frame and the old position of each of its rows.
ALL = np.arange(24)
EDITS = [
    lambda f, at, rows: (f.iloc[rows], rows),
    lambda f, at, rows: (f.iloc[rows].reset_index(drop=True), rows),
    lambda f, at, rows: (f.iloc[:, ::-1], ALL),
    lambda f, at, rows: (f.iloc[:, np.arange(f.shape[1]) != at], ALL),
    lambda f, at, rows: (f.assign(added=1.5), ALL),
    lambda f, at, rows: (f.set_axis([*f.columns[:at], "renamed", *f.columns[at + 1 :]], axis=1), ALL),
    lambda f, at, rows: (rewrite(f, at, np.linspace(0.1, 0.9, 24)), ALL),
    lambda f, at, rows: (rewrite(f, at, f.iloc[:, at].array[[0, *ALL[:-1]]]), ALL),
    lambda f, at, rows: (rewrite(f, at, np.linspace(0.1, 0.9, 24)).iloc[rows], rows),
]


@given(frames(), chains(LOSSLESS), st.sampled_from(EDITS), chains(LOSSLESS), st.data())
def test_an_edit_between_steps_replays_correctly_or_raises(frame, first, edit, second, data):
    frame["row"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(ALL, "D")  # no step here reads it; it tells rows apart
    mid = run(frame, first)
    at = data.draw(st.integers(0, mid.shape[1] - 2))
    out, rows = edit(mid, at, data.draw(st.lists(st.integers(0, 23), min_size=2, max_size=24)))
    try:
        for verb, options in second:
            out = getattr(out.fe, verb)(**options)
        replayed = out.fe.recipe.transform(frame.iloc[rows])
    except FeatureError:
        return
    assert_same_values(replayed.set_axis(out.index), out)
