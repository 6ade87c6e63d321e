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
MOST_ROWS, MOST_COLUMNS = 1000, 60
# Raw HTML is off, and so are images, which would load from another host.
_markdown = (
    MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
)


@register.filter
@lru_cache(maxsize=64)
def markdown(text: str) -> SafeString:
    """Its headings start below the page's own, and its tables take no inline styles."""
    tokens = _markdown.parse(text)
    top = min((int(token.tag[1]) for token in tokens if token.type == "heading_open"), default=2)
    for token in tokens:
        token.attrs.pop("style", None)
        if token.type.startswith("heading_"):
            token.tag = f"h{min(6, int(token.tag[1]) - top + 2)}"
    return SafeString(_markdown.renderer.render(tokens, _markdown.options, {}))


@register.filter
def moment(when: datetime) -> SafeString:
    """In Anywhere on Earth; the page's script adds the viewer's own time."""
    text = f"{when.astimezone(ANYWHERE_ON_EARTH):%d %b %Y, %H:%M} AoE".lstrip("0")
    return format_html('<time datetime="{}">{}</time>', when.isoformat(timespec="seconds"), text)


@register.filter
def figure(cell: Any, decimals: int = 2) -> str:
    return shown(cell, decimals)


@register.filter
def bdi(name: object) -> SafeString:
    """Someone's text, running its own way."""
    language = evident_language(str(name))
    return SafeString(f"<bdi{language and f' lang={language!r}'}>{escape(str(name))}</bdi>")


@register.filter
def language_tag(code: str) -> str:
    return code.replace("_", "-") or "und"


@register.filter
def organizes(user: Any) -> bool:
    return bool(user and user.is_authenticated and viewers.is_admitted_to_admin(user))


@register.simple_tag
def site_name() -> str:
    return settings.SITE_NAME


@register.simple_tag
def has_mail_server() -> bool:
    return settings.HAS_MAIL_SERVER


@register.simple_tag
def glossary(*terms: str) -> SafeString:
    entries = format_html_join(
        "",
        "<div><dt>{}</dt><dd>{}</dd></div>",
        (GLOSSARY[term] for term in " ".join(terms).split()),
    )
    return format_html('<dl class="glossary">{}</dl>', entries)


@register.inclusion_tag("web/parts/table.html")
def show_table(table: Table, address: str = "", query: str = "") -> dict[str, Any]:
    """`address` is that of its CSV file."""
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
    return f'<td class="number">{value}{bracket and f" <small>[{interval}</small>"}</td>'


@register.inclusion_tag("web/parts/downloads.html")
def downloads(address: str, query: str = "", title: str = "Download") -> dict[str, Any]:
    return {
        "stem": address.removesuffix("csv"),
        "query": query if query != "?" else "",
        "title": title,
    }


@register.inclusion_tag("web/parts/chart.html")
def chart(address: str, query: str, description: str) -> dict[str, Any]:
    query = query if query != "?" else ""
    return {
        "plain": address + query,
        "themed": f"{address}{query}{'&' if query else '?'}theme=",
        "alt": description,
    }
