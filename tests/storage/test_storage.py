import datetime as dt
import json
import pickle
import signal
import subprocess
import sys
import zipfile
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import pandas_fe
from pandas_fe import FeatureError, storage
from tests.data import real

STAMPS = pd.to_datetime(["2021-11-07 05:30:00.000000001", "2021-11-07 06:30:00.000000001"])
LABELS = {
    "integers": [2**70, -1],
    "floats": [0.1, np.inf],
    "tuples": [("a", 1), ("a", (2, None))],
    "mixed": ["a", 1.5],
    "non-Latin": ["价格", "цена"],
    "reserved": ["$", "items"],
    "bytes": [b"\xff", b"a"],
    "timestamps": list(STAMPS),
    "zoned timestamps": list(STAMPS.tz_localize("UTC").tz_convert("America/New_York")),
    "offsets": list(STAMPS.tz_localize(dt.timezone(dt.timedelta(hours=5, minutes=30)))),
    "dates": [dt.date(2020, 1, 1), dt.date(1, 1, 1)],
    "times": [dt.time(1, 2), dt.time(3, 4)],
    "durations": [pd.Timedelta(1), pd.Timedelta(days=-2)],
    "periods": list(pd.period_range("2020Q1", periods=2, freq="Q")),
    "intervals": list(pd.interval_range(0.5, 2.5)),
    "decimals": [Decimal("1.10"), Decimal("2")],
}


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "credit.fe"
    real("credit_data").fe.impute().fe.one_hot().fe.scale().fe.pca().fe.recipe.save(path)
    return path


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def replace_text(old, new, *, sign=False):
    def change(members):
        assert old in members["recipe.json"]
        members["recipe.json"] = members["recipe.json"].replace(old, new)
        if sign:
            del members["sha256"]
            members["sha256"] = storage._checksum(members)

    return change


@pytest.mark.parametrize("categorical", [False, True])
@pytest.mark.parametrize("kind", LABELS)
def test_labels_and_levels_of_every_kind_survive(kind, categorical, tmp_path):
    labels = pd.Index(LABELS[kind], tupleize_cols=False)
    levels = pd.Series(pd.Categorical.from_codes([1, 0], labels) if categorical else labels[::-1])
    table = pd.DataFrame({0: levels, 1: [1.0, 2.0]}).set_axis(labels, axis=1)
    out = table.fe.encode_labels([labels[0]]).fe.scale([labels[1]])
    out.fe.recipe.save(tmp_path / "recipe")
    loaded = pandas_fe.load(tmp_path / "recipe")
    assert_frame_equal(loaded.transform(table), out)
    assert_frame_equal(loaded.inverse_transform(out.to_numpy()), table)


def test_the_file_is_json_beside_arrays(path):
    with zipfile.ZipFile(path) as archive:
        manifest = json.loads(archive.read("recipe.json"))
        assert "arrays/0.bin" in archive.namelist()
    assert manifest["version"] == 1
    assert [step["step"]["$"] for step in manifest["recipe"]["steps"]] == ["impute", "one_hot", "scale", "pca"]


def test_columns_that_no_step_reads_are_not_spelled_out(tmp_path):
    pd.DataFrame({"note": ["secret", "private"], "x": [1, 2]}).fe.scale().fe.recipe.save(tmp_path / "recipe")
    with zipfile.ZipFile(tmp_path / "recipe") as archive:
        assert b"secret" not in archive.read("recipe.json")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (replace_text(b'"version": 1', b'"version": 2'), "format version 2.*Upgrade"),
        (replace_text(b'"owner"', b'"ownes"'), "checksum"),
        (replace_text(b'"$": "scale"', b'"$": "os.system"', sign=True), "'os.system' that this release does not know"),
        (replace_text(b'"dtype": "<f8"', b'"dtype": "O"', sign=True), "does not hold numbers"),
        (lambda members: members.pop("arrays/0.bin"), "damaged"),
        (lambda members: members.update({"recipe.json": b"[" * 100_000}), "damaged"),
        (lambda members: members.update({"recipe.json": b" " * (storage.MAX_JSON_BYTES + 1)}), "size limit"),
    ],
)
def test_a_changed_file_is_refused(path, change, message):
    rewrite(path, change)
    with pytest.raises(FeatureError, match=f"load: .*{message}"):
        pandas_fe.load(path)


def test_truncated_and_foreign_files_are_refused(path):
    whole = path.read_bytes()
    for content in [whole[:cut] for cut in range(0, len(whole), 499)] + [pickle.dumps({}), b"a,b\n1,2"]:
        path.write_bytes(content)
        with pytest.raises(FeatureError, match="damaged, cut short or not a recipe"):
            pandas_fe.load(path)


def test_killing_a_save_leaves_the_earlier_file_whole(path):
    before = path.read_bytes()
    program = f"""
import os, signal, zipfile, pandas as pd, pandas_fe
write = zipfile.ZipFile.writestr
def write_and_die(archive, *arguments):
    write(archive, *arguments)
    archive.fp.flush()
    os.kill(os.getpid(), signal.SIGKILL)
zipfile.ZipFile.writestr = write_and_die
pd.DataFrame({{"x": [1, 2]}}).fe.scale().fe.recipe.save({str(path)!r})
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == -signal.SIGKILL
    assert path.read_bytes() == before


def test_a_refused_save_changes_nothing(path):
    before = path.read_bytes()
    with pytest.raises(FeatureError, match=r"save: .*object"):
        pd.DataFrame({object(): [1, 2]}).fe.scale().fe.recipe.save(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]
