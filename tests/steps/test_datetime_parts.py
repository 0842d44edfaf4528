import datetime as dt

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import pandas_fe
from pandas_fe import FeatureError
from pandas_fe.columns import Column
from pandas_fe.columns.dates import holds_dates
from tests.data import real

PARTS = ["year", "quarter", "month", "week", "day", "day_of_year", "weekday", "weekend", "hour", "minute", "second"]
TIMES = pd.Series(pd.to_datetime(["1969-12-31 23:59:58", None, "2024-02-29 06:30:00", "2021-01-03 00:00:00"]))
NEW_YORK = TIMES.dt.tz_localize("America/New_York")
DATES = [dt.date(1950, 5, 1), None, dt.date(2024, 2, 29)]
FORMS = {
    **{unit: TIMES.dt.as_unit(unit) for unit in ("s", "ms", "us", "ns")},
    "zoned": NEW_YORK,
    "arrow": TIMES.astype("timestamp[ms][pyarrow]"),
    "arrow-zoned": NEW_YORK.astype("timestamp[us, tz=America/New_York][pyarrow]"),
    "timestamps": TIMES.astype(object),
    "zoned-timestamps": NEW_YORK.astype(object),
    "categorical": TIMES.astype("category"),
    "dates": pd.Series(DATES),
    "arrow-dates": pd.Series(DATES, dtype="date32[pyarrow]"),
    "text": TIMES.dt.strftime("%Y-%m-%d %H:%M:%S"),
    "text-dates": TIMES.dt.strftime("%Y-%m-%d").astype("string"),
    "text-categorical": TIMES.dt.strftime("%Y-%m-%dT%H:%M").astype("category"),
    "text-utc": TIMES.dt.strftime("%Y-%m-%dT%H:%M:%S.250Z"),
    "text-offset": TIMES.dt.strftime("%Y-%m-%dT%H:%M:%S+05:30"),
}


def table(values):
    return pd.DataFrame({"t": values})


def by_pandas(times, part):
    if part == "week":
        return times.dt.isocalendar().week.astype(float)
    weekday = times.dt.day_of_week
    found = weekday if part == "weekday" else weekday // 5 if part == "weekend" else getattr(times.dt, part)
    return found.astype(float)


@pytest.mark.parametrize("zone", [None, "America/New_York", "Asia/Kolkata"])
@pytest.mark.parametrize("days", [700, 70_000])  # a short range goes through a table
def test_parts_equal_those_of_pandas(zone, days):
    seconds = np.random.default_rng(0).integers(-days * 43_200, days * 43_200, 3_000)
    times = pd.Series(pd.to_datetime(seconds, unit="s", utc=True)).dt.tz_convert(zone).mask(seconds % 9 == 0)
    out = table(times).fe.datetime_parts(parts=[*PARTS, "elapsed"])
    for part in PARTS:
        np.testing.assert_array_equal(out[f"t_{part}"], by_pandas(times, part), part)
    np.testing.assert_allclose(out["t_elapsed"], (times - times.min()) / pd.Timedelta(days=1))
    assert_frame_equal(out.fe.scale().fe.inverse_transform(), table(times))


@pytest.mark.parametrize("form", FORMS)
def test_every_form_is_read_replayed_and_restored(form, tmp_path):
    frame = table(FORMS[form])
    out = frame.fe.datetime_parts()
    times = pd.to_datetime(frame["t"].astype(object))
    for part in ("year", "month", "day", "weekday") + ("hour",) * ("dates" not in form):
        np.testing.assert_array_equal(out[f"t_{part}"], by_pandas(times, part), part)
    assert ("t_hour" in out) == ("dates" not in form)
    out.fe.recipe.save(tmp_path / "recipe")
    recipe = pandas_fe.load(tmp_path / "recipe")
    for row, value in enumerate(frame["t"]):
        np.testing.assert_array_equal(recipe.transform({"t": value}), out.iloc[[row]])
    assert recipe[0].inverse == "exact"
    assert_frame_equal(recipe.inverse_transform(out), frame)
    assert recipe.transform(frame.iloc[:0]).dtypes.equals(out.dtypes)


def test_one_instant_has_the_same_parts_in_any_zone():
    out = table(NEW_YORK).fe.datetime_parts()
    assert_frame_equal(out.fe.recipe.transform(table(NEW_YORK.dt.tz_convert("UTC"))), out)
    for text in ("2024-02-29T11:30:00Z", "2024-02-29 12:30+0100", " 2024-02-29 11:30:00 UTC "):
        np.testing.assert_array_equal(out.fe.recipe.transform({"t": text}), out.iloc[[2]])


def test_the_repeated_hour_of_autumn_inverts():
    frame = table(pd.date_range("2023-11-05", periods=8, freq="30min", tz="America/New_York"))
    out = frame.fe.datetime_parts()
    assert out["t_hour"].tolist() == [0, 0, 1, 1, 1, 1, 2, 2]
    assert_frame_equal(out.fe.inverse_transform(), frame)


def test_text_with_several_offsets_is_read_in_utc():
    out = table(["2024-01-01T12:00-05:00", "2024-07-01T12:00-04:00"]).fe.datetime_parts()
    assert out["t_hour"].tolist() == [17, 16]
    assert out.fe.recipe[0].inverse == "approximate"
    assert out.fe.inverse_transform()["t"].tolist() == ["2024-01-01T17:00Z", "2024-07-01T16:00Z"]


def test_times_with_and_without_a_zone_do_not_mix():
    with pytest.raises(FeatureError, match="'t' has no time zone, but was in America/New_York"):
        table(NEW_YORK).fe.datetime_parts().fe.recipe.transform(table(TIMES))
    with pytest.raises(FeatureError, match="had none in training"):
        table(TIMES).fe.datetime_parts().fe.recipe.transform({"t": "2024-01-01T00:00Z"})
    with pytest.raises(FeatureError, match="'t' mixes times"):
        table(["2024-01-01 10:00", "2024-01-01 10:00Z"]).fe.datetime_parts()


def test_ambiguous_text_is_refused_also_when_not_listed():
    with pytest.raises(FeatureError, match=r"'t' holds '01/02/2024'.*format="):
        table(["01/02/2024", "03/04/2024"]).fe.datetime_parts()


@pytest.mark.parametrize(
    "value",
    ["01/02/2024", "2023-02-29", "2024-01-01 25:00", "2024-01-01T10:00+99:00", "now", "NaT", "2024", "é", 2024, 1.5],
)
def test_what_is_not_a_date_is_named(value):
    recipe = table(TIMES).fe.datetime_parts().fe.recipe
    with pytest.raises(FeatureError, match="datetime_parts: column 't' holds") as caught:
        recipe.transform(table(["2024-01-01", "", value]))
    assert repr(value) in str(caught.value)


@pytest.mark.parametrize("value", ["2023-02-29", "2023-13-01", "2023-01-00", "0000-00-00"])
def test_an_impossible_date_among_many_is_named(value):
    with pytest.raises(FeatureError, match=value):
        table([*pd.date_range("2020", periods=3_000).astype(str), value]).fe.datetime_parts()


def test_text_of_mixed_precision():
    texts = ["2024-03", "2024-03-02", "2024-03-02T01:02", "2024-03-02 01:02:03.5", "1901-12-31T23:59:59.123456"]
    back = table(texts).fe.datetime_parts().fe.inverse_transform()
    assert [*map(pd.Timestamp, back["t"])] == [*map(pd.Timestamp, texts)]


def test_the_extreme_timestamps_do_not_wrap():
    frame = table([pd.Timestamp.min, pd.Timestamp.max])
    assert frame.fe.datetime_parts().fe.inverse_transform()["t"].dt.year.tolist() == [1677, 2262]


def test_cycles_close():
    days = table(pd.date_range("2019-12-01", "2021-02-01"))
    out = days.fe.datetime_parts(parts=["year", "month", "day_of_year", "week"], cyclical=True)
    assert list(out)[:3] == ["t_year", "t_month_sin", "t_month_cos"]
    np.testing.assert_allclose(out["t_month_sin"], np.sin((days["t"].dt.month - 1) * np.pi / 6), atol=1e-14)
    for part, stride, period in (("day_of_year", 1, 365), ("week", 7, 52)):
        steps = out[[f"t_{part}_sin", f"t_{part}_cos"]].iloc[::stride].diff().dropna()
        np.testing.assert_allclose(np.linalg.norm(steps, axis=1), 2 * np.pi / period, rtol=0.02)
    assert out.fe.recipe[0].inverse == "none"


def test_distant_dates_and_fine_times():
    frame = table(["0001-01-01", "9999-12-31"])
    out = frame.fe.datetime_parts()
    assert out["t_year"].tolist() == [1, 9999]
    assert_frame_equal(out.fe.inverse_transform(), frame)
    ticks = np.random.default_rng(0).integers(0, 3 * 10**13, 500) + 17 * 10**14
    fine = table(ticks.view("M8[us]"))
    assert_frame_equal(fine.fe.datetime_parts().fe.inverse_transform(), fine, check_exact=True)
    assert table((ticks * 1000 + 1).view("M8[ns]")).fe.datetime_parts().fe.recipe[0].inverse == "approximate"


def test_edited_elapsed_time():
    recipe = table(["2024-01-01", "2024-01-09"]).fe.datetime_parts().fe.recipe
    assert recipe.decode([1.6], "t_elapsed").tolist() == ["2024-01-03"]
    with pytest.raises(FeatureError, match="beyond the dates"):
        recipe.decode([np.inf], "t_elapsed")


def test_an_empty_column_gives_gaps():
    assert table([None, None]).fe.datetime_parts("t").isna().all(axis=None)


@pytest.mark.parametrize("options", [{"parts": "moon"}, {"parts": []}, {"cyclical": "yes"}])
def test_bad_options(options):
    with pytest.raises(FeatureError, match="is not known"):
        pandas_fe.Recipe().datetime_parts(**options)


def test_codes_are_not_taken_for_dates():
    for values in (["2011-12", "2010-11"], ["20240101"], ["1234-56-78"], [20240101], [None], [[1], [2]]):
        assert not holds_dates(Column.of(values))


def test_flights():
    flights = real("flights").iloc[::40]
    local = pd.to_datetime(flights["time_hour"], utc=True).dt.tz_convert("America/New_York")
    out = table(local).fe.datetime_parts().fe.recipe.transform(table(flights["time_hour"]))
    np.testing.assert_array_equal(out[["t_month", "t_day", "t_hour"]], flights[["month", "day", "hour"]])
    assert_frame_equal(flights.fe.datetime_parts().fe.inverse_transform(), flights)
