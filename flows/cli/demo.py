"""`premise demo`: the whole path, on a synthetic catalogue."""

import shlex
from typing import Any

from markupsafe import Markup

from flows.cli.launch import launch
from flows.cli.printing import print_summary
from flows.cli.storefront import versus
from flows.reports.pages.rendering import write_page
from flows.settings import settings_file
from flows.settings.new_sources import DEMO_PRESET
from model.errors import UserError
from model.progress import log
from pipelines.demo import showcase
from pipelines.demo.synthetic import write_catalogue
from pipelines.workspace.workspace import Workspace

SITE = "synthetic/site"


def run_demo(workspace: Workspace, overrides: dict[str, Any]) -> None:
    settings = settings_file.load(workspace, overrides)
    if settings.sources.reviews and not settings.sources.synthetic:
        raise UserError(f"{workspace.root} holds your own reviews. Run the demo elsewhere: --workspace demo")
    settings_file.create(workspace)
    log.info("Generating a synthetic catalogue")
    write_catalogue(workspace.root / "synthetic")
    showcase.add_showcase(workspace.root / "synthetic")
    sources = {"reviews": ["synthetic/reviews.csv"], "products": "synthetic/products.csv", "synthetic": True}
    changes = {f"sources.{key}": value for key, value in sources.items()}
    settings_file.save(workspace, changes | {"preset": settings.preset or DEMO_PRESET})

    # The destination is not saved, so that no later ranking of real reviews is delivered there.
    destination = {"export.also.demo.to": SITE, "export.also.demo.url": SITE}
    print_summary(launch("nightly-rank", workspace, destination | overrides))
    shop = workspace.root / "shop.html"
    fragment = (workspace.root / SITE / "products" / f"{showcase.PRODUCT_ID}.html").read_text(encoding="utf-8")
    write_page(shop, "shop.html", True, title=showcase.TITLE, about=showcase.DESCRIPTION, fragment=Markup(fragment))
    print(f"\n{showcase.TITLE}: our page, and the same reviews with the most votes first")
    page = workspace.root / "versus.html"
    versus(workspace, "votes", showcase.PRODUCT_ID, page)
    print(f"\nTo see the two side by side, open {page}")
    print(f"To see the delivered page in a shop, open {shop}")
    print(f"Next: premise page {showcase.PRODUCT_ID} --out page.html --workspace {shlex.quote(str(workspace.root))}")
