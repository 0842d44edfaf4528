import re
import subprocess
import sys
from html import unescape

import numpy as np
import pandas as pd
import pytest

from pandas_fe import FeatureError
from tests.data import FAMILIES, in_family, mixed_table, real

QUICK = ("pearson", "dcor")


def figure_of(html, name):
    (figure,) = [part for part in re.findall(r"<figure>.*?</figure>", html, re.S) if f">{name}</span></h3>" in part]
    return figure


def ticks(figure, side):
    """Labels by their place, in percent from the left or the bottom."""
    return {text: float(place) for place, text in re.findall(rf'style="{side}:([-\d.]+)%">([^<]*)', figure)}


def test_tables_are_those_of_the_other_methods():
    table = mixed_table().drop(columns="price")
    table = table.assign(**{f"half{at}": np.roll(["u", "v"] * 60, at) for at in range(3)}).fe.target("label")
    before, report = table.copy(), table.fe.report()
    pd.testing.assert_frame_equal(report.ranking.drop(columns="verdict"), table.fe.rank_features())
    expected = table.fe.associations(columns=report.associations.index)
    np.testing.assert_allclose(report.associations, expected, atol=1e-9)
    assert report.noise.index.equals(report.ranking.index)
    pd.testing.assert_frame_equal(table, before)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_page_depends_on_neither_dtypes_nor_threads(family):
    table = mixed_table().drop(columns="label")
    expected = table.fe.report("price", methods=QUICK, n_jobs=1).to_html()
    assert in_family(table, family).fe.report("price", methods=QUICK).to_html() == expected


def test_save_writes_the_page(awkward, tmp_path):
    report = awkward.fe.report(awkward.columns[-1], methods=QUICK)
    report.save(tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert html == report.to_html()
    assert (html.count("<script>"), html.count("<img"), html.count("</title>")) == (1, 0, 1)
    assert all(name in unescape(html) for name in [*awkward.columns, *awkward["颜色"]])
    assert "<script>alert(1)</script>" in repr(report)


def test_ids_and_remarks_stay_out_of_the_file():
    rng = np.random.default_rng(0)
    y = rng.normal(size=400)
    table = pd.DataFrame(
        {
            "email": [f"secret{at}@example.org" for at in range(400)],
            "remark": np.where(y > 0, "fine", [f"secret remark {at // 2}" for at in range(400)]),
            "customer": [f"secret customer {at // 5}" for at in y.argsort().argsort()],
            "account_id": 7_654_000 + y.argsort().argsort(),
        }
    )
    html = table.fe.report(y, methods=QUICK).to_html()
    assert "fine" in figure_of(html, "remark")
    assert "secret" not in html
    assert html.count("<figure>") == 2


def test_bars_are_the_rates_of_the_levels():
    credit = real("credit_data")
    figure = figure_of(credit.fe.report("Status", methods="pearson").to_html(), "Job")
    rates = (credit["Status"] == "bad").groupby(credit["Job"]).mean().sort_values(ascending=False)
    assert re.findall(r'class="level" title="(\w+)"', figure) == rates.index.tolist()
    widths = np.array(re.findall(r'<rect x="0" width="([\d.]+)"', figure), float)
    np.testing.assert_allclose(widths / ticks(figure, "left")["40%"] * 0.4, rates, atol=0.002)


def test_boxes_mark_the_medians_of_the_classes():
    penguins = real("penguins")
    figure = figure_of(penguins.fe.report("species", methods="pearson").to_html(), "body_mass_g")
    places, axis = np.array(re.findall(r'class="median"[^>]*d="M([\d.]+)', figure), float), ticks(figure, "left")
    drawn = 4000 + 1000 * (places - axis["4000"]) / (axis["5000"] - axis["4000"])
    np.testing.assert_allclose(drawn, penguins.groupby("species")["body_mass_g"].median(), atol=10)


def test_the_line_follows_the_target():
    x = np.linspace(-10, 10, 2001)
    figure = figure_of(pd.DataFrame({"x": x}).fe.report(3 * x + 1, methods="pearson").to_html(), "x")
    points = np.array(re.findall(r"[ML]([\d.]+) ([\d.]+)", re.search(r'class="line" d="(.*?)"', figure)[1]), float)
    across, up = ticks(figure, "left"), ticks(figure, "bottom")
    drawn_x = 5 * (points[:, 0] - across["0"]) / (across["5"] - across["0"])
    drawn_y = 20 * (100 - points[:, 1] - up["0"]) / (up["20"] - up["0"])
    np.testing.assert_allclose(drawn_y, 3 * drawn_x + 1, atol=0.3)


STEPS = np.arange(200)
DAYS = pd.Timestamp("2019-06-01") + pd.to_timedelta(STEPS * 7, "D")
AXES = {
    "years": (DAYS, "2021"),
    "zoned": (DAYS.tz_localize("Asia/Tokyo"), "2021"),
    "date objects": (DAYS.date, "2021"),
    "text": (DAYS[STEPS // 4 * 4].strftime("%Y-%m-%d"), "2021"),
    "periods": (DAYS.to_period("M"), "2021"),
    "months": (pd.Timestamp("2019-06-01") + pd.to_timedelta(STEPS, "D"), "2019-09"),
    "minutes": (pd.Timestamp("2019-06-01") + pd.to_timedelta(STEPS, "min"), "02:00"),
    "durations": (pd.to_timedelta(STEPS, "h"), "4 d"),
    "offset": (1e9 + STEPS / 40, "1,000,000,000"),
    "tiny": (STEPS * 1e-100, "1e-98"),
    "huge": (STEPS * 1.0e100 + STEPS % 2 * 1e99, "1e+102"),
    "thousands": (STEPS * 1000.5, "100k"),
}


@pytest.mark.parametrize("kind", AXES)
def test_axes_read_in_the_features_own_terms(kind):
    values, tick = AXES[kind]
    html = pd.DataFrame({"x": values}).fe.report(STEPS + np.sin(STEPS) * 30, methods="pearson").to_html()
    labels = ticks(figure_of(html, "x"), "left")
    assert tick in labels
    assert len(labels) > 1


ODD = {
    "one feature": ({"x": [1, 2, 3, 4] * 20}, [0.5, 1.5, 3.5, 2.5] * 20, "x is clearly related to the target."),
    "constants": ({"a": [1] * 9, "b": "k", "c": np.nan}, np.arange(9.5, 18), "No feature could be scored against"),
    "two rows": ({"x": [1, 2], "c": ["a", "b"]}, ["u", "v"], "No feature is clearly related"),
    "three rows": ({"x": [1, 2, 4], "z": [5, np.nan, 1]}, [0.5, 0.1, 0.2], "No feature is clearly related"),
    "tuples": ({("a", 1): np.sqrt(STEPS), ("a", 2): STEPS % 2}, STEPS / 7, "a / 1 is clearly related"),
    "integers": ({1: np.sqrt(STEPS), 0: STEPS % 2}, STEPS / 7, "1 is clearly related"),
    "only an id": ({"row": STEPS}, STEPS / 7, "Ids aside, no feature is clearly related"),
    "mostly zero": ({"x": (STEPS - 190).clip(0)}, (STEPS - 190).clip(0) * 1.5, "x is clearly related"),
    "many classes": ({"x": STEPS // 10 + 0.5, "c": [f"c{at // 40}" for at in STEPS]}, STEPS // 10, "x and c tell most"),
    "class without the feature": ({"x": np.where(STEPS < 50, np.nan, STEPS // 2)}, STEPS // 50, "x is clearly"),
    "target with gaps": ({"x": np.sqrt(STEPS)}, np.where(STEPS % 2, np.nan, STEPS / 7), "x is clearly related"),
}


@pytest.mark.parametrize("case", ODD)
def test_odd_tables_read_well(case):
    columns, y, opening = ODD[case]
    report = pd.DataFrame(columns).fe.report(np.asarray(y))
    assert repr(report).startswith(opening)
    body = report.to_html().partition("<main>")[2].partition("</main>")[0]
    assert opening in body
    assert not re.search(r"\b(nan|inf|None|0 features|1 features|1 rows)\b", body)
    assert list(report.findings.columns) == ["finding", "feature", "detail"]


def test_a_bad_call_is_named():
    with pytest.raises(FeatureError, match="report: no target"):
        mixed_table().fe.report()
    with pytest.raises(FeatureError, match=r"report: column 'a' holds inf"):
        mixed_table().assign(a=np.inf).fe.report("price")


@pytest.mark.parametrize(
    ("shape", "said"),
    [((100, 1_000), "1,000 features"), ((30, 5_000), "best 2,000 of 5,000"), ((1_000_000, 2), "sample of 100,000")],
)
def test_large_tables_give_a_small_file(shape, said):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=shape))
    methods = ("pearson", "spearman", "f_test", "dcor", "rf") if shape[1] == 1_000 else "pearson"
    html = table.fe.report(table[0] + table[1], methods=methods).to_html()
    assert said in html
    assert len(html.encode()) < 3_000_000


def test_only_plots_need_matplotlib():
    script = """
import sys
sys.modules["matplotlib"] = None
import pandas as pd, pandas_fe
table = pd.DataFrame({"x": [1, 2, 4, 3], "y": [0.5, 1, 2, 2]})
print(table.fe.report("y", methods="pearson").to_html().count("<svg"))
try:
    table.fe.plot.missing()
except ImportError as error:
    print(error)
"""
    count, message = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert count == "1"
    assert "pip install matplotlib" in message
