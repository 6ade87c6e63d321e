"""Tags and filters of the site's templates."""

from datetime import datetime
from functools import lru_cache
from html import escape
from typing import Any

from django import template
from django.conf import settings
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

from leaderboard.models.fields import ANYWHERE_ON_EARTH
from leaderboard.policy import viewers
from leaderboard.templatetags.glossary import GLOSSARY
from scoring.languages import evident_language
from scoring.reports.table import Cell, Column, Table, shown

register = template.Library()
MOST_ROWS = 1000
MOST_COLUMNS = 60
# Raw HTML is off, and so are images, which would load from another host.
_markdown = (
    MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
)


@register.filter
@lru_cache(maxsize=64)
def markdown(text: str) -> SafeString:
    """Render Markdown. Its headings start below the page's own, and it has no inline styles."""
    tokens = _markdown.parse(text)
    top = min((int(token.tag[1]) for token in tokens if token.type == "heading_open"), default=2)
    for token in tokens:
        token.attrs.pop("style", None)
        if token.type.startswith("heading_"):
            token.tag = f"h{min(6, int(token.tag[1]) - top + 2)}"
    return SafeString(_markdown.renderer.render(tokens, _markdown.options, {}))


@register.filter
def moment(when: datetime) -> SafeString:
    """A time in Anywhere on Earth. The page's script adds the viewer's own."""
    text = f"{when.astimezone(ANYWHERE_ON_EARTH):%d %b %Y, %H:%M} AoE".lstrip("0")
    return format_html('<time datetime="{}">{}</time>', when.isoformat(timespec="seconds"), text)


@register.filter
def figure(cell: Any, decimals: int = 2) -> str:
    """A number or another cell, as a table shows it."""
    return shown(cell, decimals)


@register.filter
def bdi(name: object) -> SafeString:
    """Escape someone's text and isolate it, so that a right-to-left name runs its own way."""
    language = evident_language(str(name))
    attribute = f" lang={language!r}" if language else ""
    return SafeString(f"<bdi{attribute}>{escape(str(name))}</bdi>")


@register.filter
def language_tag(code: str) -> str:
    """A language code as HTML's `lang` takes it."""
    return code.replace("_", "-") or "und"


@register.filter
def organizes(user: Any) -> bool:
    """Whether to offer the user a link to the admin."""
    return bool(user and user.is_authenticated and viewers.is_admitted_to_admin(user))


@register.simple_tag
def site_name() -> str:
    return settings.SITE_NAME


@register.simple_tag
def has_mail_server() -> bool:
    return settings.HAS_MAIL_SERVER


@register.simple_tag
def glossary(*terms: str) -> SafeString:
    """Explain terms. Each argument holds keys of `GLOSSARY`, with spaces between them."""
    entries = format_html_join(
        "",
        "<div><dt>{}</dt><dd>{}</dd></div>",
        (GLOSSARY[term] for term in " ".join(terms).split()),
    )
    return format_html('<dl class="glossary">{}</dl>', entries)


@register.inclusion_tag("web/parts/table.html")
def show_table(table: Table, address: str = "", query: str = "") -> dict[str, Any]:
    """Render a table, cut short if it is huge. `address` is that of its CSV file."""
    columns = table.columns[:MOST_COLUMNS]
    rows = [
        (at in table.rules, SafeString("".join(map(_cell, row, columns, strict=False))))
        for at, row in enumerate(table.rows[:MOST_ROWS])
    ]
    return {
        "table": table,
        "columns": [(column, column.decimals is not None) for column in columns],
        "rows": rows,
        "is_cut": len(table.rows) > MOST_ROWS or len(table.columns) > MOST_COLUMNS,
        "address": address,
        "query": query,
    }


def _cell(cell: Cell, column: Column) -> str:
    text = shown(cell, column.decimals)
    if column.decimals is None:
        return f"<td>{bdi(text)}</td>"
    value, bracket, interval = escape(text).partition(" [")
    if bracket:
        value += f" <small>[{interval}</small>"
    return f'<td class="number">{value}</td>'


@register.inclusion_tag("web/parts/downloads.html")
def downloads(address: str, query: str = "", title: str = "Download") -> dict[str, Any]:
    """Links to a table in each format. `address` is that of its CSV file."""
    return {
        "stem": address.removesuffix("csv"),
        "query": query if query != "?" else "",
        "title": title,
    }


@register.inclusion_tag("web/parts/chart.html")
def chart(address: str, query: str, description: str) -> dict[str, Any]:
    """A chart that follows the reader's theme and screen width."""
    query = query if query != "?" else ""
    return {
        "plain": address + query,
        "themed": f"{address}{query}{'&' if query else '?'}theme=",
        "alt": description,
    }
