"""The rendered book in a real browser, offline. Run with `make test-pages`."""

import inspect
import json
import re
import runpy
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect

import bcwm
import ids
from bcwm.core.tables import cheapest
from bcwm.examples import running_example
from bcwm.paper import cgg
from companion.steps import traced

BOOK = Path(__file__).parents[2] / "book"
PAGES = [page.relative_to(BOOK).with_suffix(".html") for page in sorted(BOOK.rglob("[!.]*.md"))]
PAGES = [page for page in PAGES if not page.parts[0].startswith((".", "_"))]
LIVE_PAGES = [
    page
    for page in PAGES
    if re.search("(?m)^:tags:.*editable", (BOOK / page).with_suffix(".md").read_text("utf-8"))
]
AUDIT = Path(__file__).with_name("audit.js").read_text()
LAPTOP = {"viewport": {"width": 1280, "height": 900}}
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "color_scheme": "dark"}
PATIENCE = 60_000  # ms, for Python to start on a busy machine


@cache
def anchors(page):
    return set(re.findall(r'\sid="([^"]+)"', page.read_text("utf-8")))


def leads_somewhere(link):
    parts = urlsplit(link)
    target = Path(url2pathname(parts.path))
    return target.exists() and (not parts.fragment or unquote(parts.fragment) in anchors(target))


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def served(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=site)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def visit(browser):
    """Opens a page of a site, which may then log no error and ask no other site for anything."""
    contexts, faults = [], []

    def open_page(home, name, **device):
        def note(request):
            page.requested.append(request.url)
            if not request.url.startswith((home, "data:", "blob:")):
                faults.append(request.url)

        contexts.append(
            browser.new_context(offline=home.startswith("file:"), reduced_motion="reduce", **device)
        )
        page = contexts[-1].new_page()
        page.requested = []
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.context.on("request", note)
        page.goto(f"{home}/book/{Path(name).as_posix()}")
        page.evaluate("window.MathJax?.startup?.promise")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


def audit(page):
    faults = page.evaluate(AUDIT)
    assert not faults, "\n".join(faults)


def press(cell, name):
    cell.get_by_role("button", name=name, exact=True).click()


def wait_for(cell, status):
    expect(cell.get_by_role("status")).to_contain_text(status, timeout=PATIENCE)


@pytest.mark.parametrize("name", PAGES, ids=str)
def test_page(site, visit, name):
    page = visit(site.as_uri(), name, **LAPTOP, has_touch=True)
    check_on_a_laptop(page)
    page.set_viewport_size(PHONE["viewport"])
    page.emulate_media(color_scheme="dark")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    check_on_a_phone(page)


def check_on_a_laptop(page):
    audit(page)
    links = set(page.evaluate("[...document.links].map(link => link.href)"))
    assert [link for link in links if link.startswith("file:") and not leads_somewhere(link)] == []
    for stepper in page.locator(".stepper").all():
        stepper.locator("input").press("End")
        last = stepper.locator("figure").last
        assert last.bounding_box()["x"] == pytest.approx(stepper.bounding_box()["x"], abs=2)


def check_on_a_phone(page):
    audit(page)
    for figure in page.locator("figure.companion:has(img):visible").all()[:1]:
        plot, link = figure.locator("img"), page.locator(".prev-next-area a").first
        small = plot.bounding_box()
        figure.locator("div").tap()
        assert plot.bounding_box()["width"] > 1.5 * small["width"]
        assert figure.locator("figcaption").bounding_box()["width"] <= 390
        figure.locator("div").tap()
        assert plot.bounding_box()["width"] == small["width"]
        plot.tap()
        link.evaluate("link => link.onclick = () => (link.title = 'tapped', false)")
        link.tap()
        assert link.get_attribute("title") == "tapped"
    page.set_viewport_size({"width": 360, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize("name", LIVE_PAGES, ids=str)
def test_run_with_no_edit_shows_what_the_book_shows(served, visit, name):
    page = visit(served, name, **PHONE)
    captions = page.locator(":is(.tag_live, .tag_editable) .cell_output figcaption")
    printed = captions.all_text_contents()
    assert not any("runtime" in address for address in page.requested)
    cell = page.locator(".tag_editable").first
    cell.get_by_role("button", name="Run").tap()
    wait_for(cell, "Done")
    assert page.locator(".rerun figcaption").all_text_contents() == printed != []


def test_an_edited_algorithm_gives_what_python_gives_and_survives_mishaps(served, visit):
    def makespans(edit):
        names, problem = dict(vars(cgg)), running_example()
        exec(edit(inspect.getsource(cgg.best_cut)) + inspect.getsource(cgg.cgg), names)
        _, steps = traced(names["cgg"], problem.dag, problem.tables, cheapest(problem.tables), 31)
        plans = (bcwm.Plan(problem, step.choice) for step in steps)
        return [f"Makespan {plan.makespan:g} h, expense ${plan.expense:g}." for plan in plans]

    def shown():
        captions = cell.locator(".live-result figcaption").all_text_contents()
        return [caption[caption.index("Makespan") :] for caption in captions[1:-1]]

    def hasty(code):
        return code.replace(" / added", "")

    page = visit(served, "critical-path.html", **LAPTOP)
    cell = page.locator(".tag_editable").first
    editor = cell.get_by_role("textbox")
    original = editor.input_value()

    editor.fill(hasty(original))
    editor.press("Shift+Enter")
    wait_for(cell, "Done")
    assert shown() == makespans(hasty) != makespans(str)

    editor.fill(original.replace("/ added", "/ price"))
    for key in "Tab", "Enter":
        page.keyboard.press(key)
    expect(cell.locator(".live-error")).to_contain_text("NameError: name 'price' is not defined")

    editor.fill("while True: pass")
    press(cell, "Run")
    wait_for(cell, "Running")
    press(cell, "Stop")
    wait_for(cell, "Stopped")

    press(cell, "Reset")
    wait_for(cell, "Done")
    assert (editor.input_value(), shown()) == (original, makespans(str))


def test_from_a_file_the_button_says_how_to_serve_the_book(site, visit):
    cell = visit(site.as_uri(), "critical-path.html", **LAPTOP).locator(".tag_editable").first
    press(cell, "Run")
    wait_for(cell, "make serve")


def test_with_no_npm_the_site_names_the_same_pyodide_on_its_cdn(site, tmp_path, monkeypatch):
    extension = runpy.run_path(BOOK / "_ext" / "live_cells.py")
    monkeypatch.setenv("PATH", "")
    app = SimpleNamespace(outdir=tmp_path, builder=SimpleNamespace(format="html"))
    extension["add_runtime"](app, None)
    runtime = tmp_path / "_static" / "runtime"
    contents = json.loads((runtime / "contents.json").read_text())
    assert contents["pyodide"].endswith(f"/pyodide/v{extension['PYODIDE']}/full/")
    assert {*contents["archives"], "contents.json"} == {file.name for file in runtime.iterdir()}
    assert len(contents["archives"]) == 3


def test_with_no_script_the_code_and_every_frame_are_there(site, browser):
    page = browser.new_page(java_script_enabled=False, offline=True)
    page.goto((site / "book" / "critical-path.html").as_uri())
    assert page.locator("pre", has_text="def best_cut").is_visible()
    last = page.locator(".stepper figure").last
    last.scroll_into_view_if_needed()
    assert 0 < last.bounding_box()["x"] < page.viewport_size["width"] / 2
    page.close()


def test_the_front_pages_games_keep_the_true_score(site, visit):
    page = visit(site.as_uri(), "index.html", **PHONE)
    spend, store = page.locator("figure:has(.game-board)").all()
    workflow, chain = running_example(), ids.examples.running_example()
    for job in "train", "train", "ingest":
        spend.get_by_role("button", name=f"Change {job}").tap()
    yours = bcwm.Plan(workflow, cheapest(workflow.tables) - [1, 0, 0, 2, 0, 0])
    wait_for(spend, f"{yours.makespan:g} hours for ${yours.expense:g}.")
    press(spend, "The optimum")
    wait_for(spend, "That is optimal")
    store.get_by_role("button", name="Store or delete decoded").press("Enter")
    wait_for(store, f"${ids.Plan(chain, [d != 1 for d in range(8)]).cost:g} a month.")
    press(store, "The optimum, as the paper finds it")
    wait_for(store, f"${ids.solve(chain).cost:g} a month. That is optimal")
