from itertools import pairwise

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.text import Text
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from pandas_fe import FeatureError, Recipe
from tests.data import mixed_table, real, wine

matplotlib.use("agg")

NAMES = ["$x$", "_under", "<script>", "a & b", r"$\oops{$"]
CLASSES = ["$y$", "<b>", "_z"]


@pytest.fixture
def ax():
    return Figure().subplots()


@pytest.fixture(scope="module")
def scaled():
    table = wine()
    table["target"] = table["target"].map({0: "first", 1: "second", 2: "third"})
    return table.fe.target("target").fe.encode_labels().fe.scale()


def rows(ax):
    return [tick.get_text() for tick in ax.get_yticklabels()]


def widths(ax):
    return [bar.get_width() for bar in ax.containers[0]]


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def points(ax):
    return np.vstack([marks.get_offsets() for marks in ax.collections])


def test_ranking(ax):
    table = wine()
    table.fe.plot.ranking("proline", methods="pearson", top=4, ax=ax)
    expected = table.corr()["proline"].drop("proline").sort_values(key=abs, ascending=False)[:4]
    assert rows(ax) == expected.index.tolist()
    np.testing.assert_allclose(widths(ax), expected)
    assert "4 of 13" in ax.get_title("left")


def test_a_ranking_already_made(ax):
    table = wine().fe.rank_features("target", methods=["pearson", "spearman"], p_values=True)
    wine().fe.plot.ranking(table, ax=ax)
    assert legend(ax) == ["pearson", "spearman"]
    np.testing.assert_allclose(ax.collections[0].get_offsets()[:, 0], table["pearson"] / table["pearson"].max())


def test_missing(ax):
    credit = real("credit_data")
    shares = credit.isna().mean().sort_values(ascending=False, kind="stable")
    assert rows(credit.fe.plot.missing(ax=ax)) == shares.index[shares > 0].tolist()
    np.testing.assert_allclose(widths(ax), shares[shares > 0])
    assert wine().fe.plot.missing(ax=Figure().subplots()).get_title("left") == "No column has gaps"


def test_associations(ax):
    table = wine().drop(columns="target")
    table.fe.plot.associations(top=2, ax=ax)
    assert rows(ax) == ["total_phenols", "flavanoids"]
    np.testing.assert_allclose(ax.images[0].get_array(), table[rows(ax)].corr())


def test_selection(ax, scaled):
    out = scaled.fe.select_features(by="f_test", k=3)
    out.fe.plot.selection(ax=ax)
    blue = to_rgba(ax.get_legend().legend_handles[0].get_facecolor())
    kept = [name for name, bar in zip(rows(ax), ax.containers[0], strict=True) if bar.get_facecolor() == blue]
    assert kept == out.columns.drop("target").tolist()
    ax = scaled.assign(flat=1).fe.drop_redundant().fe.plot.selection(ax=Figure().subplots())
    assert [text.get_text() for text in ax.texts] == ["constant"]


def test_variance_and_loadings(ax, scaled):
    out, reference = scaled.fe.pca(4), PCA(4).fit(scaled.drop(columns="target"))
    out.fe.plot.explained_variance(ax=ax)
    np.testing.assert_allclose([bar.get_height() for bar in ax.containers[0]], reference.explained_variance_ratio_)
    np.testing.assert_allclose(ax.lines[0].get_ydata(), reference.explained_variance_ratio_.cumsum())
    ax = out.fe.lda().fe.plot.loadings("pca", n_components=2, ax=Figure().subplots())
    np.testing.assert_allclose(np.abs(ax.images[0].get_array()), np.abs(reference.components_[:2].T))


@pytest.mark.parametrize("step", ["pca", "lda", "kpca"])
def test_a_projection_has_the_decoded_classes(step, ax, scaled):
    out = getattr(scaled.fe, step)()
    out.fe.plot.projection(ax=ax)
    assert legend(ax) == ["first", "second", "third"]
    for code, key in enumerate(ax.get_legend().legend_handles):
        (marks,) = [one for one in ax.collections if tuple(one.get_facecolor()[0, :3]) == to_rgba(key.get_color())[:3]]
        np.testing.assert_allclose(marks.get_offsets(), out[out["target"] == code].iloc[:, :2])


def test_a_numeric_target_is_coloured_in_its_own_units(ax):
    table = mixed_table()[["a", "b", "price"]]
    table.fe.target("price").fe.scale(["a", "b", "price"]).fe.pca().fe.plot.projection(ax=ax)
    np.testing.assert_allclose(np.sort(ax.collections[0].get_array()), np.sort(table["price"]))


@pytest.mark.parametrize("fitted_on", ["nothing", "codes", "labels", "an array", "swapped columns"])
def test_regions_have_the_colour_of_the_points_in_them(fitted_on, ax, scaled):
    out, model = scaled.fe.lda(), LogisticRegression()
    x, y = out[["LD1", "LD2"]], out["target"]
    if fitted_on != "nothing":
        data = {"an array": x.to_numpy(), "swapped columns": x[["LD2", "LD1"]]}.get(fitted_on, x)
        model.fit(data, out.fe.decode(y) if fitted_on == "labels" else y)
    image = out.fe.plot.projection(model=model, ax=ax).images[0]
    (left, right, bottom, top), tints = image.get_extent(), image.get_array()
    for marks in ax.collections:
        across, up = marks.get_offsets().mean(axis=0)
        tint = tints[
            int((up - bottom) / (top - bottom) * len(tints)), int((across - left) / (right - left) * len(tints))
        ]
        np.testing.assert_allclose(tint[:3], marks.get_facecolor()[0, :3])
    assert hasattr(model, "coef_") == (fitted_on != "nothing")


def test_projections_of_awkward_rows(ax, scaled):
    out = scaled.fe.lda(n_components=1)
    assert rows(out.fe.plot.projection(model=LogisticRegression(), ax=ax)) == ["first", "second", "third"]
    assert out.drop(columns="target").fe.plot.projection(ax=Figure().subplots()).get_legend() is None
    table = mixed_table()
    ax = table.fe.plot.projection(["a", "gappy"], target="tree", ax=Figure().subplots())
    assert legend(ax) == ["elm", "oak", "yew", "missing"]
    assert len(points(ax)) == table["gappy"].count()
    ax = real("ames").fe.plot.projection(["area", "price"], target="Neighborhood", ax=Figure().subplots())
    assert legend(ax)[-1] == "21 other classes"


def test_regularization_path(ax):
    table = wine().drop(columns="target")
    path = table.fe.regularization_path("alcohol")
    table.fe.plot.regularization_path(path, top=3, ax=ax)
    best = path.best_coefficients.abs().nlargest(3).index.tolist()
    assert legend(ax)[:4] == [*best, "9 more"]
    np.testing.assert_allclose(ax.lines[1].get_ydata(), path.coefficients[best[0]])
    ax = table.fe.plot.regularization_path("alcohol", show="errors", ax=Figure().subplots())
    np.testing.assert_allclose(ax.lines[1].get_ydata(), path.errors["validation"])
    path = table.fe.regularization_path("alcohol", penalty="ridge", strengths=[0, 1, 10])
    assert table.fe.plot.regularization_path(path, ax=Figure().subplots()).get_xlim()[0] <= 0


@pytest.mark.parametrize("fitted", [False, True])
@pytest.mark.parametrize("piped", [False, True])
def test_coefficients_and_residuals(fitted, piped, ax):
    table = wine()
    x, y = table.drop(columns="alcohol"), table["alcohol"]

    def make():
        return make_pipeline(StandardScaler(), Lasso(0.05)) if piped else Lasso(0.05)

    reference = make().fit(x, y)
    model, shuffled = reference if fitted else make(), table.iloc[:, ::-1] if fitted else table
    weights = pd.Series((reference[-1] if piped else reference).coef_, x.columns)
    shuffled.fe.plot.coefficients(model, "alcohol", top=3, ax=ax)
    assert rows(ax) == weights.abs().nlargest(3).index.tolist()
    np.testing.assert_allclose(widths(ax), weights[rows(ax)])
    ax = shuffled.fe.plot.residuals(model, "alcohol", ax=Figure().subplots())
    np.testing.assert_allclose(points(ax), np.column_stack([reference.predict(x), y - reference.predict(x)]))


def test_a_pipeline_with_a_recipe_takes_the_raw_table(ax):
    table = mixed_table()[["a", "tree", "price"]].fe.target("price")
    model = make_pipeline(Recipe().impute().one_hot(), LinearRegression()).fit(table, table["price"])
    assert set(rows(table.fe.plot.coefficients(model, ax=ax))) == {"a", "tree_elm", "tree_oak", "tree_yew"}
    np.testing.assert_allclose(
        points(table.fe.plot.residuals(model, ax=Figure().subplots()))[:, 0], model.predict(table)
    )


def test_coefficients_name_the_classes(ax, scaled):
    scaled.fe.plot.coefficients(LogisticRegression(), ax=ax)
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["first", "second", "third"]
    ax = scaled[scaled["target"] > 0].fe.plot.coefficients(LogisticRegression(), ax=Figure().subplots())
    assert ax.get_xlabel() == "Coefficient, towards third"


EVERY_PLOT = {
    "ranking": lambda table, **ax: table.fe.plot.ranking(methods=["pearson", "spearman"], **ax),
    "missing": lambda table, **ax: table.mask(np.eye(*table.shape, dtype=bool)).fe.plot.missing(**ax),
    "associations": lambda table, **ax: table.fe.plot.associations(**ax),
    "selection": lambda table, **ax: table.fe.select_features(by="pearson", k=2).fe.plot.selection(**ax),
    "variance": lambda table, **ax: table.fe.pca().fe.plot.explained_variance(**ax),
    "loadings": lambda table, **ax: table.fe.pca(2).fe.plot.loadings(**ax),
    "projection": lambda table, **ax: table.fe.plot.projection(table.columns[:2], **ax),
    "path": lambda table, **ax: table.fe.plot.regularization_path(penalty="ridge", **ax),
    "coefficients": lambda table, **ax: table.fe.plot.coefficients(LinearRegression(), **ax),
    "residuals": lambda table, **ax: table.fe.plot.residuals(LinearRegression(), **ax),
}


def random_table(n_rows, labels, target):
    values = np.random.default_rng(0).normal(size=(n_rows, len(labels) + 1))
    return pd.DataFrame(values, columns=pd.Index([*labels, target], tupleize_cols=False)).fe.target(target)


def literal_texts(ax):
    ax.figure.draw_without_rendering()  # a name taken for mathematics would raise here
    return [text.get_text() for text in ax.figure.findobj(Text) if not text.get_parse_math()]


@pytest.mark.parametrize("plot", EVERY_PLOT)
def test_names_stay_as_typed_and_pyplot_is_left_alone(plot, ax):
    settings, figures = dict(matplotlib.rcParams), pyplot.get_fignums()
    assert EVERY_PLOT[plot](random_table(40, NAMES, "$t$"), ax=ax) is ax
    expected = {"variance": [], "projection": [*NAMES[:2], "$t$"], "residuals": ["Predicted $t$"]}.get(plot, NAMES)
    assert set(expected) <= set(literal_texts(ax))
    assert (dict(matplotlib.rcParams), pyplot.get_fignums()) == (settings, figures)


def test_classes_stay_as_typed(ax):
    random_table(30, NAMES, "t").fe.plot.projection(NAMES[:2], target=pd.Series(CLASSES * 10, name="$c$"), ax=ax)
    assert set(CLASSES) <= set(literal_texts(ax))


def test_chinese_is_drawn_given_a_font(ax):
    fonts = [font.name for font in matplotlib.font_manager.fontManager.ttflist if "CJK" in font.name]
    if not fonts:
        pytest.skip("there is no CJK font")
    with matplotlib.rc_context({"font.family": fonts[0]}):
        ax = pd.DataFrame({"颜色": [None, 1]}).fe.plot.missing(ax=Figure().subplots())
        assert "颜色" in literal_texts(ax)  # a missing glyph would warn


@pytest.mark.parametrize("plot", EVERY_PLOT)
def test_a_thousand_features_leave_labels_apart(plot):
    ax = EVERY_PLOT[plot](random_table(30, [("gene", at) for at in range(1_000)], "y"))
    pyplot.close(ax.figure)
    ax.figure.draw_without_rendering()
    boxes = [tick.get_window_extent() for tick in ax.get_yticklabels()]
    assert 0 < len(boxes) <= 30
    assert not any(one.overlaps(other) for one, other in pairwise(boxes))


def test_a_million_rows_keep_the_rare_class_and_the_worst_miss(ax):
    table = random_table(1_000_000, ["a", "b"], "y")
    table.fe.plot.projection(target=np.arange(len(table)) < 5, columns=["a", "b"], ax=ax)
    assert len(points(ax)) < 10_100
    np.testing.assert_allclose(ax.collections[-1].get_offsets(), table.iloc[:5, :2])
    table.loc[77, "y"] = 100
    ax = table.fe.plot.residuals(LinearRegression(), ax=Figure().subplots())
    assert len(points(ax)) < 10_100
    assert points(ax)[:, 1].max() == pytest.approx(100, abs=0.1)
    assert "of 1,000,000 rows" in ax.get_title("left")


REFUSALS = {
    "has not been through pca or lda": lambda out: out.fe.plot.loadings(),
    "step 'scale' is scale": lambda out: out.fe.pca().fe.plot.loadings("scale"),
    "one or two columns, not 13": lambda out: out.fe.plot.projection(),
    "Did you mean 'hue'": lambda out: out.fe.plot.projection(["ash", "hues"]),
    "no row has a value": lambda out: out.iloc[:0].fe.plot.projection(["ash", "hue"]),
    "holds inf": lambda out: out.assign(ash=np.inf).fe.plot.projection(["ash", "hue"]),
    "top=0": lambda out: out.fe.plot.missing(top=0),
    "not matplotlib axes": lambda out: out.fe.plot.missing(ax=Figure()),
    "not a ranking": lambda out: out.fe.plot.ranking(out),
    "not a model": lambda out: out.fe.plot.coefficients(Lasso),
    "has no coefficients": lambda out: out.fe.plot.coefficients(RandomForestRegressor(1)),
    "has no residuals": lambda out: out.fe.plot.residuals(LogisticRegression()),
    "need a classifier": lambda out: out.fe.pca().fe.plot.projection(model=Lasso()),
    "'ash' is missing in": lambda out: out.assign(ash=np.nan).fe.plot.residuals(Lasso()),
    "'ash' must be numeric": lambda out: out.assign(ash="x").fe.plot.residuals(Lasso()),
    "fitted on 13 columns": lambda out: out.fe.plot.projection(
        ["ash", "hue"], model=LogisticRegression().fit(out.iloc[:, :13], out["target"])
    ),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_a_bad_call_is_named_and_opens_no_figure(message, scaled):
    figures = pyplot.get_fignums()
    with pytest.raises(FeatureError, match=rf"^plot\.\w+: .*{message}"):
        REFUSALS[message](scaled)
    assert pyplot.get_fignums() == figures
