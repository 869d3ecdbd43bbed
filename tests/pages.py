"""Opens a page in a real Chromium, as on a phone with no network."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

PHONE = {"width": 360, "height": 740}
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
# Text that would act if it were not escaped.
MARKUP = "</script></title><img src=x onerror=alert(1)><b id=injected>{{ 7*7 }}"


@contextmanager
def opened(path, viewport=PHONE):
    """Afterwards, the page must have asked for nothing, logged no error, and fit the screen's width."""
    program = shutil.which("chromium")
    assert program, "These tests need Chromium on PATH: apt-get install chromium"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        page, problems = browser.new_context(viewport=viewport, offline=True).new_page(), []
        page.on("request", lambda request: request.url == path.as_uri() or problems.append(request.url))
        page.on("console", lambda message: message.type != "error" or problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.goto(path.as_uri())
        yield page
        assert problems == []
        assert page.locator("#injected").count() == 0
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
        browser.close()
