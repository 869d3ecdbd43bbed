"""Fills a page's template. Everything is escaped, and the page may load nothing and run no script but our own."""

import base64
import hashlib
import io
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from pipelines.workspace import atomic

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TEMPLATES = Environment(
    loader=PackageLoader("flows.reports.pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}


def write_page(path: Path, template: str, synthetic: bool, script: str | None = None, **values: Any) -> None:
    """Renders a template to `path`. `template` extends page.html, and `script` names a file beside it."""
    code = (Path(__file__).parent / "templates" / script).read_text(encoding="utf-8") if script else ""
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    page = TEMPLATES.get_template(template).render(synthetic=synthetic, script=code, script_hash=digest, **values)
    atomic.write_text(path, page)


def data_url(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def figure_url(figure: "Figure") -> str:
    """Returns a plot as an SVG data URL. Its labels stay readable on a phone if it is at most 4.5 inches wide."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg", bbox_inches="tight", metadata={"Date": None, "Creator": None})
    return data_url(buffer.getvalue(), "image/svg+xml")
