import shutil

import pytest

from tests.data import real

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("there is no Chromium on PATH")
    with playwright.sync_playwright() as driver:
        opened = driver.chromium.launch(executable_path=path, args=OFFLINE)
        yield opened
        opened.close()


@pytest.fixture(scope="module")
def report(awkward):
    return awkward.fe.report(awkward.columns[-1])


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page from a file. Afterwards it must have logged nothing, and asked for nothing else."""
    path, page, events, requests = tmp_path / "page.html", browser.new_page(), [], []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda happened: events.append(happened))
    page.on("request", lambda request: requests.append(request.url))

    def opened(write, width=1280):
        write(path)
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        return page

    yield opened
    page.close()
    assert events == []
    assert requests == [path.as_uri()]


def listed(page):
    return page.locator(".scores tbody th").all_inner_texts()


def test_the_table_sorts(show, report):
    page, table = show(report.save), report.ranking
    assert listed(page) == table.index.tolist()
    for ascending in (False, True):
        page.get_by_role("button", name="pearson").click()
        assert listed(page) == table["pearson"].abs().sort_values(ascending=ascending).index.tolist()
        assert listed(page)[-1] == "flat"
    page.get_by_role("button", name="Feature").click()
    assert listed(page)[-2:] == ["flat", "颜色"]
    page.get_by_role("button", name="#").press("Enter")
    assert listed(page) == table.index.tolist()


def test_names_and_values_appear_as_typed(show, report, awkward):
    page = show(report.save)
    assert page.title() == "Feature report: </title><b>y"
    assert set(page.locator("figure .name").all_inner_texts()) == set(awkward.columns[:4])
    assert set(page.locator("figure .level").all_inner_texts()) == set(awkward["颜色"])


def test_on_a_phone_only_the_table_scrolls_sideways(show):
    ames = real("ames").rename(columns={"area": "a_long_name_" * 12})
    page = show(ames.fe.report("price", methods="pearson").save, width=360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("width", [360, 980])
@pytest.mark.parametrize(("name", "target"), [("ames", "price"), ("lending_club", "Class"), ("diamonds", "cut")])
def test_tick_labels_do_not_overlap(show, name, target, width):
    page = show(real(name).head(3_000).fe.report(target, methods="pearson").save, width)
    gaps = page.locator(".x-axis span + span").evaluate_all(
        "all => all.map(one => one.getBoundingClientRect().left - one.previousSibling.getBoundingClientRect().right)"
    )
    assert min(gaps) > 0


def test_two_reports_in_a_notebook_keep_to_themselves(show, report):
    host = "<!doctype html><meta charset=utf-8><style>th { color: rgb(255, 0, 0) !important }</style><h1>Notes</h1>"
    page = show(lambda path: path.write_text(host + report._repr_html_() * 2, encoding="utf-8"))
    first, second = page.frames[1:]
    second.get_by_role("button", name="#").click()
    assert listed(first) == report.ranking.index.tolist()
    assert listed(second) == listed(first)[::-1]
    assert page.locator("h1").evaluate("node => getComputedStyle(node).fontSize") == "32px"
    assert first.locator("th").first.evaluate("node => getComputedStyle(node).color") != "rgb(255, 0, 0)"
    assert "$x$" not in page.evaluate("document.body.textContent")  # so there is nothing for MathJax to find
    first.wait_for_function("() => innerHeight >= document.body.offsetHeight", timeout=10_000)
