"""Opens a page in a real Chromium, with no network."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

WIDTHS = (390, 1280)
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
# Text that would act if it were not escaped.
MARKUP = "</script></title><img src=x onerror=alert(1)><b id=injected>{{ 7*7 }}"


@contextmanager
def chromium():
    program = shutil.which("chromium")
    assert program, "These tests need Chromium on PATH: apt-get install chromium"
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=QUIET) as browser:
        yield browser


@contextmanager
def opened(browser, path, width, folder=None):
    """Afterwards, the page must have asked for nothing outside the folder, logged no error, and fit the width."""
    allowed = (folder or path).as_uri()
    with browser.new_context(viewport={"width": width, "height": 800}, offline=True) as context:
        page, problems = context.new_page(), []
        page.on("request", lambda request: request.url.startswith(allowed) or problems.append(request.url))
        page.on("console", lambda message: message.type != "error" or problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.goto(path.as_uri())
        yield page
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        page.evaluate("[...document.images].forEach(image => image.loading = 'eager')")
        page.wait_for_function("() => [...document.images].every(image => image.naturalWidth > 0)")
        assert problems == []
        assert page.locator("#injected").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def tab_to(page, selector):
    """Presses Tab until such an element has the focus, as somebody without a mouse would."""
    for _ in range(200):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    raise AssertionError(f"The keyboard cannot reach {selector}")
