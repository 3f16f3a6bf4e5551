import shutil
from functools import partial

import pytest
from playwright.sync_api import expect

import sample_pages
from browsers import chromium

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page_file(request, tmp_path_factory):
    """Gives the page of the bundle that `fill(project)` makes. Each is built only once."""

    def built(fill):
        file = tmp_path_factory.getbasetemp() / f"{fill.__module__}.{fill.__name__}.html"
        if not file.exists():
            project = request.getfixturevalue("project")
            fill(project)
            project.okf("view")
            shutil.copy(project / "okf-view.html", file)
        return file

    return built


@pytest.fixture
def visit(browser, page_file):
    """Opens a bundle's page. At the end, it must have asked for nothing and raised nothing."""
    pages, addresses, requests, errors = [], set(), set(), []

    def opened(fill, fragment="", width=1400, script="", **options):
        address = page_file(fill).as_uri()
        addresses.add(address)
        # With less motion, the graph is painted only once it is laid out.
        options.setdefault("reduced_motion", "reduce")
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True, **options)
        pages.append(page)
        page.set_default_timeout(120_000)
        page.on("request", lambda request: requests.add(request.url.partition("#")[0]))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: errors.append(message.text))
        page.add_init_script(script)
        page.goto(address + fragment)
        return page

    yield opened
    for page in pages:
        page.close()
    assert (requests, errors) == (addresses, [])


@pytest.fixture
def shop(visit):
    return partial(visit, sample_pages.shop)
